#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "graph/community/cpu/arc_summer.hpp"

namespace kernwell::graph::cpu {

// For each coarse vertex, the fine vertices that have an arc leaving it.
struct Members {
  HostArray<std::uint32_t> starts;
  HostArray<std::uint32_t> vertices;
};

// One thread's workspace: builds coarse rows, and appends them to the level in batches.
template <class Weight>
class RowBuilder {
 public:
  RowBuilder(const Level<Weight>& fine, const Members& members, Level<Weight>& coarse)
      : summer_(fine, members.vertices, coarse), fine_(fine), members_(members), coarse_(coarse) {}

  void build(std::size_t first, std::size_t last) {
    for (std::size_t parent = first, unwritten = first; parent < last;) {
      if (gather_short_rows(parent, last)) {
        look_up(coarse_.parents.data(), keys_.data(), ends_.back());
        for (std::size_t start = 0; const std::size_t end : ends_) {
          hash_map_.clear();
          hash_map_.begin_row(max_short_row);
          hash_map_.add(&keys_[start], fine_.weights != nullptr ? &weights_[start] : nullptr,
                        end - start);
          stage_row(parent++, hash_map_);
          start = end;
        }
      } else {
        stage_row(parent, summer_.sum(members_.starts[parent], members_.starts[parent + 1]));
        ++parent;
      }
      if (staged_ >= batch_arcs || parent == last) append(std::exchange(unwritten, parent), parent);
    }
  }

 private:
  static constexpr std::size_t batch_arcs = 8192;
  static constexpr std::size_t max_short_row = 512;
  static constexpr std::size_t rows_ahead = 8;

  // Copies the fine arcs of some parents from `first` on, so that their targets can be looked up at
  // once. Returns false if the first has too many.
  bool gather_short_rows(std::size_t first, std::size_t last) {
    ends_.clear();
    const auto member = [&](std::size_t i) {
      return members_.vertices[std::min(i, members_.vertices.size() - 1)];
    };
    for (std::size_t parent = first, count = 0; parent < last && count < max_short_row; ++parent) {
      const std::size_t limit = count + max_short_row;
      for (std::size_t i = members_.starts[parent]; i < members_.starts[parent + 1]; ++i) {
        __builtin_prefetch(fine_.bounds + member(i + 2 * rows_ahead) * fine_.stride);
        fine_.prefetch_row(member(i + rows_ahead));
        const Row<Weight> row = fine_.row(members_.vertices[i]);
        if (count + row.length > limit) return !ends_.empty();
        fine_.copy(row, row.targets, keys_.data() + count);
        if (row.weights != nullptr) fine_.copy(row, row.weights, weights_.data() + count);
        count += row.length;
      }
      ends_.push_back(count);
    }
    return true;
  }

  // Leaves out the loop, and arcs of weight zero.
  void stage_row(std::size_t parent, LocalHashMap<Weight>& row) {
    const std::size_t length = row.size();
    if (staged_targets_.size() < staged_ + length) {
      staged_targets_.resize(staged_ + length + batch_arcs);
      staged_weights_.resize(staged_targets_.size());
    }
    std::size_t staged = coarse_.own_bounds[2 * parent] = staged_;
    for (std::size_t i = 0; i < length; ++i) {
      const std::uint32_t target = staged_targets_[staged] = row.keys()[i];
      const Weight weight = staged_weights_[staged] = row.sums()[i];
      staged += static_cast<std::size_t>(target != parent) & static_cast<std::size_t>(weight != 0);
    }
    coarse_.own_bounds[2 * parent + 1] = staged_ = staged;
  }

  void append(std::size_t first, std::size_t last) {
    const auto start = atomic_add_relaxed<std::uint64_t>(coarse_.arcs, staged_);
    std::copy_n(staged_targets_.data(), staged_, coarse_.own_targets.data() + start);
    std::copy_n(staged_weights_.data(), staged_, coarse_.own_weights.data() + start);
    for (std::size_t i = 2 * first; i < 2 * last; ++i) coarse_.own_bounds[i] += start;
    staged_ = 0;
  }

  ArcSummer<Weight> summer_;
  const Level<Weight>& fine_;
  const Members& members_;
  Level<Weight>& coarse_;
  std::array<std::uint32_t, 2 * max_short_row + copy_stride> keys_{};
  std::array<Weight, 2 * max_short_row + copy_stride> weights_{};
  std::vector<std::size_t> ends_;  // Of each gathered parent's arcs.
  LocalHashMap<Weight> hash_map_;
  std::vector<std::uint32_t> staged_targets_;
  std::vector<Weight> staged_weights_;
  std::size_t staged_ = 0;
};

}  // namespace kernwell::graph::cpu
