#pragma once

#include <cstdint>
#include <kernwell/graph.hpp>
#include <vector>

namespace kernwell::test {

struct Edge {
  std::uint32_t u = 0;
  std::uint32_t v = 0;
  double weight = 1;
};

struct TestGraph {
  std::uint32_t vertices = 0;
  std::vector<Edge> edges{};
  bool weighted = false;
  bool directed = false;
};

// Owns the arrays behind a CsrGraph. Rows keep the order of the edges, with any repeats.
class Csr {
 public:
  explicit Csr(const TestGraph& graph);
  [[nodiscard]] CsrGraph view() const { return {offsets_, targets_, weights_, directed_}; }

 private:
  std::vector<std::uint64_t> offsets_{0};
  std::vector<std::uint32_t> targets_;
  std::vector<double> weights_;
  bool directed_;
};

// Clique c holds the vertices from c * size on, and has one edge to the next.
TestGraph ring_of_cliques(std::uint32_t cliques, std::uint32_t size);
TestGraph star(std::uint32_t leaves);
TestGraph path(std::uint32_t vertices);
// Each vertex is linked to all of the next layer.
TestGraph layers(std::uint32_t count, std::uint32_t width);
// Loose groups with hubs, loops, repeats and lone vertices.
TestGraph tangle(std::uint32_t vertices, std::size_t edges, std::uint64_t seed);
// Whole weights from 0 to 9, or else fractions spread over six decades.
TestGraph with_weights(TestGraph graph, bool whole);

}  // namespace kernwell::test
