// The textbook's serial form of each graph algorithm, which shares no code with Kernwell's.
#pragma once

#include <map>
#include <set>

#include "support/graphs.hpp"

namespace kernwell::test {

class ReferenceGraph {
 public:
  explicit ReferenceGraph(const TestGraph& graph);

  // Dijkstra's algorithm. Infinite where there is no path.
  [[nodiscard]] std::vector<double> distances(std::uint32_t source, bool by_hops) const;
  [[nodiscard]] std::vector<std::uint32_t> parents(std::uint32_t source, bool by_hops) const;
  [[nodiscard]] std::vector<double> pagerank(double damping, std::vector<double> restarts) const;
  // Kleinberg's iteration. Empty if that has not settled after thousands of steps.
  [[nodiscard]] std::vector<double> hubs() const;
  [[nodiscard]] std::vector<std::uint32_t> components(bool strong) const;
  [[nodiscard]] std::vector<std::uint32_t> cores() const;
  [[nodiscard]] std::vector<std::uint64_t> triangles() const;
  [[nodiscard]] std::vector<double> clustering() const;
  // Brandes's algorithm in long doubles, over ordered pairs.
  [[nodiscard]] std::vector<double> betweenness(const std::vector<std::uint32_t>& sources) const;
  [[nodiscard]] double directed_modularity(const std::vector<std::uint32_t>& labels,
                                           double resolution) const;

 private:
  struct Weights {
    double sum = 0;
    double least = 0;
  };

  std::uint32_t count_;
  std::vector<std::map<std::uint32_t, Weights>> arcs_;
  std::vector<std::set<std::uint32_t>> neighbours_;  // In either direction, without self-loops.
};

}  // namespace kernwell::test
