#pragma once

#include <boost/container/small_vector.hpp>
#include <optional>

#include "mapper/rules.hpp"

namespace kernwell::mapper {

// A placement: a locus at which a read has been scored, before traceback.
struct CandidateAlignment {
  ulong first_locus = 0;  // The first diagonal of its band.
  uint band = narrow_band;
  AlignmentEnd ending{};
  uint votes = 0;  // 0 if only mate rescue found it.
  bool has_anchored_rescue = false;

  [[nodiscard]] int score() const { return ending.score; }
  // Where the read would start if it had no gaps.
  [[nodiscard]] ulong locus() const { return first_locus + ending.column; }
  [[nodiscard]] ulong diagonal() const { return position_in(locus()); }
};

// Most reads have one or two, which then need no allocation.
using Placements = boost::container::small_vector<CandidateAlignment, 2>;

// What the search has found so far for one read.
struct ReadState {
  PackedRead read{};
  SeedStats seed_stats{};
  uint unscored_votes = 0;  // Of the best candidate that was not aligned.
  Placements placements;    // The best first.
  // For a short read: every locus with up to this many mismatches was searched for.
  std::optional<uint> searched_mismatches{};
  bool is_search_complete = false;
};

// A single read, or two mates that are adjacent in the batch.
struct Fragment {
  uint first = 0;
  bool is_pair = false;

  [[nodiscard]] uint end() const { return first + (is_pair ? 2 : 1); }
};

}  // namespace kernwell::mapper
