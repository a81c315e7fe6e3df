// The CPU's inner loop for each operator, which is compiled around each rule; see operator.hpp.
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "graph/operators/rule_language.hpp"

namespace kernwell::graph {

// Receives the vertices of the next frontier from one of the CPU's threads.
class CpuSink {
 public:
  void append(uint vertex) {
    vertices_[count_++] = vertex;
    if (count_ == vertices_.size()) flush();
  }
  void flush() { take({vertices_.data(), std::exchange(count_, 0)}); }

 protected:
  CpuSink() = default;
  ~CpuSink() = default;

 private:
  virtual void take(std::span<const uint> vertices) = 0;

  std::array<uint, 512> vertices_;
  std::size_t count_ = 0;
};

// One thread's share of an operator's work.
struct CpuTask {
  const void* state = nullptr;
  const uint* ring = nullptr;  // If null, the places are the vertices themselves.
  uint mask = 0;
  std::size_t first = 0;
  std::size_t last = 0;
  const Offset* offsets = nullptr;
  const uint* targets = nullptr;
  uint depth = 0;
  Offset first_arc = 0;  // Push takes only this part of each row.
  Offset last_arc = 0;
  const uint* bitmap = nullptr;
  CpuSink* sink = nullptr;

  [[nodiscard]] uint vertex(std::size_t place) const {
    return ring != nullptr ? ring[place & mask] : static_cast<uint>(place);
  }

