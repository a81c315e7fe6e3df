#pragma once

#include <algorithm>
#include <cstddef>

#include "blur/plan.hpp"

namespace kernwell::blur {

// A range of places along an axis.
struct Range {
  std::size_t first = 0;
  std::size_t count = 0;
};

// Cuts an axis into pieces. Each is filtered within a box that holds it and its halo, as if the box
// were the whole axis, which gives the same bytes. All boxes are equally long, so share one plan.
struct Cut {
  std::size_t length = 0;
  Reach reach;
  std::size_t piece = length;

  [[nodiscard]] std::size_t extent() const {
    // No box can hold both the other end of the axis and the border of this one.
    return reach.wraps && reach.has_edges ? length : std::min(length, piece + 2 * reach.radius);
  }

  // How far the piece that starts at `first` lies into its box.
  [[nodiscard]] std::size_t offset_of(std::size_t first) const {
    if (extent() == length) return first;
    if (reach.wraps) return reach.radius;
    return first - std::min(first - std::min(first, reach.radius), length - extent());
  }

  // Where that box starts. With Border::wrap, a box may go round the end of the axis.
  [[nodiscard]] std::size_t start_of(std::size_t first) const {
    return (first + length - offset_of(first)) % length;
  }
};

}  // namespace kernwell::blur
