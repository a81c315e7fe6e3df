#pragma once

#include <bit>

#include "graph/operators/device_graph.hpp"

namespace kernwell::graph {

// A set of vertices whose rows are to be expanded. It is a list, in no fixed order, in a ring
// buffer where each frontier follows the last; while a traversal pulls, it is a bitmap too.
struct Frontier {
  enum class Visits {
    once,        // No vertex is in two frontiers, so the ring keeps them all.
    repeatedly,  // No vertex is twice in one.
  };

  Frontier(DeviceGraph& graph, DeviceRows& expanded, Visits visits)
      : rows(&expanded),
        ring(graph.allocate<uint>(
            std::bit_ceil(std::size_t{graph.vertices()} * (visits == Visits::once ? 1 : 2)))) {}

  [[nodiscard]] bool empty() const { return now.count == 0; }
  [[nodiscard]] uint mask() const { return static_cast<uint>(ring.size() - 1); }
  // Takes the count, arcs and longest row of the frontier that was appended after this one.
  void move_on(Slice next) {
    next.first = now.first + now.count;
    next.depth = now.depth + 1;
    now = next;
    has_bitmap = false;
  }

  DeviceRows* rows;
  DeviceRows* reverse_rows = nullptr;  // If set, Slice::longest covers these too.
  Array<uint> ring;
  Slice now{};
  std::array<Array<uint>, 2> bitmaps{};  // This frontier's, and the next one's.
  bool has_bitmap = false;
};

}  // namespace kernwell::graph
