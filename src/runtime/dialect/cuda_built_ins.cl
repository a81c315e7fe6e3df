// OpenCL C's built-ins for scalars, where CUDA lacks them or gives another value or type. Each has
// the overloads that it has in OpenCL C, so that no argument is narrowed or converted unnoticed.
#ifdef __CUDACC_RTC__

#define KW_NARROW_INTEGER(Type, Unsigned, Product)                                           \
  KW_FUNCTION Type popcount(Type bits) { return __popc((Unsigned)bits); }                    \
  KW_FUNCTION Type clz(Type bits) { return __clz((Unsigned)bits) - (32 - 8 * sizeof bits); } \
  KW_FUNCTION Type mul_hi(Type a, Type b) { return (Product)a * b >> 8 * sizeof a; }         \
  KW_FUNCTION Type min(Type a, Type b) { return b < a ? b : a; }                             \
  KW_FUNCTION Type max(Type a, Type b) { return a < b ? b : a; }
KW_NARROW_INTEGER(char, uchar, int)
KW_NARROW_INTEGER(uchar, uchar, uint)
KW_NARROW_INTEGER(short, ushort, int)
KW_NARROW_INTEGER(ushort, ushort, uint)
#undef KW_NARROW_INTEGER

// CUDA has min and max for these.
#define KW_WIDE_INTEGER(Type, count_ones, count_zeros, high_product) \
  KW_FUNCTION Type popcount(Type bits) { return count_ones(bits); }  \
  KW_FUNCTION Type clz(Type bits) { return count_zeros(bits); }      \
  KW_FUNCTION Type mul_hi(Type a, Type b) { return high_product(a, b); }
KW_WIDE_INTEGER(int, __popc, __clz, __mulhi)
KW_WIDE_INTEGER(uint, __popc, __clz, __umulhi)
KW_WIDE_INTEGER(long, __popcll, __clzll, __mul64hi)
KW_WIDE_INTEGER(ulong, __popcll, __clzll, __umul64hi)
#undef KW_WIDE_INTEGER

// CUDA's abs returns a signed type, and on older GPUs its any and all are warp votes.
#define KW_SIGNED_INTEGER(Type, Unsigned)                                                  \
  KW_FUNCTION Unsigned kw_abs(Type value) { return value < 0 ? -(Unsigned)value : value; } \
  KW_FUNCTION Unsigned kw_abs(Unsigned value) { return value; }                            \
  KW_FUNCTION int kw_any(Type value) { return value < 0; }                                 \
  KW_FUNCTION int kw_all(Type value) { return value < 0; }
KW_SIGNED_INTEGER(char, uchar)
KW_SIGNED_INTEGER(short, ushort)
KW_SIGNED_INTEGER(int, uint)
KW_SIGNED_INTEGER(long, ulong)
#undef KW_SIGNED_INTEGER
#define abs(value) kw_abs(value)
#define any(value) kw_any(value)
#define all(value) kw_all(value)

// OpenCL's remquo gives seven bits of the quotient, where CUDA's promises three. OpenCL's frexp
// gives an exponent of 0 for infinity and NaN.
#define KW_REAL(Type)                                                             \
  KW_FUNCTION Type kw_remquo(Type x, Type y, int* quotient) {                     \
    const Type reduced = fmod(fabs(x), 128 * fabs(y));                            \
    const Type whole = rint(reduced / fabs(y) - remainder(reduced, y) / fabs(y)); \
    const int bits = isnan(whole) ? 0 : (int)whole & 127;                         \
    *quotient = (x < 0) == (y < 0) ? bits : -bits;                                \
    return remainder(x, y);                                                       \
  }                                                                               \
  KW_FUNCTION Type kw_frexp(Type value, int* exponent) {                          \
    const Type fraction = frexp(value, exponent);                                 \
    if (!isfinite(value)) *exponent = 0;                                          \
    return fraction;                                                              \
  }
KW_REAL(float)
KW_REAL(double)
#undef KW_REAL
#define remquo(x, y, quotient) kw_remquo(x, y, quotient)
#define frexp(value, exponent) kw_frexp(value, exponent)

// CUDA's nan takes a string, so nan(0) would compile and pass it a null pointer.
KW_FUNCTION float nan(uint) { return __uint_as_float(0x7FC00000); }
KW_FUNCTION double nan(ulong) { return __longlong_as_double(0x7FF8L << 48); }

template <class To, class From>
KW_FUNCTION To kw_same_bits(From value) {
  static_assert(sizeof(To) == sizeof(From), "as_TYPE needs an argument of the same size");
  const union {
    From from;
    To to;
  } bits = {value};
  return bits.to;
}

#define KW_AS(Type)                        \
  template <class From>                    \
  KW_FUNCTION Type as_##Type(From value) { \
    return kw_same_bits<Type>(value);      \
  }
KW_AS(char)
KW_AS(uchar)
KW_AS(short)
KW_AS(ushort)
KW_AS(int)
KW_AS(uint)
KW_AS(long)
KW_AS(ulong)
KW_AS(float)
KW_AS(double)
#undef KW_AS

#endif
