#include <fmt/format.h>

#include "graph/community/clustering.hpp"

namespace kernwell::graph {
namespace {

std::size_t count_connected_parts(const CsrGraph& graph, const std::vector<std::uint32_t>& labels) {
  std::vector<bool> seen(labels.size());
  std::vector<std::uint32_t> open;
  std::size_t parts = 0;
  for (std::uint32_t first = 0; first < labels.size(); ++first) {
    if (seen[first]) continue;
    ++parts;
    seen[first] = true;
    for (open.assign(1, first); !open.empty();) {
      const std::uint32_t vertex = open.back();
      open.pop_back();
      for (std::uint64_t arc = graph.offsets[vertex]; arc < graph.offsets[vertex + 1]; ++arc) {
        const std::uint32_t neighbour = graph.targets[arc];
        if (seen[neighbour] || labels[neighbour] != labels[vertex]) continue;
        seen[neighbour] = true;
        open.push_back(neighbour);
      }
    }
  }
  return parts;
}

}  // namespace

std::string find_fault(const CsrGraph& graph, Method method, const ClusterOptions& options,
                       const Communities& found) {
  ClusterOptions plain = options;
  plain.hierarchy = plain.statistics = false;
  plain.monitor.log = {};
  Clusterer serial(graph, {.selector = "cpu", .threads = 1});
  const Communities reference =
      method == Method::leiden ? serial.leiden(plain) : serial.louvain(plain);
  if (found.labels != reference.labels || found.count != reference.count) {
    return fmt::format(
        "the labels are not the reference's, which has {} communities of quality {:.6f}",
        reference.count, reference.quality);
  }
  const double recounted = quality(graph, found.labels, {found.resolution, options.objective, 1});
  if (recounted != found.quality)
    return fmt::format("the labels' quality is {}, not {}", recounted, found.quality);
  if (method == Method::leiden &&
      count_connected_parts(graph.directed ? rebuild_csr(graph, {}).view(false) : graph,
                            found.labels) != found.count)
    return "a community is not connected";
  return "";
}

}  // namespace kernwell::graph
