#include <fmt/format.h>

#include <kernwell/graph_file.hpp>

#include "base/host.hpp"
#include "base/parallel.hpp"
#include "graph/io/binary_graph.hpp"
#include "graph/io/label_file.hpp"
#include "graph/io/loaded_graph.hpp"
#include "graph/io/vertex_finder.hpp"

namespace kernwell {

struct GraphFile::State : graph::LoadedGraph {};

GraphFile::GraphFile(const std::string& path, const ReadOptions& options)
    : threads_(detail::resolve_threads(options.threads)) {
  loaded_ = detail::with_threads(
      threads_, [&] { return std::make_shared<State>(State{graph::load_graph(path, options)}); });
}

CsrGraph GraphFile::csr() const& { return loaded_->csr; }

std::string GraphFile::vertex_id(std::uint32_t vertex) const {
  if (vertex >= loaded_->ids.count) {
    throw UsageError(fmt::format("there is no vertex {} among {}", vertex, loaded_->ids.count));
  }
  return loaded_->ids.text(vertex);
}

std::uint32_t GraphFile::vertex_of(const std::string& id) const {
  return graph::VertexFinder(loaded_->ids).require(id);
}

const ReadSummary& GraphFile::summary() const { return loaded_->summary; }

void GraphFile::write_labels(std::ostream& out, std::span<const std::uint32_t> labels) const {
  detail::with_threads(threads_, [&] {
    graph::write_labels(out, loaded_->ids, {{"community", labels}});
  });
}

std::vector<std::uint32_t> GraphFile::read_labels(const std::string& path,
                                                  const std::string& column) const {
  return graph::read_labels(path, loaded_->ids, column);
}

void GraphFile::write_binary(std::ostream& out) const {
  detail::with_threads(threads_, [&] { graph::write_binary_graph(out, *loaded_, ""); });
}

}  // namespace kernwell
