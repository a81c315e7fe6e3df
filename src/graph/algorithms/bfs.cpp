// Breadth-first search: the hops from a source. It pushes from small frontiers and pulls into large
// ones, so that it costs what the frontiers' arcs cost (Beamer, Asanović and Patterson,
// "Direction-optimizing breadth-first search", 2012). Which arc reaches a vertex first depends on
// timing, so parents come from a second pass, which takes the lowest vertex that is one hop nearer.
#include "embedded/bfs_rules.hpp"
#include "graph/algorithms/algorithms.hpp"

namespace kernwell::graph {
namespace bfs {

#include "graph/algorithms/rules/hops.h"
// The rules come last.
#include "graph/algorithms/rules/bfs.h"

// NOLINTNEXTLINE(misc-use-anonymous-namespace): argument-dependent lookup would miss it there.
static void prefetch(const State& s, uint vertex) { __builtin_prefetch(&s.hops[vertex]); }

constexpr Operator resetting = KW_OPERATOR(compute, reset);
constexpr Operator pushing = KW_OPERATOR(push, reach);
constexpr Operator pulling = KW_OPERATOR(pull, is_unreached, enter);
constexpr Operator reached = KW_OPERATOR(filter, is_reached);
constexpr Operator offering = KW_OPERATOR(push, offer_parent);

}  // namespace bfs

const RuleProgram& bfs_program() {
  using namespace bfs;
  static const auto program = RuleProgram::of<State>(
      embedded::bfs_rules(), {&resetting, &pushing, &pulling, &reached, &offering});
  return program;
}

Array<uint> find_hops(DeviceGraph& graph, uint source, DeviceRows& rows, DeviceRows* reverse_rows,
                      const Array<uint>& parents) {
  using namespace bfs;
  Array<uint> hops = graph.allocate<uint>(graph.vertices());
  Frontier frontier(graph, rows, Frontier::Visits::once);
  OperatorsOn<State> run(graph, bfs_program());
  run.bind(hops, parents);
  run.step().source = source;
  run.compute(resetting);
  run.start_from(source, frontier);
  run.traverse({pushing, &pulling, reverse_rows}, frontier);
  if (parents.size() != 0) {
    run.filter(reached, frontier);
    run.advance(offering, frontier);
  }
  return hops;
}

Paths<uint> run_bfs(DeviceGraph& graph, uint source, bool wants_parents) {
  const auto parents = graph.allocate<uint>(wants_parents ? graph.vertices() : 0);
  // One search takes less time than transposing the graph for it.
  const auto hops = find_hops(graph, source, graph.out(), graph.in_if_ready(), parents);
  graph.end_compute();
  return {graph.download(hops), graph.download(parents)};
}

}  // namespace kernwell::graph
