// Weakly connected components by Afforest (Sutton, Ben-Nun and Barak, 2018): a lock-free union-find
// links each vertex's first two arcs, which nearly completes the largest component. A sample finds
// that one, and only the vertices outside it link their other arcs. An arc into it is then seen
// from its other end, so on a directed graph, which has no such reverses, nothing is skipped.
#include "base/parallel.hpp"
#include "embedded/components_rules.hpp"
#include "graph/algorithms/algorithms.hpp"
#include "graph/community/quality_function.hpp"

namespace kernwell::graph {
namespace components {

#include "graph/algorithms/rules/components.h"

constexpr Operator planting = KW_OPERATOR(compute, plant);
constexpr Operator linking_early = KW_OPERATOR(compute, link_early_arcs);
constexpr Operator sampling = KW_OPERATOR(compute, sample_root);
constexpr Operator unfinished = KW_OPERATOR(filter, has_late_arcs);
constexpr Operator linking = KW_OPERATOR(push, link);
constexpr Operator finding_roots = KW_OPERATOR(compute, find_root);

namespace {

uint most_frequent(std::span<const uint> sample) {
  return std::ranges::max(sample, {}, [&](uint root) { return std::ranges::count(sample, root); });
}

}  // namespace
}  // namespace components

const RuleProgram& components_program() {
  using namespace components;
  static const auto program = RuleProgram::of<State>(
      embedded::components_rules(),
      {&planting, &linking_early, &sampling, &unfinished, &linking, &finding_roots});
  return program;
}

Components run_weak_components(DeviceGraph& graph) {
  using namespace components;
  DeviceRows& rows = graph.out();
  const auto parents = graph.allocate<uint>(graph.vertices());
  const auto roots = graph.allocate<uint>(graph.vertices());
  Frontier frontier(graph, rows, Frontier::Visits::once);
  OperatorsOn<State> run(graph, components_program());
  run.bind(rows.offset_view(), rows.target_view(), parents, roots);
  run.step() = {graph.vertices(), NO_VERTEX};
  run.compute(planting);
  run.compute(linking_early);
  if (!graph.is_directed()) {
    const uint samples = std::min(graph.vertices(), 128U);
    run.compute(sampling, samples);
    run.step().skipped_root = most_frequent(graph.on_host(roots, samples).host);
  }
  run.filter(unfinished, frontier);
  run.advance(linking, frontier);
  run.compute(finding_roots);
  graph.end_compute();
  return numbered_components(graph.on_host(roots).host);
}

Components numbered_components(std::span<const uint> firsts) {
  // Counts the other members in runs, or all threads would fight over the largest component's
  // count.
  detail::HostArray<uint> by_first(firsts.size());
  detail::parallel_ranges(firsts.size(), detail::light_grain, [&](auto begin, auto end) {
    uint first = 0;
    uint run = 0;
    for (std::size_t v = begin; v < end; ++v) {
      if (firsts[v] == v) continue;
      if (firsts[v] > v)
        throw DeviceError("a component starts too late, so the driver is at fault");
      if (firsts[v] != first)
        atomic_add(&by_first[std::exchange(first, firsts[v])], std::exchange(run, 0));
      ++run;
    }
    atomic_add(&by_first[first], run);
  });
  std::vector<uint> roots;
  std::vector<uint> sizes;
  for (uint v = 0; v < firsts.size(); ++v) {
    if (firsts[v] != v) continue;
    roots.push_back(v);
    sizes.push_back(by_first[v] + 1);
  }
  const std::vector<uint> numbers = numbers_by_size(sizes);
  Components found{detail::vector_in_huge_pages<uint>(firsts.size()), sizes};
  for (std::size_t i = 0; i < roots.size(); ++i)
    found.sizes[by_first[roots[i]] = numbers[i]] = sizes[i];
  detail::parallel_ranges(firsts.size(), detail::light_grain, [&](auto begin, auto end) {
    for (std::size_t v = begin; v < end; ++v) found.labels[v] = by_first[firsts[v]];
  });
  return found;
}

}  // namespace kernwell::graph
