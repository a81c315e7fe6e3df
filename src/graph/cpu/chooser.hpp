#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "graph/cpu/level.hpp"
#include "graph/cpu/tally.hpp"
#include "graph/cpu/vector_loops.hpp"

namespace kernwell::graph::cpu {

// One thread's workspace for choosing moves. Nearly every read is a cache miss, so vertices go
// through in batches, a stage at a time, and each stage has many reads in flight.
template <class Weight>
class Chooser {
 public:
  void choose(Level<Weight>& level, const Sweep& sweep, std::span<const std::uint32_t> vertices,
              Move* moves) {
    for (std::size_t done = 0; done < vertices.size(); done += batch_.size()) {
      fetch_labels(level, vertices.subspan(done));
      std::size_t candidates = 0;
      for (Visit& visit : batch_)
        visit.candidates_end = candidates = list_candidates(level, sweep, visit, candidates);
      std::size_t first = 0;
      for (const Visit& visit : batch_) {
        *moves++ = decide(level, sweep, visit, first);
        first = visit.candidates_end;
      }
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
    std::size_t candidates_end = 0;
  };

  struct Candidate {
    std::uint32_t community;
    float link;
  };

  // Starts a batch with the first few of `vertices`.
  void fetch_labels(const Level<Weight>& level, std::span<const std::uint32_t> vertices) {
    batch_.clear();
    std::size_t arcs = 0;
    for (std::size_t i = 0; i < vertices.size() && arcs < batch_arcs; ++i) {
      if (i + rows_ahead < vertices.size()) level.prefetch_row(vertices[i + rows_ahead]);
      const std::uint32_t vertex = vertices[i];
      const Row<Weight> row = level.row(vertex);
      const std::uint32_t own = level.labels[vertex];
      __builtin_prefetch(&level.totals[own]);
      __builtin_prefetch(&level.strengths[vertex]);
      if (labels_.size() < arcs + row.length) {
        labels_.resize(arcs + row.length + batch_arcs);
        candidates_.resize(labels_.size() + 1);
      }
      std::copy_n(row.targets, row.length, labels_.data() + arcs);
      batch_.push_back({vertex, own, row, arcs});
      arcs += row.length;
    }
    look_up(level.labels.data(), labels_.data(), arcs);
  }

  // Appends the communities that could beat staying, and returns the list's new length.
  std::size_t list_candidates(Level<Weight>& level, const Sweep& sweep, Visit& visit,
                              std::size_t listed) {
    const Row<Weight>& row = visit.row;
    const std::uint32_t* labels = labels_.data() + visit.first_label;
    const std::uint32_t own = visit.own;
    const auto [home, away] =
        split_weight(row.targets, labels, row.weights, row.length, visit.vertex, own);
    const Weight strength = level.strengths[visit.vertex];
    const float staying = score_of(static_cast<float>(home), static_cast<float>(strength),
                                   static_cast<float>(level.totals[own] - strength), sweep);
    visit.staying = staying;
    level.on_border[visit.vertex] = away != 0 ? 1 : 0;
    // A score is at most its link.
    const float floor = std::max(staying, 0.0F);
    if (static_cast<float>(away) <= floor) return listed;

    tally_.begin(row.length, level.count);
    tally_.add(labels, row.weights, row.length);
    Candidate* next = candidates_.data() + listed;
    tally_.drain([&](std::uint32_t community, Weight link) {
      *next = {community, static_cast<float>(link)};
      next += static_cast<int>(next->link > floor) & static_cast<int>(community != own);
    });
    for (const Candidate* c = candidates_.data() + listed; c != next; ++c) {
      __builtin_prefetch(&level.totals[c->community]);
    }
    return static_cast<std::size_t>(next - candidates_.data());
  }

  Move decide(Level<Weight>& level, const Sweep& sweep, const Visit& visit,
              std::size_t first) const {
    if (first == visit.candidates_end) return {};
    const auto strength = static_cast<float>(level.strengths[visit.vertex]);
    ulong best = 0;
    for (std::size_t i = first; i < visit.candidates_end; ++i) {
      const auto [community, link] = candidates_[i];
      const auto total = static_cast<float>(level.totals[community]);
      best = std::max(best, candidate_of(score_of(link, strength, total, sweep), community, sweep));
    }
    const Move move = move_to(best, visit.staying, sweep);
    if (move.gain == 0) return move;
    const bool waits = gives_way(visit.vertex, move.community, sweep) &&
                       is_alone(level, visit.vertex) && is_alone(level, move.community);
    if (sweep.wakes_all == 0) stir(level, sweep, visit, move.community, waits);
    return waits ? Move{} : move;
  }

  static bool is_alone(const Level<Weight>& level, std::uint32_t vertex) {
    return level.labels[vertex] == vertex && level.totals[vertex] == level.strengths[vertex];
  }

  void stir(Level<Weight>& level, const Sweep& sweep, const Visit& visit, std::uint32_t community,
            bool waits) const {
    const auto stamp = static_cast<std::uint8_t>(stamp_of(visit.vertex, sweep));
    if (waits) return store_shared(level.stirred[visit.vertex], stamp);
    const std::uint32_t* labels = labels_.data() + visit.first_label;
    for (std::size_t i = 0; i < visit.row.length; ++i) {
      const std::uint32_t neighbour = visit.row.targets[i];
      if (neighbour != visit.vertex && visit.row.weight(i) != 0 &&
          stirs(neighbour, labels[i], community, stamp, sweep)) {
        store_shared(level.stirred[neighbour], stamp);
      }
    }
  }

  std::vector<Visit> batch_;
  std::vector<std::uint32_t> labels_;  // Of the batch's arcs' targets, row after row.
  std::vector<Candidate> candidates_;
  Tally<Weight> tally_;
};

}  // namespace kernwell::graph::cpu
