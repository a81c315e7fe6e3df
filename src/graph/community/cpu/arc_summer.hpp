#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "base/parallel.hpp"
#include "graph/community/cpu/hash_map.hpp"
#include "graph/community/cpu/level.hpp"
#include "graph/community/cpu/vector_loops.hpp"

namespace kernwell::graph::cpu {

// Sums the arcs of fine vertices by the parent that they lead to.
template <class Weight>
class ArcSummer {
 public:
  ArcSummer(const Level<Weight>& fine, const HostArray<std::uint32_t>& members,
            const Level<Weight>& coarse)
      : fine_(fine), members_(members), coarse_(coarse) {}

  // Sums the arcs of members[first] to members[end - 1].
  LocalHashMap<Weight>& sum(std::size_t first, std::size_t end) {
    const std::size_t arcs = begin(first, end);
    const auto threads = static_cast<std::size_t>(tbb::this_task_arena::max_concurrency());
    const std::size_t pieces = arcs / std::max(min_piece_arcs, fine_.arcs / (4 * threads));
    if (pieces < 2) {
      add_rows(first, end);
    } else {
      add_in_pieces(first, end, pieces);
    }
    return hash_map_;
  }

 private:
  static constexpr std::size_t batch_arcs = 8192;
  static constexpr std::size_t rows_ahead = 8;
  static constexpr std::size_t min_piece_arcs = 32768;

  struct Arcs {
    std::vector<std::uint32_t> keys;
    std::vector<Weight> weights;
  };

  [[nodiscard]] std::size_t member(std::size_t i) const {
    return members_[std::min(i, members_.size() - 1)];
  }

  // Prepares the hash map for these members, and returns the number of their arcs.
  std::size_t begin(std::size_t first, std::size_t end) {
    std::size_t arcs = 0;
    for (std::size_t i = first; i < end; ++i) {
      __builtin_prefetch(fine_.bounds + member(i + 2 * rows_ahead) * fine_.stride);
      arcs += fine_.row(members_[i]).length;
    }
    hash_map_.clear();
    // An arc of weight zero may also lead to NO_PARENT.
    hash_map_.begin_row(std::min<std::size_t>(arcs, coarse_.count + 1));
    return arcs;
  }

  void add_rows(std::size_t first, std::size_t end) {
    std::size_t count = 0;
    for (std::size_t i = first; i < end; ++i) {
      fine_.prefetch_row(member(i + rows_ahead));
      const Row<Weight> row = fine_.row(members_[i]);
      if (batch_.keys.size() < count + row.length + copy_stride) {
        batch_.keys.resize(count + row.length + batch_arcs);
        batch_.weights.resize(batch_.keys.size());
      }
      std::uint32_t* const keys = batch_.keys.data();
      Weight* const weights = batch_.weights.data();
      fine_.copy(row, row.targets, keys + count);
      if (row.weights != nullptr) fine_.copy(row, row.weights, weights + count);
      count += row.length;
      if (count < batch_arcs && i + 1 < end) continue;
      look_up(coarse_.parents.data(), keys, count);
      hash_map_.add(keys, row.weights != nullptr ? weights : nullptr, std::exchange(count, 0));
    }
  }

  // One community can hold much of the graph, and would keep all other threads waiting.
  void add_in_pieces(std::size_t first, std::size_t end, std::size_t count) {
    std::vector<Arcs> pieces(count);
    const auto sum_piece = [&](std::size_t i) {
      ArcSummer helper(fine_, members_, coarse_);
      const auto start = [&](std::size_t piece) { return first + (end - first) * piece / count; };
      helper.begin(start(i), start(i + 1));
      helper.add_rows(start(i), start(i + 1));
      LocalHashMap<Weight>& sums = helper.hash_map_;
      pieces[i] = {{sums.keys(), sums.keys() + sums.size()},
                   {sums.sums(), sums.sums() + sums.size()}};
    };
    // Isolated, or this thread could steal another row's task while it waits, and reuse `this`.
    tbb::this_task_arena::isolate([&] { detail::parallel_each(count, 1, sum_piece); });
    for (const auto& [keys, weights] : pieces)
      hash_map_.add(keys.data(), weights.data(), keys.size());
  }

  const Level<Weight>& fine_;
  const HostArray<std::uint32_t>& members_;
  const Level<Weight>& coarse_;
  LocalHashMap<Weight> hash_map_;
  Arcs batch_;
};

}  // namespace kernwell::graph::cpu
