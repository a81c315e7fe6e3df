#include "graph/algorithms/check.hpp"

#include <fmt/format.h>

#include <random>

#include "base/parallel.hpp"
#include "runtime/device_state.hpp"
#include "runtime/known_answer.hpp"

namespace kernwell::graph {
namespace {

// Vertex 0 is a hub, too long for one group, in a tangle. A tail leads from the last vertex to a
// bush, and on to the hub, so a search from there has frontiers of every size. Without the hub, all
// rows are short.
BuiltCsr sample_graph(bool has_hub) {
  constexpr uint tangle = 5000;
  constexpr uint bush = 600;
  constexpr uint vertices = tangle + bush + 8;
  std::minstd_rand random(1);  // NOLINT(*-msc32-c,*-msc51-cpp): the job must repeat.
  std::vector<EdgeBlock> blocks;
  const auto link = [&](uint a, std::uint64_t b) {
    const double weight = 0.1 * static_cast<double>(1 + random() % 9);
    append_edge(blocks, a, static_cast<uint>(b), &weight);
  };
  for (uint v = 1; v < tangle; ++v) {
    if (has_hub && v % 7 != 0) link(v, 0);
    if (v % 5 != 0) link(v, v - 1);
    if (v > 1) link(v, has_hub ? random() % tangle : v - 2);
  }
  for (uint i = 1; i < bush; ++i) link(tangle + bush - 1 - i, tangle + bush - 1 - i / 4);
  for (uint v = tangle + bush; v < vertices; ++v) link(v, v - 1);
  link(tangle, 0);
  return build_csr(std::move(blocks), vertices, {.weighted = has_hub}, {});
}

template <class... Columns>
std::vector<double> side_by_side(const Columns&... columns) {
  std::vector<double> all;
  (all.insert(all.end(), columns.begin(), columns.end()), ...);
  return all;
}

constexpr Convergence few_iterations{.max_iterations = 3};

constexpr std::array<AlgorithmCheck, 8> checks{{
    {"BFS", bfs_program,
     [](DeviceGraph& graph) {
       const auto found = run_bfs(graph, graph.vertices() - 1, true);
       return side_by_side(found.distances, found.parents);
     }},
    {"shortest paths", sssp_program,
     [](DeviceGraph& graph) {
       if (graph.host().out().weights.empty()) return std::vector<double>();
       const auto found = run_sssp(graph, graph.vertices() - 1, true);
       return side_by_side(found.distances, found.parents);
     }},
    {"PageRank", pagerank_program,
     [](DeviceGraph& graph) {
       return run_pagerank(graph, {.convergence = {1, 3}}).scores;
     }},
    {"HITS", hits_program, [](DeviceGraph& graph) { return run_hits(graph, few_iterations).hubs; }},
    {"components", components_program,
     [](DeviceGraph& graph) { return side_by_side(run_weak_components(graph).labels); }},
    {"core numbers", kcore_program,
     [](DeviceGraph& graph) { return side_by_side(run_kcore(graph).numbers); }},
    {"triangles", triangles_program,
     [](DeviceGraph& graph) { return run_triangles(graph).clustering; }},
    {"betweenness", betweenness_program,
     [](DeviceGraph& graph) {
       const std::array sources{graph.vertices() - 1, 0U};
       return run_betweenness(graph, {.sources = sources}).scores;
     }},
}};

bool agrees_with_cpu(const Device& device, const AlgorithmCheck& check, AdvanceMode mode) {
  const Device cpu({.selector = "cpu", .threads = 1, .cpu_seconds = 0});
  return std::ranges::all_of(std::array{true, false}, [&](bool has_hub) {
    const BuiltCsr sample = sample_graph(has_hub);
    PlainGraph plain(sample.view(false));
    DeviceGraph checked(plain, device, {.small_step_groups = 2, .mode = mode});
    DeviceGraph reference(plain, cpu, {});
    return check.results(checked) == check.results(reference);
  });
}

}  // namespace

std::span<const AlgorithmCheck> algorithm_checks() { return checks; }

void check_algorithm(const Device& device, const RuleProgram& program, AdvanceMode mode,
                     const Monitor& monitor) {
  const AlgorithmCheck& check = *std::ranges::find_if(
      checks, [&](const AlgorithmCheck& each) { return &each.program() == &program; });
  if (program.needs_int64_atomics() && !device.info().features.int64_atomics) {
    throw detail::CheckFailed(fmt::format("{} has no 64-bit atomics, which weighted {} need",
                                          detail::label(device.info()), check.name));
  }
  const ProgramOptions options = options_for(device.info(), {});
  detail::require_known_answer(device,
                               {check.name,
                                {program.source(options, mode), frontier_program(options, mode)},
                                [&](const Device& checked) {
                                  return detail::with_threads(
                                      1, [&] { return agrees_with_cpu(checked, check, mode); });
                                }},
                               monitor);
}

}  // namespace kernwell::graph
