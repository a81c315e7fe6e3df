#pragma once

#include <oneapi/tbb/blocked_range.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <numeric>
#include <optional>
#include <vector>

#include "base/host.hpp"

namespace kernwell::detail {

// Runs `job`, and the parallel loops inside it, on as many threads as resolve_threads() gives.
template <class Job>
auto with_threads(unsigned requested, const Job& job) {
  const unsigned threads = resolve_threads(requested);
  // Without this, oneTBB caps the count at one thread per core and prints a warning.
  std::optional<tbb::global_control> allowance;
  if (static_cast<int>(threads) > tbb::info::default_concurrency()) {
    allowance.emplace(tbb::global_control::max_allowed_parallelism, threads);
  }
  return tbb::task_arena(static_cast<int>(threads)).execute(job);
}

// The grain size for loops that do little work per element.
constexpr std::size_t light_grain = 16384;

// Calls body(first, last) on pieces of [0, count). A small count wakes no other thread.
template <class Body>
void parallel_ranges(std::size_t count, std::size_t grain, const Body& body) {
  if (count <= grain) return body(std::size_t{0}, count);
  tbb::parallel_for(tbb::blocked_range<std::size_t>(0, count, grain),
                    [&](const auto& range) { body(range.begin(), range.end()); });
}

template <class Body>
void parallel_each(std::size_t count, std::size_t grain, const Body& body) {
  parallel_ranges(count, grain, [&](std::size_t first, std::size_t last) {
    for (std::size_t i = first; i < last; ++i) body(i);
  });
}

// Whether holds(first, last) is true for every chunk of [0, count), tested in parallel.
template <class Holds>
bool holds_throughout(std::size_t count, const Holds& holds) {
  std::atomic<bool> all = true;
  parallel_ranges(count, light_grain, [&](std::size_t first, std::size_t last) {
    if (all && !holds(first, last)) all = false;
  });
  return all;
}

// A parallel exclusive prefix sum of value(i), in two passes so that total() can size the output.
template <class Value>
class PrefixSum {
 public:
  PrefixSum(std::size_t count, Value value)
      : count_(count), value_(value), tile_starts_(tiles() + 1) {
    parallel_each(tiles(), 1, [&](std::size_t tile) {
      std::size_t sum = 0;
      for (std::size_t i = tile * light_grain; i < tile_end(tile); ++i) sum += value_(i);
      tile_starts_[tile + 1] = sum;
    });
    std::partial_sum(tile_starts_.begin(), tile_starts_.end(), tile_starts_.begin());
  }

  [[nodiscard]] std::size_t total() const { return tile_starts_.back(); }

  // Calls visit(i, the sum of the values before i), which may overwrite what value(i) reads.
  template <class Visit>
  void each(const Visit& visit) const {
    parallel_each(tiles(), 1, [&](std::size_t tile) {
      std::size_t sum = tile_starts_[tile];
      for (std::size_t i = tile * light_grain; i < tile_end(tile); ++i) {
        const std::size_t own = value_(i);
        visit(i, sum);
        sum += own;
      }
    });
  }

 private:
  [[nodiscard]] std::size_t tiles() const { return (count_ + light_grain - 1) / light_grain; }
  [[nodiscard]] std::size_t tile_end(std::size_t tile) const {
    return std::min(count_, (tile + 1) * light_grain);
  }

  std::size_t count_;
  Value value_;
  std::vector<std::size_t> tile_starts_;
};

}  // namespace kernwell::detail
