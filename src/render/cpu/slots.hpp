#pragma once

#include "render/records.hpp"

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

// The CPU tests all the slots of a node at once. kernels/device.cl has the same names for devices.
namespace kernwell::render {

enum { SLOTS_AT_ONCE = SLOTS };
#define PLANE_BIAS 0.0F

// Of no more than a float's alignment, so that passing one is the same under any instruction set.
struct Slots {
  using Floats = float __attribute__((vector_size(32), aligned(4)));
  Floats lanes;
};

inline Slots plane_distances(ulong planes, uint, float stride, float start) {
  using Pairs = ulong __attribute__((vector_size(32)));
  using Words = int __attribute__((vector_size(32)));
  const Pairs repeated = {planes, planes, planes, planes};
  const Words bytes = reinterpret_cast<Words>(repeated) >> Words{0, 0, 8, 8, 16, 16, 24, 24} & 0xFF;
  return {__builtin_convertvector(bytes, Slots::Floats) * stride + start};
}

inline Slots in_all_slots(float value) { return {value - Slots::Floats{}}; }

inline Slots later(const Slots& a, const Slots& b) {
  return {a.lanes > b.lanes ? a.lanes : b.lanes};
}

inline Slots earlier(const Slots& a, const Slots& b) {
  return {a.lanes < b.lanes ? a.lanes : b.lanes};
}

inline uint bits_where_ordered(const Slots& a, const Slots& b) {
#ifdef __x86_64__
  const Slots::Floats gaps = b.lanes - a.lanes;
  const int low = _mm_movemask_ps(__builtin_shufflevector(gaps, gaps, 0, 1, 2, 3));
  const int high = _mm_movemask_ps(__builtin_shufflevector(gaps, gaps, 4, 5, 6, 7));
  return static_cast<uint>(low | high << 4) ^ 0xFF;
#else
  uint bits = 0;
  for (uint slot = 0; slot < SLOTS; ++slot) bits |= a.lanes[slot] <= b.lanes[slot] ? 1U << slot : 0;
  return bits;
#endif
}

}  // namespace kernwell::render
