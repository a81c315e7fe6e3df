#include "graph/community/directed.hpp"

#include <atomic>
#include <numeric>

#include "base/parallel.hpp"
#include "graph/community/quality_function.hpp"
#include "graph/community/summary.hpp"

namespace kernwell::graph {
namespace {

// The fixed-point weight that leaves and enters each vertex, over all ranks.
struct Flows {
  explicit Flows(const ScaledGraph& graph)
      : leaving(graph.csr.vertex_count()), entering(graph.csr.vertex_count()) {
    detail::parallel_each(leaving.size(), detail::light_grain / 16, [&](std::size_t v) {
      for (std::uint64_t arc = graph.csr.offsets[v]; arc < graph.csr.offsets[v + 1]; ++arc) {
        leaving[v] += graph.units_of(arc);
        std::atomic_ref(entering[graph.csr.targets[arc]])
            .fetch_add(graph.units_of(arc), std::memory_order_relaxed);
      }
    });
    graph.ranks.allreduce(std::span(leaving), std::plus());
    graph.ranks.allreduce(std::span(entering), std::plus());
    total = std::reduce(leaving.begin(), leaving.end());
  }

  detail::HostArray<std::uint64_t> leaving;
  detail::HostArray<std::uint64_t> entering;
  std::uint64_t total;
};

}  // namespace

DirectedModularity::DirectedModularity(const CsrGraph& directed, const mpi::Communicator& ranks)
    : arcs(directed), strengths(directed.vertex_count()) {
  const Flows flows({arcs, check_and_scale(arcs, ranks), ranks});
  both_ways = rebuild_csr(arcs, {.weighted = true, .pairing = Pairing::summed}, ranks);
  // Rounding up adds at most 1 for each vertex, and those are fewer than 2^31.
  const int shift = std::max(static_cast<int>(std::bit_width(flows.total)) - 31, 0);
  const auto rounded = [&](std::uint64_t sum) {
    return sum != 0 ? std::max<std::uint64_t>((sum + (std::uint64_t{1} << shift >> 1)) >> shift, 1)
                    : 0;
  };
  for (std::size_t v = 0; v < strengths.size(); ++v)
    strengths[v] = rounded(flows.leaving[v]) << 32 | rounded(flows.entering[v]);
  total = rounded(flows.total);
}

void refuse_directed_cpm(Objective objective) {
  if (objective == Objective::cpm)
    throw UsageError("only modularity has a directed form here; use CPM on the undirected graph");
}

double directed_modularity(const CsrGraph& arcs, const WeightScale& scale,
                           std::span<const std::uint32_t> labels, const ScoreOptions& options,
                           const mpi::Communicator& ranks) {
  refuse_directed_cpm(options.objective);
  check_resolution(options.resolution);
  const ScaledGraph graph{arcs, scale, ranks};
  const Flows flows(graph);
  if (flows.total == 0) return 0;
  std::atomic<std::uint64_t> inside = 0;
  detail::parallel_ranges(labels.size(), detail::light_grain / 16, [&](auto first, auto last) {
    std::uint64_t own = 0;
    for (std::size_t v = first; v < last; ++v) {
      for (std::uint64_t arc = arcs.offsets[v]; arc < arcs.offsets[v + 1]; ++arc)
        own += labels[arcs.targets[arc]] == labels[v] ? graph.units_of(arc) : 0;
    }
    inside += own;
  });
  std::vector<std::pair<std::uint64_t, std::uint64_t>> totals(labels.size());
  for (std::size_t v = 0; v < labels.size(); ++v) {
    totals[labels[v]].first += flows.leaving[v];
    totals[labels[v]].second += flows.entering[v];
  }
  // In the order of first vertices, so that the sum does not depend on the labels' values.
  double products = 0;
  for (const std::uint32_t label : labels) {
    const auto [leaving, entering] = std::exchange(totals[label], {});
    products += static_cast<double>(leaving) * static_cast<double>(entering);
  }
  const auto total = static_cast<double>(flows.total);
  return static_cast<double>(ranks.sum(inside)) / total -
         options.resolution * products / (total * total);
}

}  // namespace kernwell::graph
