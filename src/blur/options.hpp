#pragma once

#include <kernwell/gaussian_filter.hpp>

namespace kernwell::blur {

constexpr std::size_t longest_axis = std::size_t{1} << 28;

// What a plan depends on, apart from the options.
struct Arrays {
  Shape shape;
  SampleType source;
  SampleType result;
  bool has_padded_rows = false;  // Only an image may: see Placement.

  [[nodiscard]] std::size_t samples(std::size_t first_axis = 0) const;
  bool operator==(const Arrays&) const = default;
};

// Whether the result is a weighted mean of the source, and so has its range and its meaning.
bool is_plain_blur(const FilterOptions& options);

// Both throw UsageError.
void check_options(const FilterOptions& options);
void check_arrays(const FilterOptions& options, const Arrays& arrays);

FilterOptions as_filter_options(const BlurOptions& options);

}  // namespace kernwell::blur
