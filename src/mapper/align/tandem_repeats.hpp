#pragma once

#include "base/instruction_set.hpp"
#include "mapper/index/index.hpp"

namespace kernwell::mapper {

// Whether the bits of `here` that are `within` recur with at most three changes, up to 32 places
// before or behind.
inline bool may_recur(uint before, uint here, uint behind, uint within) {
  return detail::run_with<64>(detail::best_instruction_set(), [=](auto) {
    // Without an early exit, the compiler tries many shifts at once.
    uint fewest = ~0U;
    for (uint shift = 0; shift < 32; ++shift) {
      uint earlier = ((before >> shift | here << 1 << (31 - shift)) ^ here) & within;
      uint later = ((here >> 1 >> shift | behind << (31 - shift)) ^ here) & within;
      for (int i = 0; i < 3; ++i) {
        earlier &= earlier - 1;
        later &= later - 1;
      }
      fewest = min(fewest, min(earlier, later));
    }
    return fewest == 0;
  });
}

// Detects tandem repeats: calls visit(shift) for each shift below narrow_band at which the middle
// 32 bases of a stretch of the reference recur with at most three mismatches.
template <class Visit>
void each_tandem_shift(const Reference& reference, ulong first, uint bases, const Visit& visit) {
  const uint length = min(bases, 32U);
  const ulong middle = first + (bases - length) / 2;
  const Bases before = bases_at(reference.words.data(), middle - 32);
  const Bases here = bases_at(reference.words.data(), middle);
  const Bases behind = bases_at(reference.words.data(), middle + 32);
  if (!may_recur(before.low, here.low, behind.low, low_bits(length))) return;
  const auto recurs = [&](Bases there) {
    uint unlike = low_bits(length) & ~equal_bases(here, there);
    for (int i = 0; i < 3; ++i) unlike &= unlike - 1;
    return unlike == 0;
  };
  for (uint shift = 1; shift < narrow_band; ++shift) {
    if (recurs(bases_across(before, here, 32 - shift))) visit(-std::int64_t{shift});
    if (recurs(bases_across(here, behind, shift))) visit(std::int64_t{shift});
  }
}

}  // namespace kernwell::mapper
