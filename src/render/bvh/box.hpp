#pragma once

#include "render/records.hpp"

namespace kernwell::render {

// An axis-aligned bounding box. The spare fourth lane lets a corner be one SIMD vector.
struct Box {
  using Corner = float __attribute__((vector_size(16)));

  Corner low = Corner{} + FAR_AWAY;
  Corner high = Corner{} - FAR_AWAY;

  void add(const Box& other) {
    low = low < other.low ? low : other.low;
    high = high > other.high ? high : other.high;
  }
  void add(Corner point) { add(Box{point, point}); }
  void add(Vec3 point) { add(Corner{point.x, point.y, point.z, 0}); }

  [[nodiscard]] bool is_empty() const { return low[0] > high[0]; }
  [[nodiscard]] Corner centre() const { return (low + high) * 0.5F; }

  [[nodiscard]] float half_area() const {
    const Corner size = high - low;
    return size[0] * size[1] + size[1] * size[2] + size[2] * size[0];
  }

  [[nodiscard]] Vec3 corner(uint which) const {
    const auto side = [&](uint axis) { return (which >> axis & 1) != 0 ? high[axis] : low[axis]; };
    return {side(0), side(1), side(2)};
  }
};

}  // namespace kernwell::render