  // A frontier's rows lie anywhere, so each would begin with a chain of cache misses.
  template <class State>
  void prefetch_rows(std::size_t place, const State& of) const {
    if (ring == nullptr) return;
    if (place + 12 < last) __builtin_prefetch(&offsets[ring[(place + 12) & mask]]);
    if (place + 8 < last) __builtin_prefetch(targets + offsets[ring[(place + 8) & mask]]);
    if constexpr (requires { prefetch(of, 0U); }) {
      if (place + 4 >= last) return;
      const uint ahead = ring[(place + 4) & mask];
      const Offset start = offsets[ahead];
      const Offset length = offsets[ahead + 1] - start;
      // A fixed count, which costs no mispredicted branch. A longer row's misses overlap anyway.
      for (Offset i = 0; length != 0 && i < 4; ++i)
        prefetch(of, targets[start + std::min(i, length - 1)]);
    }
  }
};

namespace operator_of {

template <class Rule>
struct Signature;
template <class Returned, class First, class... Others>
struct Signature<Returned (*)(First, Others...)> {
  using Result = Returned;
  using State = First;
};

template <auto rule>
using ResultOf = typename Signature<decltype(rule)>::Result;
template <auto rule>
constexpr bool returns_tally = std::is_same_v<ResultOf<rule>, Tally>;

// A copy, so that the compiler keeps its pointers in registers.
template <auto rule>
auto state_for(const CpuTask& task) {
  return *static_cast<const typename Signature<decltype(rule)>::State*>(task.state);
}

template <auto rule, class... Arguments>
void call_and_tally(Tally& tally, const Arguments&... arguments) {
  if constexpr (returns_tally<rule>) {
    tally = joined(tally, rule(arguments...));
  } else {
    rule(arguments...);
  }
}

template <auto rule>
[[gnu::flatten]] Tally compute_on_cpu(CpuTask task) {
  const auto state = state_for<rule>(task);
  Tally tally{};
  for (std::size_t i = task.first; i < task.last; ++i)
    call_and_tally<rule>(tally, state, task.vertex(i));
  return tally;
}

template <auto rule>
[[gnu::flatten]] Tally filter_on_cpu(CpuTask task) {
  const auto state = state_for<rule>(task);
  for (std::size_t i = task.first; i < task.last; ++i) {
    if (rule(state, task.vertex(i))) task.sink->append(task.vertex(i));
  }
  return {};
}

template <auto rule>
[[gnu::flatten]] Tally push_on_cpu(CpuTask task) {
  const auto state = state_for<rule>(task);
  for (std::size_t i = task.first; i < task.last; ++i) {
    task.prefetch_rows(i, state);
    const uint vertex = task.vertex(i);
    const Offset start = task.offsets[vertex];
    const Offset end = std::min(task.offsets[vertex + 1], start + task.last_arc);
    for (Offset arc = start + task.first_arc; arc < end; ++arc) {
      const uint neighbour = task.targets[arc];
      if (rule(state, Arc{vertex, neighbour, task.depth, arc})) task.sink->append(neighbour);
    }
  }
  return {};
}

template <auto is_open, auto enter>
[[gnu::flatten]] Tally pull_on_cpu(CpuTask task) {
  const auto state = state_for<is_open>(task);
  for (auto vertex = static_cast<uint>(task.first); vertex < task.last; ++vertex) {
    if (!is_open(state, vertex)) continue;
    __builtin_prefetch(task.targets + task.offsets[std::min<std::size_t>(vertex + 16, task.last)]);
    for (Offset arc = task.offsets[vertex], end = task.offsets[vertex + 1]; arc < end; ++arc) {
      const uint neighbour = task.targets[arc];
      if ((task.bitmap[neighbour / 32] >> neighbour % 32 & 1) == 0) continue;
      enter(state, vertex, task.depth);
      task.sink->append(vertex);
      break;
    }
  }
  return {};
}

template <auto add, auto finish>
[[gnu::flatten]] Tally gather_on_cpu(CpuTask task) {
  const auto state = state_for<add>(task);
  Tally tally{};
  for (std::size_t i = task.first; i < task.last; ++i) {
    task.prefetch_rows(i, state);
    const uint vertex = task.vertex(i);
    ResultOf<add> total{};
    for (Offset arc = task.offsets[vertex], end = task.offsets[vertex + 1]; arc < end; ++arc)
      total = add(state, Arc{vertex, task.targets[arc], task.depth, arc}, total);
    call_and_tally<finish>(tally, state, vertex, total);
  }
  return tally;
}

// A row's sum is a difference of running sums. So the loop over the arcs has no branch at the end
// of each row, and keeps many reads in flight.
template <auto add, auto finish>
[[gnu::flatten]] Tally sum_on_cpu(CpuTask task) {
  using Total = ResultOf<add>;
  constexpr Offset batch = 1024;
  constexpr Offset ahead = 64;
  const auto state = state_for<add>(task);
  Tally tally{};
  std::array<Total, batch + 1> sums;
  Total running = 0;
  Total before_row = 0;
  auto vertex = static_cast<uint>(task.first);
  for (Offset first = task.offsets[vertex]; vertex < task.last; first += batch) {
    const Offset count = std::min(batch, task.offsets[task.last] - first);
    sums[0] = running;
    const auto add_arc = [&](Offset i) {
      sums[i + 1] = running =
          add(state, Arc{NO_VERTEX, task.targets[first + i], 0, first + i}, running);
    };
    Offset i = 0;
    if (first + batch + ahead <= task.offsets[task.last]) {
#pragma GCC unroll 8
      for (; i < batch; ++i) {
        prefetch(state, task.targets[first + i + ahead]);
        add_arc(i);
      }
    }
    for (; i < count; ++i) {
      prefetch(state, task.targets[first + std::min(i + ahead, count - 1)]);
      add_arc(i);
    }
    for (; vertex < task.last && task.offsets[vertex + 1] <= first + count; ++vertex) {
      const Total after_row = sums[task.offsets[vertex + 1] - first];
      const auto total = static_cast<ulong>(after_row) - static_cast<ulong>(before_row);
      call_and_tally<finish>(tally, state, vertex, static_cast<Total>(total));
      before_row = after_row;
    }
  }
  return tally;
}

}  // namespace operator_of
}  // namespace kernwell::graph
