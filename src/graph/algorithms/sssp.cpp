// Single-source shortest paths by delta-stepping (Meyer and Sanders, 2003): the vertices of one
// bucket of distances relax their arcs until none improves, and then the next bucket follows.
// Rounded addition is monotonic, so every order of relaxations ends at the distances that
// Dijkstra's algorithm gives in doubles, bit for bit. The buckets' width therefore may adapt to
// timing: finding a bucket reads every vertex, so it is kept wide enough to be worth that. Parents
// come from a search along the tight arcs, since with weights of 0 those can form cycles.
#include <cfloat>
#include <cmath>

#include "embedded/sssp_rules.hpp"
#include "graph/algorithms/algorithms.hpp"

namespace kernwell::graph {
namespace sssp {

#include "graph/algorithms/rules/sssp.h"

constexpr Operator resetting = KW_OPERATOR(compute, reset);
constexpr Operator relaxing = KW_OPERATOR(push, relax);
constexpr Operator nearest = KW_OPERATOR(compute, find_nearest);
constexpr Operator bucket = KW_OPERATOR(filter, is_in_bucket);
constexpr Operator resetting_tree = KW_OPERATOR(compute, reset_tree);
constexpr Operator growing_tree = KW_OPERATOR(push, grow_tree);

namespace {

// From a sample of the lengths: a light arc's, times a few hops, over the mean degree.
double first_width(std::span<const double> lengths, uint vertices) {
  std::vector<double> sample;
  for (std::size_t arc = 0; arc < lengths.size(); arc += lengths.size() / 255 + 1)
    sample.push_back(lengths[arc]);
  std::ranges::sort(sample);
  const auto positive = std::ranges::upper_bound(sample, 0.0);
  const double median = positive != sample.end() ? positive[(sample.end() - positive) / 2] : 1;
  return median * std::min(1.0, 4.0 * vertices / static_cast<double>(lengths.size()));
}

void refuse_overflow(std::span<const double> lengths, uint vertices) {
  if (std::isinf(std::ranges::max(lengths) * vertices))
    throw UsageError("the weights could add up to infinity along a path; scale them down");
}

void relax_buckets(OperatorsOn<State>& run, Frontier& frontier, double width, uint vertices) {
  // In a bucket that is too wide, each vertex may improve as often as the bucket has vertices.
  const Traversal relaxation{.push = relaxing, .most_visits = 4 * ulong{vertices}};
  Step& step = run.step();
  for (step.far = 1;;) {
    const ulong visits = run.traverse(relaxation, frontier);
    const bool is_unfinished = !frontier.empty();
    const ulong old_far = step.far;
    if (is_unfinished) step.far = 0;
    const uint waiting =
        (is_unfinished ? run.compute(nearest, frontier) : run.compute(nearest)).most;
    if (waiting == 0) return;
    const ulong least = ulong{~waiting} << 32;
    if (is_unfinished) width = (as_double(old_far) - as_double(least)) / 8;
    width *= visits <= vertices / 64 ? 2 : visits > vertices / 4 && vertices > 4096 ? 0.5 : 1;
    width = std::clamp(width, DBL_MIN, DBL_MAX / 16);
    step.near = is_unfinished ? least : old_far;
    step.far =
        std::clamp(as_ulong(as_double(least) + width), least + (1UL << 32), INFINITE_DISTANCE);
    run.filter(bucket, frontier);
  }
}

}  // namespace
}  // namespace sssp

const RuleProgram& sssp_program() {
  using namespace sssp;
  static const auto program = RuleProgram::of<State>(
      embedded::sssp_rules(),
      {&resetting, &relaxing, &nearest, &bucket, &resetting_tree, &growing_tree}, true);
  return program;
}

Paths<double> run_sssp(DeviceGraph& graph, uint source, bool wants_parents) {
  using namespace sssp;
  const uint vertices = graph.vertices();
  const CsrGraph& host = graph.host().out();
  const std::span lengths = host.lengths.empty() ? host.weights : host.lengths;
  if (lengths.empty()) {
    Paths<uint> by_hops = run_bfs(graph, source, wants_parents);
    return {for_vertices<double>(graph,
                                 [&](std::size_t v) {
                                   const uint hops = by_hops.distances[v];
                                   return hops != unreached ? hops : HUGE_VAL;
                                 }),
            std::move(by_hops.parents)};
  }
  const auto& bits = graph.arc_values("lengths", [&]() -> DeviceGraph::ArcValues {
    refuse_overflow(lengths, vertices);
    return {graph.lend<ulong>({reinterpret_cast<const ulong*>(lengths.data()), lengths.size()})};
  });
  const auto distances = graph.allocate<ulong>(vertices);
  const auto marks = graph.allocate<uint>(vertices);
  const auto parents = graph.allocate<uint>(wants_parents ? vertices : 0);
  Frontier frontier(graph, graph.out(), Frontier::Visits::repeatedly);
  OperatorsOn<State> run(graph, sssp_program());
  run.bind(bits[0], distances, marks, parents);
  run.step().source = source;
  run.compute(resetting);
  run.start_from(source, frontier);
  relax_buckets(run, frontier, first_width(lengths, vertices), vertices);
  if (wants_parents) {
    run.compute(resetting_tree);
    run.start_from(source, frontier);
    run.traverse({growing_tree}, frontier);
  }
  graph.end_compute();
  const Array<ulong> found = graph.on_host(distances);
  return {for_vertices<double>(graph, [&](std::size_t v) { return as_double(found.host[v]); }),
          graph.download(parents)};
}

}  // namespace kernwell::graph
