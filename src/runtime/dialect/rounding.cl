// strict_divide() and strict_sqrt() round correctly under any options, denormals included. If the
// compiler does not promise that, they use integers, since it would optimise fp64 back to fp32.
#ifdef KW_ROUNDS_CORRECTLY

KW_FUNCTION float strict_divide(float dividend, float divisor) { return dividend / divisor; }
KW_FUNCTION float strict_sqrt(float value) { return sqrt(value); }

#else

enum { KW_INFINITY_BITS = 0x7F800000, KW_NAN_BITS = 0x7FC00000 };

// digits * 2^exponent
typedef struct {
  uint digits;
  int exponent;
} KwScaled;

// Unpacks the bits of a positive, finite float into a normalised 24-bit significand.
KW_FUNCTION KwScaled kw_scaled(uint bits) {
  const bool is_normal = bits >> 23 != 0;
  const uint shift = is_normal ? 0 : clz(bits) - 8;
  const KwScaled scaled = {(bits << shift & 0x7FFFFF) | 0x800000,
                           (is_normal ? (int)(bits >> 23) : 1 - (int)shift) - 150};
  return scaled;
}

// Rounds to the nearest float, ties to even. `digits` has 26 to 28 bits, the last a sticky bit.
KW_FUNCTION uint kw_rounded(uint digits, int exponent) {
  const int width = 32 - (int)clz(digits);
  const int biased = exponent + width + 126;
  if (biased >= 255) return KW_INFINITY_BITS;
  const int dropped = min(width - 24 + max(1 - biased, 0), 30);
  const uint just_under_half = (1U << (dropped - 1)) - 1;
  const uint kept = (digits + just_under_half + (digits >> dropped & 1)) >> dropped;
  return ((uint)max(biased - 1, 0) << 23) + kept;
}

// Not a KW_FUNCTION, since it is too long to inline into every caller.
static inline uint kw_quotient(uint above, uint below) {
  if (above > KW_INFINITY_BITS || below > KW_INFINITY_BITS) return KW_NAN_BITS;
  if (above == KW_INFINITY_BITS) return below == KW_INFINITY_BITS ? KW_NAN_BITS : KW_INFINITY_BITS;
  if (below == 0) return above == 0 ? KW_NAN_BITS : KW_INFINITY_BITS;
  if (above == 0 || below == KW_INFINITY_BITS) return 0;
  const KwScaled dividend = kw_scaled(above);
  const KwScaled divisor = kw_scaled(below);
  const ulong wide = (ulong)dividend.digits << 26;
  const ulong quotient = wide / divisor.digits;
  return kw_rounded((uint)quotient | (quotient * divisor.digits != wide),
                    dividend.exponent - divisor.exponent - 26);
}

KW_FUNCTION float strict_divide(float dividend, float divisor) {
  const uint sign_bit = (as_uint(dividend) ^ as_uint(divisor)) & 0x80000000U;
  return as_float(sign_bit |
                  kw_quotient(as_uint(dividend) & 0x7FFFFFFF, as_uint(divisor) & 0x7FFFFFFF));
}

KW_FUNCTION float strict_sqrt(float value) {
  const uint bits = as_uint(value);
  if (bits << 1 == 0 || bits == KW_INFINITY_BITS) return value;
  if (bits > KW_INFINITY_BITS) return as_float((uint)KW_NAN_BITS);
  const KwScaled scaled = kw_scaled(bits);
  const int shift = 28 + (scaled.exponent & 1);
  const ulong square = (ulong)scaled.digits << shift;
  uint root = 0;
  for (uint bit = 1 << 26; bit != 0; bit >>= 1)
    root |= (ulong)(root | bit) * (root | bit) <= square ? bit : 0;
  return as_float(kw_rounded(root | ((ulong)root * root != square), (scaled.exponent - shift) / 2));
}

// A macro can redirect sqrt, but not the `/` operator: see opencl/strict_division.hpp.
#ifdef KW_STRICT
__attribute__((overloadable)) KW_FUNCTION float kw_sqrt(float value) { return strict_sqrt(value); }
#define KW_VECTOR_SQRT(Vector, low, high) \
  __attribute__((overloadable)) KW_FUNCTION Vector kw_sqrt(Vector v) { return (Vector)(low, high); }
KW_VECTOR_SQRT(float2, kw_sqrt(v.x), kw_sqrt(v.y))
KW_VECTOR_SQRT(float3, kw_sqrt(v.xy), kw_sqrt(v.z))
KW_VECTOR_SQRT(float4, kw_sqrt(v.lo), kw_sqrt(v.hi))
KW_VECTOR_SQRT(float8, kw_sqrt(v.lo), kw_sqrt(v.hi))
KW_VECTOR_SQRT(float16, kw_sqrt(v.lo), kw_sqrt(v.hi))
#undef KW_VECTOR_SQRT
#ifdef KW_FP64
#define KW_DOUBLE_SQRT(Type) \
  __attribute__((overloadable)) KW_FUNCTION Type kw_sqrt(Type value) { return sqrt(value); }
KW_DOUBLE_SQRT(double)
KW_DOUBLE_SQRT(double2)
KW_DOUBLE_SQRT(double3)
KW_DOUBLE_SQRT(double4)
KW_DOUBLE_SQRT(double8)
KW_DOUBLE_SQRT(double16)
#undef KW_DOUBLE_SQRT
#endif
#undef sqrt
#define sqrt(value) kw_sqrt(value)
#endif

#endif
