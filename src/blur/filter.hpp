#pragma once

#include <kernwell/gaussian_filter.hpp>
#include <vector>

#include "blur/rules.hpp"

namespace kernwell::blur {

// A Gaussian or its derivative along one axis. One that is wider than the axis is folded into it.
struct Filter {
  // Leaves an axis as it is.
  explicit Filter(std::size_t length = 1);
  Filter(const GaussianAxis& gaussian, std::size_t length, const FilterOptions& options);

  // Divides the weights by a power of two, which it returns, so that no sum exceeds its samples.
  double make_headroom();

  // Rounded so that their sum hardly changes, which would brighten or darken a whole array.
  [[nodiscard]] std::vector<float> float_weights() const;

  [[nodiscard]] std::size_t span() const { return 2 * static_cast<std::size_t>(axis.radius) + 1; }

  Axis axis{};
  bool is_identity = true;
  bool is_odd = false;
  // One for each place of the span. An odd filter has one for each half_difference() of two places,
  // from the outermost pair to the centre.
  std::vector<double> weights{1};
};

Axis axis_with(Border border, std::size_t length, int radius = 0);

}  // namespace kernwell::blur
