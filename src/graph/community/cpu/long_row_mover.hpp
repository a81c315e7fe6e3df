#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <tuple>
#include <vector>

#include "graph/community/cpu/decisions.hpp"
#include "graph/community/cpu/hash_map.hpp"
#include "graph/community/cpu/level.hpp"
#include "graph/community/cpu/vector_loops.hpp"

namespace kernwell::graph::cpu {

// Chooses moves for rows of any length but 0. Nearly every read is a cache miss, so vertices go
// through in batches, a stage at a time, and each stage has many reads in flight.
template <class Weight>
class LongRowMover {
 public:
  // For each of `places`, moves[place] becomes the move of vertices[place].
  void choose(Level<Weight>& level, const Sweep& sweep, const std::uint32_t* vertices,
              std::span<const std::uint32_t> places, Decisions<Weight>& decisions, Move* moves) {
    for (std::size_t done = 0; done < places.size();) {
      fetch_labels(level, vertices, places.subspan(done));
      links_.clear();
      for (Visit& visit : batch_) sum_links(level, sweep, visit);
      if (needed_.size() < links_.size()) {
        needed_.resize(2 * links_.size());
        totals_.resize(needed_.size());
      }
      for (Visit& visit : batch_) find_favourites(visit);
      fetch_totals(level, 0, links_.size());
      for (const Visit& visit : batch_) {
        const Move move = moves[places[done++]] =
            decisions.decide(visit.vertex, best_candidate(level, sweep, visit), visit.staying);
        decisions.activate(move, visit.row.length,
                           [row = visit.row, vertex = visit.vertex,
                            labels = labels_.data() + visit.first_label](std::size_t i) {
                             return std::tuple(row.targets[i], labels[i],
                                               static_cast<int>(row.targets[i] != vertex) &
                                                   static_cast<int>(row.weight(i) != 0));
                           });
      }
      decisions.flush();
    }
  }

 private:
  static constexpr std::size_t batch_arcs = 512;
  static constexpr std::size_t rows_ahead = 16;

  struct Visit {
    std::uint32_t vertex;
    std::uint32_t own;
    Row<Weight> row;
    std::size_t first_label;
    float staying = 0;
    std::size_t first_link = 0;  // In links_, where the row takes whole vectors.
    std::size_t links_end = 0;
    Weight heaviest = 0;
    Weight next_heaviest = 0;
  };

  // Starts a batch with the first few of `places`, and gathers their neighbours' labels.
  void fetch_labels(const Level<Weight>& level, const std::uint32_t* vertices,
                    std::span<const std::uint32_t> places) {
    batch_.clear();
    std::size_t arcs = 0;
    for (std::size_t i = 0; i < places.size() && arcs < batch_arcs; ++i) {
      if (i + rows_ahead < places.size()) level.prefetch_row(vertices[places[i + rows_ahead]]);
      const std::uint32_t vertex = vertices[places[i]];
      const Row<Weight> row = level.row(vertex);
      const std::uint32_t own = level.labels[vertex];
      __builtin_prefetch(&level.totals[own]);
      __builtin_prefetch(&level.strengths[vertex]);
      if (labels_.size() < arcs + row.length + copy_stride) {
        labels_.resize(arcs + row.length + batch_arcs);
      }
      level.copy(row, row.targets, labels_.data() + arcs);
      batch_.push_back({vertex, own, row, arcs});
      arcs += row.length;
    }
    if (!level.refinement_bounds.empty()) arcs = drop_leaving_arcs(level, arcs);
    look_up(level.labels.data(), labels_.data(), arcs);
  }

  // For refinement: copies the batch's rows without the arcs that leave the unrefined community.
  std::size_t drop_leaving_arcs(const Level<Weight>& level, std::size_t arcs) {
    look_up(level.refinement_bounds.data(), labels_.data(), arcs);
    kept_targets_.resize(labels_.size());
    kept_weights_.resize(level.weights != nullptr ? labels_.size() : 0);
    std::size_t kept = 0;
    for (Visit& visit : batch_) {
      const Row<Weight> row = visit.row;
      const std::uint32_t own = level.refinement_bounds[visit.vertex];
      const std::uint32_t* refinement_bounds =
          labels_.data() + std::exchange(visit.first_label, kept);
      for (std::size_t i = 0; i < row.length; ++i) {
        kept_targets_[kept] = row.targets[i];
        if (row.weights != nullptr) kept_weights_[kept] = row.weights[i];
        kept += refinement_bounds[i] == own ? 1 : 0;
      }
      visit.row = {kept_targets_.data() + visit.first_label,
                   row.weights != nullptr ? kept_weights_.data() + visit.first_label : nullptr,
                   kept - visit.first_label};
    }
    std::copy_n(kept_targets_.data(), kept, labels_.data());
    return kept;
  }

