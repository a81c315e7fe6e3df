#pragma once

#include <cstdint>
#include <vector>

#include "graph/community/cpu/level.hpp"

namespace kernwell::graph::cpu {

// The value or 0, without a branch.
template <class T>
T only_if(bool holds, T value) {
  return value & -static_cast<T>(holds);
}

// Wide sums are under 2^62, and a signed conversion is much quicker.
inline float to_float(std::uint64_t sum) {
  return static_cast<float>(static_cast<std::int64_t>(sum));
}
inline float to_float(std::uint32_t sum) { return static_cast<float>(sum); }

template <class Weight>
float score_for(Weight link, Weight strength, Weight total, const Sweep& sweep) {
  if (sizeof(Weight) == sizeof(ulong) && sweep.is_directed != 0)
    return directed_score_of(to_float(link), strength, total, sweep);
  return score_of(to_float(link), to_float(strength), to_float(total), sweep);
}

// One thread's last steps in choosing moves, as in decide() of kernels/local_moving.cl. It collects
// the vertices that a batch of moves activates, so that their cache misses overlap.
template <class Weight>
class Decisions {
 public:
  Decisions(Level<Weight>& level, const Sweep& sweep, std::vector<std::uint32_t>& scratch)
      : level_(level), sweep_(sweep), activated_(scratch) {}

  [[nodiscard]] bool is_singleton(std::uint32_t vertex) const {
    return level_.labels[vertex] == vertex && level_.totals[vertex] == level_.strengths[vertex];
  }

  // `best` is the best key of candidate_of(). If the vertex moves, call activate() next.
  Move decide(std::uint32_t vertex, ulong best, float staying) {
    if (sweep_.moves_only_singletons != 0 && !is_singleton(vertex)) return {};
    if (staying < 0 && level_.totals[vertex] == 0) best = or_singleton(best, vertex, sweep_);
    const Move move = move_to(best, staying, sweep_);
    if (move.gain == 0) return move;
    sub_round_ = static_cast<std::uint8_t>(sub_round_of(vertex, sweep_));
    if (!avoids_swap(vertex, move.community, sweep_) || !is_singleton(vertex) ||
        !is_singleton(move.community))
      return move;
    if (sweep_.activates_all == 0) atomic_store_relaxed(level_.active[vertex], sub_round_);
    return {};
  }

  // arc(i) gives a mover's i-th neighbour, that one's label, and whether the arc counts.
  template <class Arc>
  void activate(Move move, std::size_t arcs, const Arc& arc) {
    if (move.gain == 0 || sweep_.activates_all != 0) return;
    if (activated_.size() < count_ + arcs) activated_.resize(2 * (count_ + arcs));
    std::uint32_t* const activated = activated_.data();
    const Sweep sweep = sweep_;
    std::size_t count = count_;
    for (std::size_t i = 0; i < arcs; ++i) {
      const auto [neighbour, label, counts] = arc(i);
      activated[count] = neighbour;
      count +=
          static_cast<std::size_t>(counts) &
          static_cast<std::size_t>(activates(neighbour, label, move.community, sub_round_, sweep));
    }
    count_ = count;
  }

  void flush() {
    std::uint32_t* const activated = activated_.data();
    std::uint8_t* const active = level_.active.data();
    const std::uint8_t sub_round = sub_round_;
    const std::size_t count = std::exchange(count_, 0);
    for (std::size_t i = 0; i < count; ++i) __builtin_prefetch(&active[activated[i]]);
    // Reading before writing avoids invalidating a hub's cache line in every other core.
    std::size_t stale = 0;
    for (std::size_t i = 0; i < count; ++i) {
      const std::uint32_t vertex = activated[stale] = activated[i];
      stale += atomic_load_relaxed(active[vertex]) != sub_round ? 1 : 0;
    }
    for (std::size_t i = 0; i < stale; ++i) atomic_store_relaxed(active[activated[i]], sub_round);
  }

 private:
  Level<Weight>& level_;
  Sweep sweep_;
  std::vector<std::uint32_t>& activated_;
  std::size_t count_ = 0;
  std::uint8_t sub_round_ = 0;  // The same for all vertices of a round.
};

}  // namespace kernwell::graph::cpu
