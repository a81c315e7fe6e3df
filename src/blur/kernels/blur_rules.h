// The rules that decide a sample, with sum_rules.h; compiles as C++, CUDA and OpenCL C.
//
// The taps of a block are added in ascending order, each by one fma, to a sum that starts at 0. The
// blocks' sums are added in ascending order too: one long sum would gather too much rounding error.
enum { TAP_BLOCK = 128 };

// One axis with its border mode. A position outside the image maps to the pixel at slope * position
// + before (or after). No radius is so wide that this would have to be applied twice.
struct Axis {
  int length;
  int radius;
  int slope;
  int before;
  int after;
};

// The pixel at a position that may lie in the border, or -1 if the border there is constant.
KW_FUNCTION int pixel_at(int place, struct Axis axis) {
  const int outside = axis.slope * place + (place < 0 ? axis.before : axis.after);
  const int pixel = (uint)place < (uint)axis.length ? place : outside;
  return (uint)pixel < (uint)axis.length ? pixel : -1;
}

// Adding 2^23 leaves the nearest whole number, or on a tie the even one, in the low 16 bits. The
// caller drops the others.
KW_FUNCTION uint nearest_level(float value, float top) {
  return as_uint((value < top ? value : top) + 8388608.0F);
}

// Lifts a value just below a whole number over it before flooring, or flat areas would darken.
KW_FUNCTION float raised_for_floor(float value) { return value * (1 + 0x1p-20F); }

KW_FUNCTION uint floor_level(float value, float top) {
  const float raised = raised_for_floor(value);
  return (uint)(int)(raised < top ? raised : top);
}

// Encodes linear light as an sRGB level by binary search. `linear_table` holds the linear value of
// each level from 0 to `top`, followed by the least value that rounds to each.
KW_FUNCTION uint srgb_level(float light, __global const float* linear_table, uint top) {
  uint level = 0;
  for (uint step = top / 2 + 1; step != 0; step /= 2)
    level += light >= linear_table[top + 1 + level + step] ? step : 0;
  return level;
}

// Gives one NaN and +0 only: a NaN's bits vary by device, and a zero's sign by kernel.
KW_FUNCTION uint canonical_bits(float value) {
  const uint bits = as_uint(value + 0.0F);
  return (bits & 0x7FFFFFFF) > 0x7F800000 ? 0x7FC00000 : bits;
}

KW_FUNCTION float float_from_half(uint bits) {
  const uint magnitude = bits & 0x7FFF;
  const uint normal = (magnitude << 13) + (magnitude >= 0x7C00 ? 0x70000000 : 0x38000000);
  const uint denormal = as_uint((float)(int)magnitude * 0x1p-24F);
  return as_float((bits & 0x8000) << 16 | (magnitude < 0x400 ? denormal : normal));
}

// Rounds to the nearest, and a tie to even. Adding 0.5 does that for a denormal half.
KW_FUNCTION uint half_from_float(float value) {
  const uint bits = canonical_bits(value);
  const uint magnitude = bits & 0x7FFFFFFF;
  const uint normal = (magnitude - 0x38000000 + 0xFFF + (magnitude >> 13 & 1)) >> 13;
  const uint denormal = as_uint(as_float(magnitude) + 0.5F) - 0x3F000000;
  const uint finite = magnitude < 0x38800000 ? denormal : normal;
  const uint not_finite = magnitude > 0x7F800000 ? 0x7E00 : 0x7C00;
  return (bits >> 16 & 0x8000) | (magnitude < 0x47800000 ? finite : not_finite);
}

// How a term's sum joins `before`, which holds the terms so far.
enum { TAKE, TAKE_SQUARE, ADD, ADD_SQUARE, SUBTRACT, SHARPEN };
