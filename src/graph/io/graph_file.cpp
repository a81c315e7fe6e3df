#include <fmt/compile.h>
#include <fmt/format.h>

#include <kernwell/graph_file.hpp>
#include <ostream>

#include "graph/io/csr_builder.hpp"
#include "graph/io/vertex_ids.hpp"
#include "runtime/host.hpp"
#include "runtime/parallel.hpp"
#include "runtime/text.hpp"

namespace kernwell {
namespace graph {

struct LoadedGraph {
  VertexIds ids;
  BuiltCsr csr;
  ReadSummary summary;
};

namespace {

using detail::counted;

ReadSummary summarise(const Layout& layout, const RowFacts& facts, const BuiltCsr& csr,
                      const ReadOptions& options) {
  ReadSummary summary{.edges = (csr.targets.size() + csr.kept_loops) / 2,
                      .dropped_self_loops = options.remove_self_loops ? csr.loop_rows : 0,
                      .weighted = layout.weight.has_value(),
                      .notes = layout.notes};
  summary.merged_rows = facts.rows - summary.dropped_self_loops - summary.edges;
  std::vector<std::string>& notes = summary.notes;
  if (facts.first_name && facts.numeric_ends != 0) {
    notes.push_back(fmt::format("took all ids as names, because line {} has {} among numbers",
                                facts.first_name->line, facts.first_name->text));
  }
  if (facts.skipped_lines != 0) {
    notes.push_back(fmt::format("skipped {} among the edges as comments or repeats of the header",
                                counted(facts.skipped_lines, "line")));
  }
  if (summary.merged_rows != 0) {
    const char* how = !summary.weighted ? ""
                      : csr.mirrored
                          ? "; every arc has an equal reverse, so a pair has that weight once"
                          : "; their weights add up";
    notes.push_back(
        fmt::format("merged {} that repeated a pair{}", counted(summary.merged_rows, "row"), how));
  }
  if (summary.dropped_self_loops != 0) {
    notes.push_back("dropped " + counted(summary.dropped_self_loops, "self-loop"));
  }
  return summary;
}

Layout layout_of(TextFile& file, const ReadOptions& options) {
  if (is_matrix_market(file)) return matrix_market_layout(file, options);
  // What a failed download, or a failed command before a pipe, leaves behind.
  if (file.head().empty()) throw file.error(1, "the file is empty");
  refuse_other_formats(file);
  return edge_list_layout(file, options);
}

LoadedGraph load(const std::string& path, const ReadOptions& options) {
  TextFile file(path);
  const Layout layout = layout_of(file, options);
  NameTable names;
  FileRows rows = read_rows(file, layout, names, options.monitor);
  LoadedGraph loaded;
  try {
    loaded.ids =
        layout.matrix_size ? VertexIds{*layout.matrix_size, {}, {}} : index_vertices(rows, names);
    loaded.csr = build_csr(std::move(rows.blocks), loaded.ids.count, layout.weight.has_value(),
                           !options.remove_self_loops);
  } catch (const Error& error) {
    throw FileError(fmt::format("{}: {}", file.name(), error.what()));
  }
  loaded.summary = summarise(layout, rows.facts, loaded.csr, options);
  return loaded;
}

// Quoted as in CSV where it would otherwise split the row, or be read back as something else.
void append_name(fmt::memory_buffer& text, std::string_view name) {
  if (name.find_first_of("\t\"") == std::string_view::npos) return text.append(name);
  text.push_back('"');
  for (const char c : name) {
    if (c == '"') text.push_back(c);
    text.push_back(c);
  }
  text.push_back('"');
}

}  // namespace
}  // namespace graph

GraphFile::GraphFile(const std::string& path, const ReadOptions& options) {
  if (options.unweighted && !options.weight_column.empty()) {
    throw UsageError("--weight and --unweighted exclude each other");
  }
  loaded_ = detail::with_threads(detail::resolve_threads(options.threads), [&] {
    return std::make_shared<graph::LoadedGraph>(graph::load(path, options));
  });
}

CsrGraph GraphFile::csr() const& {
  return {loaded_->csr.offsets, loaded_->csr.targets, loaded_->csr.weights};
}

std::string GraphFile::vertex_id(std::uint32_t vertex) const {
  const graph::VertexIds& ids = loaded_->ids;
  if (vertex >= ids.count) {
    throw UsageError(fmt::format("there is no vertex {} among {}", vertex, ids.count));
  }
  return ids.names.empty() ? std::to_string(ids.number(vertex)) : ids.names[vertex];
}

const ReadSummary& GraphFile::summary() const { return loaded_->summary; }

void GraphFile::write_labels(std::ostream& out, std::span<const std::uint32_t> labels) const {
  constexpr std::size_t batch_bytes = std::size_t{1} << 18;
  const graph::VertexIds& ids = loaded_->ids;
  if (labels.size() != ids.count) {
    throw UsageError(fmt::format("{} labels were given for {} vertices", labels.size(), ids.count));
  }
  out << "vertex\tcommunity\n";
  fmt::memory_buffer text;
  for (std::size_t v = 0; v < labels.size() && out; ++v) {
    if (ids.names.empty()) {
      fmt::format_to(fmt::appender(text), FMT_COMPILE("{}"), ids.number(v));
    } else {
      graph::append_name(text, ids.names[v]);
    }
    fmt::format_to(fmt::appender(text), FMT_COMPILE("\t{}\n"), labels[v]);
    if (text.size() < batch_bytes && v + 1 < labels.size()) continue;
    out.write(text.data(), static_cast<std::streamsize>(text.size()));
    text.clear();
  }
}

}  // namespace kernwell
