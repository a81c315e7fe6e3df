// Betweenness by hops, after Brandes ("A faster algorithm for betweenness centrality", 2001), or
// estimated from random sources (Brandes and Pich, 2007). For each source, a breadth-first search
// finds the levels; a sweep outwards counts the shortest paths to each vertex; and a sweep inwards
// adds up how much the source depends on it. Both sweeps gather, so each value has one writer. On a
// road network the counts exceed any double; see rules/path_counts.h. Scores are summed in 128-bit
// fixed point, so the CPU's threads can each take sources of their own.
#include <oneapi/tbb/task_arena.h>

#include "base/parallel.hpp"
#include "embedded/betweenness_rules.hpp"
#include "graph/algorithms/algorithms.hpp"
#include "graph/generators/counter_rng.hpp"

namespace kernwell::graph {
namespace betweenness {

#include "graph/algorithms/rules/hops.h"
#include "graph/algorithms/rules/path_counts.h"
// The rules come last.
#include "graph/algorithms/rules/betweenness.h"

// NOLINTNEXTLINE(misc-use-anonymous-namespace): argument-dependent lookup would miss it there.
static void prefetch(const State& s, uint vertex) {
  __builtin_prefetch(&s.hops[vertex]);
  __builtin_prefetch(&s.values[vertex]);
}

constexpr Operator resetting = KW_OPERATOR(compute, reset);
constexpr Operator pushing = KW_OPERATOR(push, reach);
constexpr Operator pulling = KW_OPERATOR(pull, is_unreached, enter);
constexpr Operator counting = KW_OPERATOR(gather, add_predecessor, keep_paths);
constexpr Operator depending = KW_OPERATOR(gather, add_successor, add_dependency);

namespace {

std::vector<uint> sources_for(const BetweennessOptions& options, uint vertices) {
  if (!options.sources.empty()) return {options.sources.begin(), options.sources.end()};
  // Knuth's selection sampling.
  const uint wanted = options.samples != 0 ? std::min(options.samples, vertices) : vertices;
  const CounterRng rng(options.seed);
  std::vector<uint> sources;
  for (uint v = 0; sources.size() < wanted; ++v) {
    if (mul_hi(rng.bits(v), vertices - v) < wanted - sources.size()) sources.push_back(v);
  }
  return sources;
}

// Otherwise, at each narrow level, all threads would wait while one clears a huge page.
void touch_pages(std::span<std::byte> zeros) {
  constexpr std::size_t page = 4096;
  detail::parallel_ranges(zeros.size() / page, 1024, [&](std::size_t first, std::size_t last) {
    for (std::size_t i = first; i < last; ++i) zeros[i * page] = std::byte{};
  });
}

// Takes sources from `next` until none is left, and returns their scores.
Array<Score> work_through(DeviceGraph& graph, std::span<const uint> sources, uint& next,
                          bool is_serial, bool reports) {
  const auto hops = graph.allocate<uint>(graph.vertices());
  const auto values = graph.allocate<Wide>(graph.vertices());
  Array<Score> scores = graph.zeros<Score>(graph.vertices());
  Frontier frontier(graph, graph.out(), Frontier::Visits::once);
  if (graph.is_directed()) frontier.reverse_rows = &graph.in();
  for (const auto bytes : {values.bytes(), scores.bytes(), frontier.ring.bytes()})
    touch_pages(bytes);
  std::vector<Level> levels;
  OperatorsOn<State> run(graph, betweenness_program(), is_serial);
  run.bind(hops, values, scores);
  for (uint i = atomic_add(&next, 1); i < sources.size(); i = atomic_add(&next, 1)) {
    if (reports)
      detail::checkpoint(graph.monitor(), "searching", i / static_cast<double>(sources.size()));
    if (graph.out().length(sources[i]) == 0) continue;
    run.step().source = sources[i];
    run.compute(resetting);
    run.start_from(sources[i], frontier);
    run.traverse({pushing, &pulling, &graph.in(), &levels, &counting}, frontier);
    run.gather_inwards(depending, graph.out(), frontier, levels);
  }
  return scores;
}

// A thread for each source wastes no time on barriers, but needs arrays of its own.
std::size_t parallel_sources(const DeviceGraph& graph, std::size_t sources) {
  constexpr std::size_t bytes_per_vertex = 44;
  constexpr std::size_t always_allowed = std::size_t{256} << 20;
  const auto threads = static_cast<std::size_t>(tbb::this_task_arena::max_concurrency());
  const bool fits = (threads - 1) * bytes_per_vertex * graph.vertices() <=
                    std::max(graph.host().out().targets.size_bytes(), always_allowed);
  return graph.is_on_cpu() && fits && sources >= threads ? threads : 1;
}

}  // namespace
}  // namespace betweenness

const RuleProgram& betweenness_program() {
  using namespace betweenness;
  static const auto program = RuleProgram::of<State>(
      embedded::betweenness_rules(), {&resetting, &pushing, &pulling, &counting, &depending});
  return program;
}

Betweenness run_betweenness(DeviceGraph& graph, const BetweennessOptions& options) {
  using namespace betweenness;
  std::vector<uint> sources;
  graph.prepare([&] { sources = sources_for(options, graph.vertices()); });
  // Both are loaded before any threads ask for them.
  graph.out();
  graph.in();
  std::vector<Array<Score>> parts(parallel_sources(graph, sources.size()));
  uint next = 0;
  detail::parallel_ranges(parts.size(), 1, [&](std::size_t first, std::size_t last) {
    for (std::size_t i = first; i < last; ++i)
      parts[i] = work_through(graph, sources, next, parts.size() > 1, i == 0);
  });
  graph.end_compute();

  if (!graph.is_on_cpu()) parts.front() = graph.on_host(parts.front());
  const double vertices = graph.vertices();
  const double sampled =
      options.sources.empty() ? static_cast<double>(sources.size()) / vertices : 1;
  const double pairs = options.normalized    ? std::max((vertices - 1) * (vertices - 2), 1.0)
                       : graph.is_directed() ? 1
                                             : 2;
  const auto score_of = [&](std::size_t v) {
    Score sum{};
    for (const Array<Score>& part : parts) sum = add_scores(sum, part.host[v]);
    return (static_cast<double>(sum.whole) + static_cast<double>(sum.fraction) * 0x1p-64) /
           (sampled * pairs);
  };
  return {for_vertices<double>(graph, score_of), static_cast<uint>(sources.size())};
}

}  // namespace kernwell::graph
