#pragma once

#include <array>
#include <cstring>
#include <span>
#include <utility>
#include <vector>

#include "mapper/backend.hpp"

namespace kernwell::mapper {

// Banded Smith-Waterman with inter-task SIMD: each 16-bit lane of `Score` aligns one task.
template <class Score>
class LaneAligner {
 public:
  static constexpr uint lanes = sizeof(Score) / sizeof(short);

  LaneAligner(const Bases* reference, const PackedReads& reads, const Scoring& scoring, uint band)
      : reference_(reference), reads_(reads), scoring_(scoring), band_(band) {
    broadcast(costs_.least, scoring_.is_end_to_end != 0 ? NEG_INF : 0);
    broadcast(costs_.insertion_open, scoring_.insertion_open);
    broadcast(costs_.insertion_extend, scoring_.insertion_extend);
    broadcast(costs_.deletion_open, scoring_.deletion_open);
    broadcast(costs_.deletion_extend, scoring_.deletion_extend);
    broadcast(clip_, scoring.clip);
    broadcast(unknown_, scoring.unknown);
    broadcast(mismatch_, scoring.mismatch);
    broadcast(match_gain_, scoring.match + scoring.mismatch);
    broadcast(conversion_gain_, scoring.conversion + scoring.mismatch);
  }

  // Spare lanes repeat the last task.
  template <bool KeepsMoves>
  void fill(std::span<const Task> tasks) {
    const uint rows = reads_.longest_of(tasks);
    load(tasks, rows);
    if (KeepsMoves) moves_.resize(std::size_t{rows} * band_ / MOVES_PER_WORD * lanes);
    if (scoring_.converts_from != scoring_.converts_to)
      fill_rows<KeepsMoves, true>(rows);
    else
      fill_rows<KeepsMoves, false>(rows);
  }

  [[nodiscard]] AlignmentEnd ending(uint lane) const {
    return {best_[lane] - 2 * scoring_.clip, static_cast<ushort>(best_row_[lane]),
            static_cast<ushort>(best_column_[lane])};
  }

  // The lane's traceback moves, in words that lie `lanes` apart.
  [[nodiscard]] const ushort* moves(uint lane) const { return &moves_[lane]; }

 private:
#include "mapper/kernels/smith_waterman.h"

  // Without this wrapper, a std::vector compiled for the baseline ISA would under-align AVX types.
  struct alignas(sizeof(Score)) Codes {
    Score value;
  };

  struct Above {
    Score best;
    Score insertion;
  };

  static void broadcast(Score& vector, int value) {
    std::array<short, lanes> values{};
    values.fill(static_cast<short>(value));
    std::memcpy(&vector, values.data(), sizeof vector);
  }

  // Turns 32 bases of each lane into 32 vectors. `unknown` is the code of an unknown base.
  static void transpose(const std::array<Bases, lanes>& bases, short unknown, Codes* codes) {
    for (uint shift = 0; shift < 32; shift += 16) {
      Score low{};
      Score high{};
      Score unknowns{};
      for (uint lane = 0; lane < lanes; ++lane) {
        low[lane] = static_cast<short>(bases[lane].low >> shift);
        high[lane] = static_cast<short>(bases[lane].high >> shift);
        unknowns[lane] = static_cast<short>(bases[lane].unknown >> shift);
      }
      for (uint i = 0; i < 16; ++i, low >>= 1, high >>= 1, unknowns >>= 1)
        codes[shift + i].value = (low & 1) | (high & 1) << 1 | (unknowns & 1) * unknown;
    }
  }

  void load(std::span<const Task> tasks, uint rows) {
    std::array<const Bases*, lanes> strands{};
    std::array<ulong, lanes> diagonals{};
    for (uint lane = 0; lane < lanes; ++lane) {
      const Task& task = tasks[min<std::size_t>(lane, tasks.size() - 1)];
      const PackedRead& read = reads_.reads[task.read];
      const uint strand = strand_in(task.first_locus);
      strands[lane] = strand_of(reads_.words.data(), read, strand);
      diagonals[lane] = position_in(task.first_locus);
      last_row_[lane] = static_cast<short>(read.length - 1);
      converts_from_[lane] =
          static_cast<short>(oriented_code(scoring_.converts_from, read, strand));
      converts_to_[lane] = static_cast<short>(oriented_code(scoring_.converts_to, read, strand));
    }
    read_codes_.resize(rows + 32);
    reference_codes_.resize(rows + band_ + 32);
    std::array<Bases, lanes> bases{};
    for (uint base = 0; base < rows; base += 32) {
      for (uint lane = 0; lane < lanes; ++lane)
        bases[lane] = strands[lane][min(base, static_cast<uint>(last_row_[lane])) / 32];
      transpose(bases, 4, &read_codes_[base]);
    }
    for (uint base = 0; base < rows + band_; base += 32) {
      for (uint lane = 0; lane < lanes; ++lane)
        bases[lane] = bases_at(reference_, diagonals[lane] + base);
      transpose(bases, 8, &reference_codes_[base]);
    }
  }

