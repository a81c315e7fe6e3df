#pragma once

#include "base/instruction_set.hpp"
#include "graph/community/cpu/long_row_mover.hpp"
#include "graph/community/cpu/short_row_mover.hpp"

namespace kernwell::graph::cpu {

// One thread's workspace for choosing moves. It sorts the vertices by the length of their rows.
template <class Weight>
class LocalMover {
 public:
  void choose(Level<Weight>& level, const Sweep& sweep, std::span<const std::uint32_t> vertices,
              Move* moves) {
    Decisions<Weight> decisions(level, sweep, activated_);
    for (std::size_t first = 0; first < vertices.size(); first += piece) {
      const auto own = vertices.subspan(first, std::min(piece, vertices.size() - first));
      std::array<std::size_t, kinds> counts{};
      for (std::uint32_t place = 0; place < own.size(); ++place) {
        const std::size_t length = level.row(own[place]).length;
        std::size_t kind = (length > 0 ? 1U : 0U) + (length > 4 ? 1U : 0U) + (length > 8 ? 1U : 0U);
        if (sweep.moves_only_singletons != 0 && !decisions.is_singleton(own[place])) kind = 0;
        places_[kind][counts[kind]++] = place;
      }
      const auto places = [&](std::size_t kind) {
        return std::span(places_[kind]).first(counts[kind]);
      };
      for (const std::uint32_t place : places(0)) moves[first + place] = {};
      detail::run_with<64>(detail::best_instruction_set(), [&](auto) {
        shortest_.choose(level, sweep, own.data(), places(1), decisions, moves + first);
        short_.choose(level, sweep, own.data(), places(2), decisions, moves + first);
        long_.choose(level, sweep, own.data(), places(3), decisions, moves + first);
      });
    }
  }

 private:
  static constexpr std::size_t piece = 1024;
  static constexpr std::size_t kinds = 4;  // Those that stay, and then a kind for each mover.

  std::array<std::array<std::uint32_t, piece>, kinds> places_{};
  std::vector<std::uint32_t> activated_;
  ShortRowMover<Weight, 4> shortest_{};
  ShortRowMover<Weight, 8> short_{};
  LongRowMover<Weight> long_;
};

}  // namespace kernwell::graph::cpu
