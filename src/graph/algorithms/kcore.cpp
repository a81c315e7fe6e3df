// Core numbers by peeling (Matula and Beck, 1983; in parallel, Kabir and Madduri's PKC, 2017). With
// k as the least degree that remains, the vertices of degree k are removed, and so are those that
// this leaves with degree k, until none is left; all these have core number k. A vertex remains for
// no more rounds than it has neighbours, so the time is linear in the arcs.
#include "embedded/kcore_rules.hpp"
#include "graph/algorithms/algorithms.hpp"

namespace kernwell::graph {
namespace kcore {

#include "graph/algorithms/rules/kcore.h"

constexpr Operator counting = KW_OPERATOR(filter, count_neighbours);
constexpr Operator least = KW_OPERATOR(compute, find_least);
constexpr Operator peeled = KW_OPERATOR(filter, is_peeled);
constexpr Operator removing = KW_OPERATOR(push, remove_arc);
constexpr Operator remaining = KW_OPERATOR(filter, remains);

}  // namespace kcore

const RuleProgram& kcore_program() {
  using namespace kcore;
  static const auto program = RuleProgram::of<State>(
      embedded::kcore_rules(), {&counting, &least, &peeled, &removing, &remaining});
  return program;
}

Cores run_kcore(DeviceGraph& graph) {
  using namespace kcore;
  DeviceRows& rows = graph.undirected();
  const auto degrees = graph.allocate<uint>(graph.vertices());
  Frontier left(graph, rows, Frontier::Visits::repeatedly);
  Frontier leaving(graph, rows, Frontier::Visits::once);
  OperatorsOn<State> run(graph, kcore_program());
  run.bind(rows.offset_view(), rows.target_view(), degrees);
  for (run.filter(counting, left); !left.empty(); run.filter(remaining, left, left)) {
    detail::checkpoint(graph.monitor(), "peeling",
                       1 - static_cast<double>(left.now.count) / graph.vertices());
    run.step().core = ~run.compute(least, left).most;
    run.filter(peeled, left, leaving);
    run.traverse({removing}, leaving);
  }
  graph.end_compute();
  return {graph.download(degrees)};
}

}  // namespace kernwell::graph
