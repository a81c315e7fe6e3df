#include "graph/generators/random_graph.hpp"

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <numbers>
#include <tuple>

#include "base/host.hpp"
#include "base/parallel.hpp"
#include "graph/community/estimates.hpp"
#include "graph/generators/counter_rng.hpp"

namespace kernwell::graph {
namespace {

using std::uint32_t;
using std::uint64_t;
using Blocks = std::vector<EdgeBlock>;

// Calls draw(blocks, i) for each i below `count` that is assigned to this rank.
template <class Draw>
Blocks draw_all(uint64_t count, const mpi::Communicator& ranks, const Draw& draw) {
  std::vector<Blocks> pieces(count / EdgeBlock::usual_count + 1);
  detail::parallel_each(pieces.size(), 1, [&](std::size_t piece) {
    if (piece % ranks.size() != ranks.rank()) return;
    const uint64_t first = piece * EdgeBlock::usual_count;
    for (uint64_t i = first; i < std::min(first + EdgeBlock::usual_count, count); ++i)
      draw(pieces[piece], i);
  });
  Blocks all;
  for (Blocks& piece : pieces) std::ranges::move(piece, std::back_inserter(all));
  return all;
}

Blocks draw_rmat(uint32_t vertices, uint64_t edges, CounterRng rng,
                 const mpi::Communicator& ranks) {
  const auto depth = static_cast<unsigned>(std::bit_width(vertices - 1));
  // Spreads the hubs, which would otherwise all have low numbers.
  const auto place = [&](uint32_t index) {
    const uint32_t spread = index * 0x9E3779B1U & ((1U << depth) - 1);
    return spread < vertices ? spread : spread - vertices;
  };
  return draw_all(edges, ranks, [&](Blocks& blocks, uint64_t edge) {
    const auto [row, column] = rmat_edge(rng, edge, depth);
    append_edge(blocks, place(row), place(column), nullptr);
  });
}

Blocks draw_small_world(uint32_t vertices, uint64_t edges, CounterRng rng,
                        const mpi::Communicator& ranks) {
  return draw_all(edges, ranks, [&](Blocks& blocks, uint64_t edge) {
    const uint64_t from = edge % vertices;
    const uint64_t to =
        rng.fraction(2 * edge) <= 0.1 ? rng.bits(2 * edge + 1) : from + edge / vertices + 1;
    append_edge(blocks, static_cast<uint32_t>(from), static_cast<uint32_t>(to % vertices), nullptr);
  });
}

// The square is cut into strips one radius high, and the points are sorted by strip and then x.
Blocks draw_geometric(uint32_t vertices, uint64_t edges, CounterRng rng,
                      const mpi::Communicator& ranks) {
  struct Point {
    double strip;
    double x;
    double y;
    bool operator<(const Point& other) const {
      return std::tie(strip, x, y) < std::tie(other.strip, other.x, other.y);
    }
  };
  if (edges == 0) return {};
  const double radius = std::sqrt(2 * static_cast<double>(edges) / std::numbers::pi) / vertices;
  std::vector<Point> points(vertices);
  for (uint64_t v = 0; v < vertices; ++v) {
    const double y = rng.fraction(2 * v);
    points[v] = {std::floor(y / radius), rng.fraction(2 * v + 1), y};
  }
  std::sort(points.begin(), points.end());
  return draw_all(vertices, ranks, [&](Blocks& blocks, uint64_t v) {
    const Point own = points[v];
    for (const double strip : {own.strip, own.strip + 1}) {
      const auto later = points.begin() + static_cast<std::ptrdiff_t>(v) + 1;
      auto other = std::lower_bound(later, points.end(), Point{strip, own.x - radius, 0});
      for (; other != points.end() && *other < Point{strip, own.x + radius, 0}; ++other) {
        const double across = other->x - own.x;
        const double up = other->y - own.y;
        if (across * across + up * up >= radius * radius) continue;
        append_edge(blocks, static_cast<uint32_t>(v), static_cast<uint32_t>(other - points.begin()),
                    nullptr);
      }
    }
  });
}

}  // namespace

LoadedGraph generate_graph(const RandomGraph& wanted, const ReadOptions& options,
                           const mpi::Communicator& ranks) {
  if (wanted.vertices == 0 || wanted.vertices > max_vertices) {
    throw UsageError(fmt::format("a graph has from 1 to {} vertices", max_vertices));
  }
  const double needed = static_cast<double>(wanted.vertices * host_bytes_per_vertex) +
                        static_cast<double>(wanted.edges) * host_bytes_per_edge / ranks.size();
  detail::require_memory(static_cast<uint64_t>(std::min(needed, 0x1p63)),
                         "that graph needs at least");
  const auto vertices = static_cast<uint32_t>(wanted.vertices);
  const auto draw = wanted.kind == RandomGraph::Kind::rmat        ? draw_rmat
                    : wanted.kind == RandomGraph::Kind::geometric ? draw_geometric
                                                                  : draw_small_world;
  return assemble_graph(
      draw(vertices, wanted.edges, CounterRng(wanted.seed), ranks), {vertices, {}, {}}, false,
      options, {}, ranks,
      {wanted.kind == RandomGraph::Kind::geometric ? Stated::symmetric : Stated::undirected});
}

}  // namespace kernwell::graph
