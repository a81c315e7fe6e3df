#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <kernwell/graph_file.hpp>
#include <string>
#include <vector>

namespace kernwell::test {

// Each edge once, in the order of the vertices: "a-b b-c", or with weights "a-b:2 b-c:0.5". An arc
// is "a>b".
inline std::string edges_of(const GraphFile& file) {
  const CsrGraph graph = file.csr();
  std::vector<std::string> edges;
  for (std::uint32_t u = 0; u < graph.vertex_count(); ++u) {
    for (std::size_t arc = graph.offsets[u]; arc < graph.offsets[u + 1]; ++arc) {
      if (!graph.directed && graph.targets[arc] < u) continue;
      edges.push_back(file.vertex_id(u) + (graph.directed ? ">" : "-") +
                      file.vertex_id(graph.targets[arc]));
      if (!graph.weights.empty()) edges.back() += fmt::format(":{}", graph.weights[arc]);
    }
  }
  return fmt::format("{}", fmt::join(edges, " "));
}

}  // namespace kernwell::test