  template <bool KeepsMoves, bool Converts>
  void fill_rows(uint rows) {
    Score neg_inf;
    broadcast(neg_inf, NEG_INF);
    std::array<Above, wide_band + 1> row;
    for (uint column = 0; column <= band_; ++column)
      row[column] = {column < band_ ? clip_ : neg_inf, neg_inf};
    best_ = neg_inf;
    for (uint base = 0; base < rows; ++base)
      fill_row<KeepsMoves, Converts>(base, row.data(), neg_inf);
  }

  template <bool KeepsMoves, bool Converts>
  void fill_row(uint base, Above* row, const Score& neg_inf) {
    const Costs costs = costs_;
    const Score match_gain = match_gain_;
    const Score code = read_codes_[base].value;
    const Score mismatch = code > 3 ? unknown_ : mismatch_;
    const Score conversion_gain = (code == converts_to_) & conversion_gain_;
    const Codes* const codes = &reference_codes_[base];
    const uint band = band_;
    ushort* moves =
        KeepsMoves ? &moves_[std::size_t{base} * band / MOVES_PER_WORD * lanes] : nullptr;

    Cell cell{neg_inf, neg_inf, neg_inf, {}};
    Score best = neg_inf;
    Score best_column{};
    Score columns{};
    for (uint first = 0; first < band; first += MOVES_PER_WORD) {
      Score word{};
#pragma GCC unroll 4
      for (uint i = 0; i < MOVES_PER_WORD; ++i, columns += 1) {
        const uint column = first + i;
        Score paired = row[column].best - mismatch + ((codes[column].value == code) & match_gain);
        if (Converts) paired += (codes[column].value == converts_from_) & conversion_gain;
        const Cell above{row[column + 1].best, row[column + 1].insertion, {}, {}};
        smith_waterman_cell(&cell, &paired, &above, &costs);
        row[column] = {cell.best, cell.insertion};
        const Score leader = (cell.best > best) & columns;
        raise_to(&best_column, &leader);
        raise_to(&best, &cell.best);
        word |= cell.move << i * MOVE_BITS;
      }
      if (KeepsMoves) std::memcpy(std::exchange(moves, moves + lanes), &word, sizeof word);
    }
    note_row(base, best, best_column);
  }

  // Each choice has one plain comparison, since GCC 12 turns any other into scalar code for
  // AVX-512.
  void note_row(uint base, const Score& best_cell, const Score& best_column) {
    Score here;
    Score never;
    broadcast(here, static_cast<int>(base));
    broadcast(never, NEG_INF - 1);
    const Score early = scoring_.is_end_to_end != 0 ? never : best_cell;
    const Score inside = here == last_row_ ? best_cell + clip_ : early;
    const Score best = here > last_row_ ? never : inside;
    best_row_ = best < best_ ? best_row_ : here;
    best_column_ = best < best_ ? best_column_ : best_column;
    raise_to(&best_, &best);
  }

  alignas(sizeof(Score)) Score last_row_{};
  Costs costs_{};
  Score clip_{};
  Score unknown_{};
  Score mismatch_{};
  Score match_gain_{};  // Over a mismatch.
  Score conversion_gain_{};
  Score converts_from_{};
  Score converts_to_{};
  Score best_{};
  Score best_row_{};
  Score best_column_{};
  const Bases* reference_;
  const PackedReads& reads_;
  Scoring scoring_;
  uint band_;
  std::vector<Codes> read_codes_;
  std::vector<Codes> reference_codes_;
  std::vector<ushort> moves_;
};

}  // namespace kernwell::mapper
