#include "support/graphs.hpp"

#include <cmath>
#include <random>

namespace kernwell::test {

using std::uint32_t;

Csr::Csr(const TestGraph& graph) : directed_(graph.directed) {
  std::vector<std::vector<Edge>> rows(graph.vertices);
  for (const auto& [u, v, weight] : graph.edges) {
    rows[u].push_back({u, v, weight});
    if (u != v && !directed_) rows[v].push_back({v, u, weight});
  }
  for (const std::vector<Edge>& row : rows) {
    for (const Edge& arc : row) {
      targets_.push_back(arc.v);
      if (graph.weighted) weights_.push_back(arc.weight);
    }
    offsets_.push_back(targets_.size());
  }
}

TestGraph ring_of_cliques(uint32_t cliques, uint32_t size) {
  TestGraph graph{cliques * size};
  for (uint32_t u = 0; u < graph.vertices; ++u) {
    for (uint32_t v = u / size * size; v < u; ++v) graph.edges.push_back({u, v});
    if (cliques > 1 && (u + 1) % size == 0) graph.edges.push_back({u, (u + 1) % graph.vertices});
  }
  return graph;
}

TestGraph star(uint32_t leaves) {
  TestGraph graph{leaves + 1};
  for (uint32_t leaf = 1; leaf <= leaves; ++leaf) graph.edges.push_back({0, leaf});
  return graph;
}

TestGraph path(uint32_t vertices) {
  TestGraph graph{vertices};
  for (uint32_t v = 1; v < vertices; ++v) graph.edges.push_back({v - 1, v});
  return graph;
}

TestGraph layers(uint32_t count, uint32_t width) {
  TestGraph graph{count * width};
  for (uint32_t v = width; v < graph.vertices; ++v) {
    for (uint32_t i = 0; i < width; ++i) graph.edges.push_back({(v / width - 1) * width + i, v});
  }
  return graph;
}

TestGraph tangle(uint32_t vertices, std::size_t edges, std::uint64_t seed) {
  constexpr uint32_t group_size = 16;
  std::mt19937_64 random(seed);
  const auto below = [&](uint32_t bound) { return static_cast<uint32_t>(random() % bound); };
  TestGraph graph{vertices};
  while (graph.edges.size() < edges) {
    const uint32_t u = below(vertices - vertices / 10);
    const uint32_t near = std::min(u / group_size * group_size + below(group_size), vertices - 1);
    const uint32_t hub = below(vertices) >> below(16);
    graph.edges.push_back({u, below(10) < 6 ? near : hub});
  }
  return graph;
}

TestGraph with_weights(TestGraph graph, bool whole) {
  std::mt19937_64 random(graph.edges.size());
  graph.weighted = true;
  for (Edge& edge : graph.edges) {
    const auto draw = static_cast<double>(random() % 1000);
    edge.weight = whole ? std::floor(draw / 100) : std::pow(10, draw * 0.006 - 3);
  }
  return graph;
}

}  // namespace kernwell::test
