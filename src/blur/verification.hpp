#pragma once

#include <cstdint>

#include "blur/schedule.hpp"

namespace kernwell::blur {

// How a result differs from the CPU's, and from sums in doubles. It adds up over several slabs.
struct Verification {
  std::uint64_t pixels = 0;
  std::uint64_t differing = 0;  // Pixels with a sample that is not the rounded fp64 result.
  std::uint64_t on_ties = 0;    // Of those, the ones that a float cannot tell from a tie.
  double worst_error = 0;
  double largest = 0;  // Of the finite fp64 results.
  bool matches_cpu = true;
  SampleType type = SampleType::uint8;

  // For integers, in levels; for floats, as a fraction of the largest value.
  [[nodiscard]] double worst() const;
  [[nodiscard]] bool within_tolerance() const;
};

// The arrays are packed, and their last axis has the channels. Runs on the caller's threads.
void verify(const FilterOptions& options, const Arrays& arrays, Range rows, const void* source,
            const void* result, Verification& found);

}  // namespace kernwell::blur
