// For users' kernels on CUDA: OpenCL C's built-ins for vectors, and its conversions.

// The type of the first vector among some arguments. It has no Type if there is none.
template <class... Arguments>
struct KwFirstVector {};
template <class First, class... Rest>
struct KwFirstVector<First, Rest...> : KwFirstVector<Rest...> {};
template <class T, int N, class... Rest>
struct KwFirstVector<KwVector<T, N>, Rest...> {
  typedef T Type;
  static constexpr int width = N;
};
template <class T, int... places, class... Rest>
struct KwFirstVector<KwSwizzle<T, places...>, Rest...>
    : KwFirstVector<KwVector<T, sizeof...(places)>> {};

// An element of a vector argument, or a scalar argument as the vector's type.
template <class Scalar, class Argument>
KW_FUNCTION auto kw_operand(const Argument& argument, int i) {
  if constexpr (kw_width((Argument*)0) == 1) {
    return (Scalar)argument;
  } else {
    return argument.at(i);
  }
}

#define KW_LIFTED(name, Result, of_result)                                            \
  template <class... Arguments, class T = typename KwFirstVector<Arguments...>::Type> \
  KW_FUNCTION auto name(Arguments... arguments) {                                     \
    constexpr int N = KwFirstVector<Arguments...>::width;                             \
    KwVector<Result, N> results;                                                      \
    KW_EACH(i) results.at(i) = of_result name(kw_operand<T>(arguments, i)...);        \
    return results;                                                                   \
  }
#define KW_MAP(name) KW_LIFTED(name, decltype(name(kw_operand<T>(arguments, 0)...)), )
#define KW_FAST(name) KW_MAP(native_##name) KW_MAP(half_##name)
// For a vector, a test that holds gives -1.
#define KW_TEST(name) KW_LIFTED(name, typename KwMask<sizeof(T)>::Type, -!!)
// clang-format off
KW_MAP(acos) KW_MAP(acosh) KW_MAP(acospi) KW_MAP(asin) KW_MAP(asinh) KW_MAP(asinpi) KW_MAP(atan)
KW_MAP(atanh) KW_MAP(atanpi) KW_MAP(cbrt) KW_MAP(ceil) KW_MAP(cos) KW_MAP(cosh) KW_MAP(cospi)
KW_MAP(erf) KW_MAP(erfc) KW_MAP(exp) KW_MAP(exp2) KW_MAP(exp10) KW_MAP(expm1) KW_MAP(fabs)
KW_MAP(floor) KW_MAP(lgamma) KW_MAP(log) KW_MAP(log10) KW_MAP(log1p) KW_MAP(log2) KW_MAP(logb)
KW_MAP(ilogb) KW_MAP(rint) KW_MAP(round) KW_MAP(rsqrt) KW_MAP(sin) KW_MAP(sinh) KW_MAP(sinpi)
KW_MAP(sqrt) KW_MAP(tan) KW_MAP(tanh) KW_MAP(tgamma) KW_MAP(trunc) KW_MAP(atan2) KW_MAP(atan2pi)
KW_MAP(copysign) KW_MAP(fdim) KW_MAP(fmax) KW_MAP(fmin) KW_MAP(fmod) KW_MAP(hypot) KW_MAP(maxmag)
KW_MAP(minmag) KW_MAP(nextafter) KW_MAP(pow) KW_MAP(powr) KW_MAP(pown) KW_MAP(ldexp)
KW_MAP(remainder) KW_MAP(fma) KW_MAP(mad) KW_MAP(degrees) KW_MAP(radians) KW_MAP(mix) KW_MAP(step)
KW_MAP(smoothstep) KW_MAP(sign) KW_MAP(clamp) KW_MAP(min) KW_MAP(max) KW_MAP(kw_abs)
KW_MAP(abs_diff) KW_MAP(add_sat) KW_MAP(sub_sat) KW_MAP(hadd) KW_MAP(rhadd) KW_MAP(clz)
KW_MAP(popcount) KW_MAP(mul_hi) KW_MAP(mad_hi) KW_MAP(mul24) KW_MAP(mad24) KW_MAP(rotate)
KW_MAP(upsample) KW_MAP(bitselect)
KW_FAST(cos) KW_FAST(sin) KW_FAST(tan) KW_FAST(exp) KW_FAST(exp2) KW_FAST(exp10) KW_FAST(log)
KW_FAST(log2) KW_FAST(log10) KW_FAST(sqrt) KW_FAST(rsqrt) KW_FAST(recip) KW_FAST(divide)
KW_FAST(powr)
KW_TEST(isfinite) KW_TEST(isinf) KW_TEST(isnan) KW_TEST(isnormal) KW_TEST(signbit) KW_TEST(isequal)
KW_TEST(isnotequal) KW_TEST(isgreater) KW_TEST(isgreaterequal) KW_TEST(isless) KW_TEST(islessequal)
KW_TEST(islessgreater) KW_TEST(isordered) KW_TEST(isunordered)
// clang-format on
#undef KW_TEST
#undef KW_FAST
#undef KW_MAP
#undef KW_LIFTED

