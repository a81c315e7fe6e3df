#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstring>

#include "base/host_array.hpp"
#include "graph/community/backend.hpp"
#include "graph/fixed_point.hpp"

namespace kernwell::graph::cpu {

using detail::HostArray;

// For elements that several threads write within one parallel loop.
template <class T>
T atomic_add_relaxed(T& sum, T value) {
  return std::atomic_ref(sum).fetch_add(value, std::memory_order_relaxed);
}

template <class T>
void atomic_store_relaxed(T& place, T value) {
  std::atomic_ref(place).store(value, std::memory_order_relaxed);
}

template <class T>
T atomic_load_relaxed(T& place) {
  return std::atomic_ref(place).load(std::memory_order_relaxed);
}

template <class T>
void atomic_max(T& most, T value) {
  T seen = atomic_load_relaxed(most);
  while (seen < value && !std::atomic_ref(most).compare_exchange_weak(seen, value)) {
  }
}

template <class Weight>
struct Row {
  const std::uint32_t* targets;
  const Weight* weights;  // Null for weights of 1.
  std::size_t length;

  [[nodiscard]] Weight weight(std::size_t i) const { return weights != nullptr ? weights[i] : 1; }
};

template <class T>
void prefetch(const T* values, std::size_t count) {
  constexpr std::size_t line = 64 / sizeof(T);
  // Four lines at a time, so that most rows take one turn.
  std::size_t first = 0;
  do {
    for (std::size_t i = 0; i < 4; ++i)
      __builtin_prefetch(values + std::min(first + i * line, count));
  } while ((first += 4 * line) < count);
}

constexpr std::size_t copy_stride = 16;

template <class Weight>
struct Level {
  std::uint32_t count = 0;
  std::uint64_t arcs = 0;

  // Row v starts at bounds[v * stride] and ends at the entry after that. So the caller's offsets
  // serve with a stride of 1, and coarse rows, which lie in any order, with a stride of 2.
  const std::uint64_t* bounds = nullptr;
  std::size_t stride = 1;
  const std::uint32_t* targets = nullptr;
  const Weight* weights = nullptr;

  HostArray<Weight> strengths;
  HostArray<std::uint32_t> labels;
  HostArray<Weight> totals;
  HostArray<std::uint8_t> active;
  HostArray<std::uint8_t> on_border;
  HostArray<std::uint32_t> refinement_bounds;  // Empty unless the level is being refined.

  // Only on coarse levels.
  HostArray<std::uint64_t> own_bounds;
  HostArray<std::uint32_t> own_targets;
  HostArray<Weight> own_weights;
  HostArray<std::uint32_t> origins;  // For each vertex, the finer community that it stands for.
  HostArray<std::uint32_t> parents;  // For each vertex of the finer level, its parent here.

  [[nodiscard]] Row<Weight> row(std::size_t vertex) const {
    const std::uint64_t start = bounds[vertex * stride];
    return {targets + start, weights != nullptr ? weights + start : nullptr,
            bounds[vertex * stride + 1] - start};
  }

  // Copies a row's targets or weights in whole strides where it can, which saves most branches on
  // its length. `to` needs room for a stride more.
  template <class T>
  void copy(const Row<Weight>& of, const T* from, T* to) const {
    if (static_cast<std::uint64_t>(of.targets - targets) + of.length + copy_stride > arcs) {
      std::copy_n(from, of.length, to);
      return;
    }
    std::size_t done = 0;
    do {
      std::memcpy(to + done, from + done, copy_stride * sizeof(T));
    } while ((done += copy_stride) < of.length);
  }

  void prefetch_row(std::size_t vertex) const {
    const Row<Weight> ahead = row(vertex);
    // The processor finds the rest of a longer row by itself.
    const std::size_t length = std::min<std::size_t>(ahead.length, 256);
    prefetch(ahead.targets, length);
    if (weights != nullptr) prefetch(ahead.weights, length);
  }

  // About how many rows are worth a task.
  [[nodiscard]] std::size_t grain() const { return 1 + std::size_t{4096} * count / (arcs + count); }
};

// A level that borrows the graph's rows, and has no per-vertex arrays yet.
template <class Weight>
Level<Weight> level_of(const FixedGraph<Weight>& graph) {
  Level<Weight> level;
  level.count = graph.vertex_count();
  level.arcs = graph.targets.size();
  level.bounds = graph.offsets.data();
  level.targets = graph.targets.data();
  level.weights = graph.weights.data();
  return level;
}

}  // namespace kernwell::graph::cpu
