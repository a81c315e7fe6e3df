// Scores a partition without using any back end, so that it can check their results.

#include <atomic>

#include "base/parallel.hpp"
#include "graph/community/directed.hpp"
#include "graph/community/quality_function.hpp"

namespace kernwell {
namespace graph {
namespace {

CommunityStats stats_of(const CsrGraph& graph, std::span<const std::uint32_t> labels, int exponent,
                        Objective objective, const mpi::Communicator& ranks) {
  detail::HostArray<std::uint64_t> strengths(labels.size());
  std::atomic<std::uint64_t> cut = 0;
  detail::parallel_ranges(labels.size(), detail::light_grain / 4, [&](auto first, auto last) {
    std::uint64_t leaving = 0;
    for (std::size_t v = first; v < last; ++v) {
      for (std::uint64_t arc = graph.offsets[v]; arc < graph.offsets[v + 1]; ++arc) {
        const std::uint32_t u = graph.targets[arc];
        const std::uint64_t weight =
            graph.weights.empty() ? 1 : to_units(graph.weights[arc], exponent);
        strengths[v] += u == v ? 2 * weight : weight;
        leaving += weight * static_cast<std::uint64_t>(labels[u] != labels[v]);
      }
    }
    cut += leaving;
  });
  ranks.allreduce(std::span(strengths), std::plus());
  std::vector<std::uint64_t> totals(labels.size());
  for (std::size_t v = 0; v < labels.size(); ++v)
    totals[labels[v]] += objective == Objective::cpm ? 1 : strengths[v];
  // In the order of first vertices, so that the sum does not depend on the labels' values.
  CommunityStats stats{.sizes = {}, .totals = {}, .cut = ranks.sum(cut)};
  for (const std::uint32_t label : labels) {
    if (totals[label] != 0) stats.totals.push_back(std::exchange(totals[label], 0));
  }
  return stats;
}

}  // namespace

double distributed_quality(const CsrGraph& graph, std::span<const std::uint32_t> labels,
                           const ScoreOptions& options, const mpi::Communicator& ranks) {
  check_labels(labels, graph.vertex_count());
  return detail::with_threads(options.threads, [&]() -> double {
    const WeightScale scale = check_and_scale(graph, ranks);
    if (graph.directed) return directed_modularity(graph, scale, labels, options, ranks);
    return QualityFunction(scale, options.objective, options.resolution)
        .quality(stats_of(graph, labels, scale.exponent, options.objective, ranks));
  });
}

}  // namespace graph

double quality(const CsrGraph& graph, std::span<const std::uint32_t> labels,
               const ScoreOptions& options) {
  return graph::distributed_quality(graph, labels, options, {});
}

}  // namespace kernwell
