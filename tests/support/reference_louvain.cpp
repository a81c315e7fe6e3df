#include "support/reference_louvain.hpp"

#include <map>
#include <numeric>
#include <utility>

namespace kernwell::test {
namespace {

using Labels = std::vector<std::uint32_t>;

Labels singletons(std::uint32_t count) {
  Labels labels(count);
  std::iota(labels.begin(), labels.end(), 0U);
  return labels;
}

Labels move_until_stable(const TestGraph& graph) {
  std::vector<std::map<std::uint32_t, double>> neighbours(graph.vertices);
  std::vector<double> strengths(graph.vertices);
  for (const auto& [u, v, weight] : graph.edges) {
    strengths[u] += weight;
    strengths[v] += weight;
    if (u != v) neighbours[v][u] = neighbours[u][v] += weight;
  }
  const double all = std::accumulate(strengths.begin(), strengths.end(), 0.0);
  std::vector<double> totals = strengths;
  Labels labels = singletons(graph.vertices);
  for (bool moved = all > 0; std::exchange(moved, false);) {
    for (std::uint32_t v = 0; v < graph.vertices; ++v) {
      std::map<std::uint32_t, double> links;
      for (const auto& [u, weight] : neighbours[v]) links[labels[u]] += weight;
      totals[labels[v]] -= strengths[v];
      const auto score = [&](std::uint32_t c) { return links[c] - strengths[v] * totals[c] / all; };
      for (const auto& [u, weight] : neighbours[v]) {
        if (score(labels[u]) <= score(labels[v]) + 1e-12 * all) continue;
        labels[v] = labels[u];
        moved = true;
      }
      totals[labels[v]] += strengths[v];
    }
  }
  return labels;
}

}  // namespace

double reference_modularity(const TestGraph& graph, const Labels& labels, double resolution) {
  std::map<std::uint32_t, double> totals;
  double all = 0;
  double inside = 0;
  for (const auto& [u, v, weight] : graph.edges) {
    all += weight;
    inside += labels[u] == labels[v] ? weight : 0;
    totals[labels[u]] += weight;
    totals[labels[v]] += weight;
  }
  if (all == 0) return 0;
  double modularity = inside / all;
  for (const auto& [label, total] : totals) {
    modularity -= resolution * (total / (2 * all)) * (total / (2 * all));
  }
  return modularity;
}

double reference_cpm(const TestGraph& graph, const Labels& labels, double resolution) {
  double all = 0;
  double inside = 0;
  for (const auto& [u, v, weight] : graph.edges) {
    all += weight;
    inside += labels[u] == labels[v] ? weight : 0;
  }
  std::map<std::uint32_t, double> sizes;
  for (const std::uint32_t label : labels) ++sizes[label];
  for (const auto& [label, size] : sizes) inside -= resolution * size * size / 2;
  return all == 0 ? 0 : inside / all;
}

std::size_t connected_parts(const TestGraph& graph, const Labels& labels) {
  Labels links = singletons(graph.vertices);
  const auto root_of = [&](std::uint32_t v) {
    while (links[v] != v) {
      links[v] = links[links[v]];
      v = links[v];
    }
    return v;
  };
  std::size_t parts = graph.vertices;
  for (const auto& [u, v, weight] : graph.edges) {
    if (weight == 0 || labels[u] != labels[v] || root_of(u) == root_of(v)) continue;
    links[root_of(u)] = root_of(v);
    --parts;
  }
  return parts;
}

Labels reference_louvain(const TestGraph& graph) {
  Labels labels = singletons(graph.vertices);
  for (TestGraph level = graph;;) {
    const Labels merged = move_until_stable(level);
    if (merged == singletons(graph.vertices)) return labels;
    for (std::uint32_t& label : labels) label = merged[label];
    for (Edge& edge : level.edges) edge = {merged[edge.u], merged[edge.v], edge.weight};
  }
}

}  // namespace kernwell::test