// These give a second result through a pointer.
#define KW_TWO_RESULTS(name, Second)                                               \
  template <class T, int N>                                                        \
  KW_FUNCTION KwVector<T, N> name(KwVector<T, N> x, KwVector<Second, N>* second) { \
    KW_EACH(i) x.at(i) = name(x.at(i), &second->at(i));                            \
    return x;                                                                      \
  }
                                                                KW_TWO_RESULTS(fract, T)
                                                                    KW_TWO_RESULTS(modf, T)
                                                                        KW_TWO_RESULTS(sincos, T)
                                                                            KW_TWO_RESULTS(kw_frexp,
                                                                                           int)
#undef KW_TWO_RESULTS

    // For a vector, only the top bit of a condition counts.
    template <class T, class Condition, int N>
    KW_FUNCTION KwVector<T, N> select(KwVector<T, N> a, KwVector<T, N> b,
                                      KwVector<Condition, N> condition) {
  static_assert(sizeof(T) == sizeof(Condition), "select needs a condition of the same size");
  KW_EACH(i) a.at(i) = (typename KwMask<sizeof(T)>::Type)condition.at(i) < 0 ? b.at(i) : a.at(i);
  return a;
}

template <class T, int N>
KW_FUNCTION int kw_any(KwVector<T, N> values) {
  int found = 0;
  KW_EACH(i) found |= kw_any(values.at(i));
  return found;
}

template <class T, int N>
KW_FUNCTION int kw_all(KwVector<T, N> values) {
  return !kw_any(~values);
}

template <class T, int N>
KW_FUNCTION T dot(KwVector<T, N> a, KwVector<T, N> b) {
  T sum = -(T)0;
  KW_EACH(i) sum += a.at(i) * b.at(i);
  return sum;
}

template <class T, int N>
KW_FUNCTION KwVector<T, N> cross(KwVector<T, N> a, KwVector<T, N> b) {
  KwVector<T, N> product = 0;
  product.x = a.y * b.z - a.z * b.y;
  product.y = a.z * b.x - a.x * b.z;
  product.z = a.x * b.y - a.y * b.x;
  return product;
}

// CUDA's norms do not overflow on the way, as OpenCL asks.
template <class T, int N>
KW_FUNCTION T length(KwVector<T, N> v) {
  static_assert(N <= 4, "length takes up to four elements");
  if constexpr (N == 2) {
    return hypot(v.x, v.y);
  } else if constexpr (sizeof(T) == 4) {
    return N == 3 ? norm3df(v.x, v.y, v.z) : norm4df(v.x, v.y, v.z, v.at(3));
  } else {
    return N == 3 ? norm3d(v.x, v.y, v.z) : norm4d(v.x, v.y, v.z, v.at(3));
  }
}

template <class T, int N>
KW_FUNCTION KwVector<T, N> normalize(KwVector<T, N> v) {
  if (kw_any(isinf(v))) KW_EACH(i) v.at(i) = isinf(v.at(i)) ? copysign((T)1, v.at(i)) : 0 * v.at(i);
  if (isinf(length(v))) v *= (T)0.25;
  const T size = length(v);
  return size == 0 ? v : v / size;
}

