#pragma once

#include <array>
#include <span>
#include <tuple>

#include "graph/community/cpu/decisions.hpp"

namespace kernwell::graph::cpu {

// Chooses moves for rows of 1 to `Length` arcs. A batch is stored arc by arc, so that each step is
// a loop over its vertices that vectorises, with no hash table and hardly a branch.
template <class Weight, std::size_t Length>
class ShortRowMover {
 public:
  // For each of `places`, moves[place] becomes the move of vertices[place].
  void choose(Level<Weight>& level, const Sweep& sweep, const std::uint32_t* vertices,
              std::span<const std::uint32_t> places, Decisions<Weight>& decisions, Move* moves) {
    for (std::size_t first = 0; first < places.size(); first += batch) {
      const std::size_t count = std::min(batch, places.size() - first);
      // A last batch is filled up with repeats.
      for (std::size_t j = 0; j < 2 * batch; ++j)
        vertices_[j] = vertices[places[std::min(first + j, places.size() - 1)]];
      fetch(level);
      sum_links(sweep);
      score(level, sweep);
      std::size_t open = 0;
      for (std::size_t j = 0; j < count; ++j) {
        level.on_border[vertices_[j]] = away_[j] != 0 ? 1 : 0;
        moves[places[first + j]] = {};
        open_[open] = static_cast<std::uint32_t>(j);
        open += may_move_[j];
      }
      for (const std::uint32_t j : std::span(open_).first(open)) {
        const Move move = moves[places[first + j]] =
            decisions.decide(vertices_[j], best_[j], staying_[j]);
        decisions.activate(move, Length, [&](std::size_t k) {
          return std::tuple(targets_[k][j], labels_[k][j], weights_[k][j] != 0);
        });
      }
      decisions.flush();
    }
  }

 private:
  static constexpr std::size_t batch = 32;

  template <class T>
  using Column = std::array<T, batch>;
  template <class T>
  using Table = std::array<Column<T>, Length>;

  static Weight mask(bool keeps) { return only_if(keeps, ~Weight{0}); }

  // A place without an arc repeats the row's last target, with a weight of 0.
  void fetch(const Level<Weight>& level) {
    const std::uint32_t* const labels = level.labels.data();
    for (std::size_t j = 0; j < batch; ++j) {
      const Row<Weight> ahead = level.row(vertices_[batch + j]);
      __builtin_prefetch(ahead.targets);
      __builtin_prefetch(ahead.weights);
      const std::uint32_t vertex = vertices_[j];
      const Row<Weight> row = level.row(vertex);
      own_[j] = labels[vertex];
      strengths_[j] = level.strengths[vertex];
      lengths_[j] = static_cast<std::uint32_t>(row.length);
      for (std::size_t k = 0; k < Length; ++k)
        targets_[k][j] = row.targets[std::min(k, row.length - 1)];
      for (std::size_t k = 0; row.weights != nullptr && k < Length; ++k)
        weights_[k][j] = row.weights[std::min(k, row.length - 1)];
    }
    for (std::size_t j = 0; j < batch; ++j) own_totals_[j] = level.totals[own_[j]];
    for (std::uint32_t k = 0; k < Length; ++k) {
      if (level.weights == nullptr) weights_[k].fill(1);
      for (std::size_t j = 0; j < batch; ++j)
        weights_[k][j] &= mask(k < lengths_[j]) & mask(targets_[k][j] != vertices_[j]);
      for (std::size_t j = 0; j < batch; ++j) labels_[k][j] = labels[targets_[k][j]];
      if (level.refinement_bounds.empty()) continue;
      const std::uint32_t* const bounds = level.refinement_bounds.data();
      for (std::size_t j = 0; j < batch; ++j)
        weights_[k][j] &= mask(bounds[targets_[k][j]] == bounds[vertices_[j]]);
    }
  }

  // Leaves a link of 0 where an arc leads to no community that could beat staying.
  void sum_links(const Sweep sweep) {
    for (std::size_t j = 0; j < batch; ++j) {
      Weight all = 0;
      Weight home = 0;
#pragma GCC unroll 8
      for (std::size_t k = 0; k < Length; ++k) {
        all += weights_[k][j];
        home += weights_[k][j] & mask(labels_[k][j] == own_[j]);
      }
      away_[j] = all - home;
      staying_[j] = score_for(home, strengths_[j], own_totals_[j] - strengths_[j], sweep);
    }
    for (std::size_t k = 0; k < Length; ++k) {
      for (std::size_t j = 0; j < batch; ++j) {
        Weight link = 0;
#pragma GCC unroll 8
        for (std::size_t other = 0; other < Length; ++other)
          link += weights_[other][j] & mask(labels_[other][j] == labels_[k][j]);
        links_[k][j] = link & mask(labels_[k][j] != own_[j]) & mask(to_float(link) > staying_[j]);
      }
    }
  }

  void score(const Level<Weight>& level, const Sweep sweep) {
    for (std::size_t k = 0; k < Length; ++k) {
      // Where no total is needed, that of community 0 is in the cache.
      for (std::size_t j = 0; j < batch; ++j)
        totals_[k][j] = level.totals[labels_[k][j] & mask(links_[k][j] != 0)];
    }
    best_.fill(0);
    for (std::size_t k = 0; k < Length; ++k) {
      for (std::size_t j = 0; j < batch; ++j) {
        const float score = score_for(links_[k][j], strengths_[j], totals_[k][j], sweep);
        best_[j] = std::max(best_[j],
                            only_if(links_[k][j] != 0, candidate_of(score, labels_[k][j], sweep)));
      }
    }
    for (std::size_t j = 0; j < batch; ++j) {
      may_move_[j] =
          static_cast<std::uint32_t>(best_[j] >> 32 > candidate_of(staying_[j], 0, sweep) >> 32) |
          static_cast<std::uint32_t>(staying_[j] < 0);
    }
  }

  std::array<std::uint32_t, 2 * batch> vertices_;  // With the next batch, to prefetch its rows.
  Column<std::uint32_t> lengths_, own_, may_move_, open_;
  Column<Weight> strengths_, own_totals_, away_;
  Column<float> staying_;
  Column<ulong> best_;
  Table<std::uint32_t> targets_, labels_;
  Table<Weight> weights_, links_, totals_;
};

}  // namespace kernwell::graph::cpu
