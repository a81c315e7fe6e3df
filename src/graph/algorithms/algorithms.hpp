// The algorithms behind Analyzer. Each takes a graph with at least one vertex, and calls
// DeviceGraph::end_compute(). Its program holds the kernels that it needs on a device.
#pragma once

#include "graph/operators/operators.hpp"

namespace kernwell::graph {

const RuleProgram& bfs_program();
// The hops along `rows`. `reverse_rows` may be null. Fills `parents` too, unless that is empty.
Array<uint> find_hops(DeviceGraph& graph, uint source, DeviceRows& rows, DeviceRows* reverse_rows,
                      const Array<uint>& parents = {});
Paths<uint> run_bfs(DeviceGraph& graph, uint source, bool wants_parents);

const RuleProgram& sssp_program();
Paths<double> run_sssp(DeviceGraph& graph, uint source, bool wants_parents);

const RuleProgram& pagerank_program();
PageRank run_pagerank(DeviceGraph& graph, const PageRankOptions& options);

const RuleProgram& hits_program();
Hits run_hits(DeviceGraph& graph, const Convergence& convergence);

const RuleProgram& components_program();
Components run_weak_components(DeviceGraph& graph);
Components run_strong_components(DeviceGraph& graph);  // With the program of BFS.
// From each vertex's lowest fellow member.
Components numbered_components(std::span<const uint> firsts);

const RuleProgram& kcore_program();
Cores run_kcore(DeviceGraph& graph);

const RuleProgram& triangles_program();
Triangles run_triangles(DeviceGraph& graph);

const RuleProgram& betweenness_program();
Betweenness run_betweenness(DeviceGraph& graph, const BetweennessOptions& options);

// Calls value(vertex) for each vertex, in parallel.
template <class T, class Value>
std::vector<T> for_vertices(const DeviceGraph& graph, const Value& value) {
  std::vector<T> values = detail::vector_in_huge_pages<T>(graph.vertices());
  each_row(graph.host().out(), [&](std::size_t vertex) { values[vertex] = value(vertex); });
  return values;
}

}  // namespace kernwell::graph