template <class T, int N>
KW_FUNCTION T distance(KwVector<T, N> a, KwVector<T, N> b) {
  return length(a - b);
}
template <int N>
KW_FUNCTION float fast_length(KwVector<float, N> v) {
  return sqrtf(dot(v, v));
}
template <int N>
KW_FUNCTION float fast_distance(KwVector<float, N> a, KwVector<float, N> b) {
  return fast_length(a - b);
}
template <int N>
KW_FUNCTION KwVector<float, N> fast_normalize(KwVector<float, N> v) {
  return dot(v, v) == 0 ? v : v * rsqrtf(dot(v, v));
}

#define KW_LOAD_AND_STORE(width)                                                   \
  template <class T, int N = width>                                                \
  KW_FUNCTION KwVector<T, N> vload##width(size_t index, const T* from) {           \
    KwVector<T, N> values;                                                         \
    KW_EACH(i) values.at(i) = from[N * index + i];                                 \
    return values;                                                                 \
  }                                                                                \
  template <class T, int N = width>                                                \
  KW_FUNCTION void vstore##width(KwVector<T, width> values, size_t index, T* to) { \
    KW_EACH(i) to[N * index + i] = values.at(i);                                   \
  }
KW_LOAD_AND_STORE(2)
KW_LOAD_AND_STORE(3)
KW_LOAD_AND_STORE(4)
KW_LOAD_AND_STORE(8)
KW_LOAD_AND_STORE(16)
#undef KW_LOAD_AND_STORE

// By default a conversion truncates to an integer, and rounds to the nearest real.
enum class KwRounding { usual, rte, rtz, rtp, rtn };

#define KW_ROUNDED(function, value)                 \
  (mode == KwRounding::rtz   ? function##_rz(value) \
   : mode == KwRounding::rtp ? function##_ru(value) \
   : mode == KwRounding::rtn ? function##_rd(value) \
                             : function##_rn(value))

template <class To, bool saturates, KwRounding mode, class From>
KW_FUNCTION To kw_converted(From value) {
  constexpr bool from_real = (From)0.5 != 0, to_real = (To)0.5 != 0;
  constexpr bool from_signed = (From)-1 < (From)1, to_signed = (To)-1 < (To)1;
  if constexpr (to_real &&
                (mode == KwRounding::usual || (from_real && sizeof(To) >= sizeof(From)))) {
    return (To)value;
  } else if constexpr (to_real && from_real) {
    return KW_ROUNDED(__double2float, value);
  } else if constexpr (to_real && sizeof(To) == 4) {
    return from_signed ? KW_ROUNDED(__ll2float, value) : KW_ROUNDED(__ull2float, value);
  } else if constexpr (to_real) {
    return from_signed ? KW_ROUNDED(__ll2double, value) : KW_ROUNDED(__ull2double, value);
  } else {
    constexpr ulong most = ~0UL >> (64 - 8 * sizeof(To) + to_signed);
    constexpr long least = to_signed ? -(long)most - 1 : 0;
    if constexpr (from_real) {
      value = mode == KwRounding::rte   ? rint(value)
              : mode == KwRounding::rtp ? ceil(value)
              : mode == KwRounding::rtn ? floor(value)
                                        : value;
      if (saturates && isnan(value)) return 0;
      if (saturates && (value >= (From)most || value <= (From)least))
        return value > 0 ? (To)most : (To)least;
    } else if constexpr (saturates) {
      if (from_signed && (long)value < 0) return (To)max((long)value, least);
      return (To)min((ulong)value, most);
    }
    return (To)value;
  }
}
#undef KW_ROUNDED

template <class To, bool saturates, KwRounding mode, class From>
KW_FUNCTION To kw_conversion(From value) {
  constexpr int N = kw_width((To*)0);
  static_assert(kw_width((From*)0) == N, "a conversion keeps the number of elements");
  if constexpr (N == 1) {
    return kw_converted<To, saturates, mode>(value);
  } else {
    To results;
    KW_EACH(i)
    results.at(i) = kw_converted<typename KwFirstVector<To>::Type, saturates, mode>(value.at(i));
    return results;
  }
}
#undef KW_EACH

// cuda/translation.cpp defines those that a source names.
#define KW_CONVERSION(name, To, saturates, mode)                  \
  template <class From>                                           \
  KW_FUNCTION To name(From value) {                               \
    return kw_conversion<To, saturates, KwRounding::mode>(value); \
  }
