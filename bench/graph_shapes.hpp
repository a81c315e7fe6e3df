#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace kernwell::bench {

// Edges may repeat or be loops. They depend on the scale and seed, never on the threads.
struct DrawnGraph {
  struct Edge {
    std::uint32_t high = 0;
    std::uint32_t low = 0;
    bool operator==(const Edge&) const = default;
    bool operator<(const Edge& other) const {
      return std::pair(high, low) < std::pair(other.high, other.low);
    }
  };
  std::uint32_t vertices = 0;
  std::vector<Edge> edges;
};

// At scale 1, LiveJournal's size: heavy-tailed degrees, small groups within larger regions.
DrawnGraph draw_social(double scale, std::uint64_t seed);
// A square grid of 16 million vertices that keeps 65% of its edges.
DrawnGraph draw_road(double scale, std::uint64_t seed);
// Graph500's recursive matrix on 2^21 vertices: very skewed, with hardly any communities.
DrawnGraph draw_rmat(double scale, std::uint64_t seed);

}  // namespace kernwell::bench