  // Scores staying, and lists the links to other communities unless all together cannot beat that.
  void sum_links(Level<Weight>& level, const Sweep& sweep, Visit& visit) {
    const Row<Weight> row = visit.row;
    const std::uint32_t* const labels = labels_.data() + visit.first_label;
    Weight all = 0;
    Weight home = 0;
    const auto add = [&, vertex = visit.vertex, own = visit.own](std::size_t i, Weight weight) {
      const Weight counted = only_if(row.targets[i] != vertex, weight);
      all += counted;
      home += only_if(labels[i] == own, counted);
    };
    if (row.weights == nullptr) {
      for (std::size_t i = 0; i < row.length; ++i) add(i, 1);
    } else {
      for (std::size_t i = 0; i < row.length; ++i) add(i, row.weights[i]);
    }
    const Weight strength = level.strengths[visit.vertex];
    visit.staying = score_for(home, strength, level.totals[visit.own] - strength, sweep);
    level.on_border[visit.vertex] = all != home ? 1 : 0;
    if (to_float(all - home) <= visit.staying) return;

    visit.first_link = links_.size();
    links_.begin_row(std::min<std::size_t>(row.length + 1, level.count));
    links_.add(&visit.own, nullptr, 1);  // Comes first, so that it is easy to drop.
    links_.add(labels, row.weights, row.length);
    links_.sums()[visit.first_link] = 0;
    links_.pad_row();
    visit.links_end = links_.size();
  }

  // The favourites are the communities with the heaviest link. One of them usually scores more than
  // any other link, and then no other total is needed.
  void find_favourites(Visit& visit) {
    const Weight* const links = links_.sums();
    const std::size_t first = visit.first_link;
    const std::size_t end = visit.links_end;
    Weight heaviest = 0;
    Weight next = 0;
    for (std::size_t i = first; i < end; ++i) heaviest = std::max(heaviest, links[i]);
    for (std::size_t i = first; i < end; ++i)
      next = std::max(next, only_if(links[i] != heaviest, links[i]));
    // A score is at most its link.
    if (heaviest == 0 || to_float(heaviest) <= visit.staying) heaviest = ~Weight{0};
    visit.heaviest = heaviest;
    visit.next_heaviest = next;
    need_totals(visit, heaviest);
  }

  // Where no total is needed, that of community 0 is in the cache.
  void need_totals(const Visit& visit, Weight least_link) {
    const std::uint32_t* __restrict const communities = links_.keys();
    const Weight* __restrict const links = links_.sums();
    std::uint32_t* __restrict const needed = needed_.data();
    for (std::size_t i = visit.first_link, end = visit.links_end; i < end; ++i)
      needed[i] = only_if(links[i] >= least_link, communities[i]);
  }

  void fetch_totals(const Level<Weight>& level, std::size_t first, std::size_t end) {
    const Weight* __restrict const all = level.totals.data();
    const std::uint32_t* __restrict const needed = needed_.data();
    Weight* __restrict const totals = totals_.data();
    for (std::size_t i = first; i < end; ++i) totals[i] = all[needed[i]];
  }

  ulong best_candidate(const Level<Weight>& level, const Sweep sweep, const Visit& visit) {
    if (visit.first_link == visit.links_end || visit.heaviest == ~Weight{0}) return 0;
    const Weight strength = level.strengths[visit.vertex];
    const auto best_from = [&](Weight least_link) {
      const std::uint32_t* const communities = links_.keys();
      const Weight* const links = links_.sums();
      const Weight* const totals = totals_.data();
      ulong best = 0;
      for (std::size_t i = visit.first_link; i < visit.links_end; ++i) {
        const float score = score_for(links[i], strength, totals[i], sweep);
        best = std::max(
            best, only_if(links[i] >= least_link, candidate_of(score, communities[i], sweep)));
      }
      return best;
    };
    const ulong best = best_from(visit.heaviest);
    const float next = to_float(visit.next_heaviest);
    if (next <= std::max(visit.staying, 0.0F) || best >> 32 > candidate_of(next, 0, sweep) >> 32)
      return best;
    need_totals(visit, 1);
    fetch_totals(level, visit.first_link, visit.links_end);
    return best_from(1);
  }

  std::vector<Visit> batch_;
  std::vector<std::uint32_t> labels_;  // The label of each arc's target in the batch, row by row.
  std::vector<std::uint32_t> kept_targets_;
  std::vector<Weight> kept_weights_;
  LocalHashMap<Weight> links_;
  std::vector<std::uint32_t> needed_;  // For each link, the community whose total to fetch.
  std::vector<Weight> totals_;
};

}  // namespace kernwell::graph::cpu
