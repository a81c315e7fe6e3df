// For users' kernels on CUDA: OpenCL C's vector types. CUDA's own have no operators, and their
// float3 is 12 bytes where OpenCL's is 16.

template <int... places>
struct KwPlaces {};

// The type of a comparison's elements.
template <int bytes>
struct KwMask;
template <>
struct KwMask<1> {
  typedef char Type;
};
template <>
struct KwMask<2> {
  typedef short Type;
};
template <>
struct KwMask<4> {
  typedef int Type;
};
template <>
struct KwMask<8> {
  typedef long Type;
};

template <class T, int N>
struct KwElements;

// Each element is a union of its names, since NVRTC before 13 has no anonymous structs. A vector of
// three has room for four.
// clang-format off
#define KW_NAMES(...) union { T __VA_ARGS__; };
#define KW_NAMES_2 KW_NAMES(s0, S0, x) KW_NAMES(s1, S1, y)
#define KW_NAMES_4 KW_NAMES_2 KW_NAMES(s2, S2, z) KW_NAMES(s3, S3, w)
#define KW_NAMES_8 KW_NAMES_4 KW_NAMES(s4, S4) KW_NAMES(s5, S5) KW_NAMES(s6, S6) KW_NAMES(s7, S7)
#define KW_NAMES_16 KW_NAMES_8 KW_NAMES(s8, S8) KW_NAMES(s9, S9) KW_NAMES(sa, sA) \
  KW_NAMES(sb, sB) KW_NAMES(sc, sC) KW_NAMES(sd, sD) KW_NAMES(se, sE) KW_NAMES(sf, sF)
#define KW_PICK_2 i == 0 ? s0 : s1
#define KW_PICK_4 i == 3 ? s3 : i == 2 ? s2 : KW_PICK_2
#define KW_PICK_8 i == 7 ? s7 : i == 6 ? s6 : i == 5 ? s5 : i == 4 ? s4 : KW_PICK_4
#define KW_PICK_16 i == 15 ? sf : i == 14 ? se : i == 13 ? sd : i == 12 ? sc : \
  i == 11 ? sb : i == 10 ? sa : i == 9 ? s9 : i == 8 ? s8 : KW_PICK_8
#define KW_ELEMENTS(N, slots)                                                \
  template <class T>                                                         \
  struct alignas(slots * sizeof(T)) KwElements<T, N> {                       \
    KW_NAMES_##slots                                                         \
    __forceinline__ constexpr T& at(int i) { return KW_PICK_##slots; }       \
    __forceinline__ constexpr const T& at(int i) const { return KW_PICK_##slots; } \
  };
KW_ELEMENTS(2, 2) KW_ELEMENTS(3, 4) KW_ELEMENTS(4, 4) KW_ELEMENTS(8, 8) KW_ELEMENTS(16, 16)
    // clang-format on

    template <class T, int N>
    struct KwVector;
template <class T, int... places>
struct KwSwizzle;

// The number of elements that a value gives to a vector literal, and one of them.
template <class T, int N>
constexpr int kw_width(const KwVector<T, N>*) {
  return N;
}
constexpr int kw_width(const void*) { return 1; }
template <class T, int N>
constexpr T kw_element(const KwVector<T, N>& vector, int i) {
  return vector.at(i);
}
template <class T, class = decltype(T() ? 0 : 0)>
constexpr T kw_element(T scalar, int) {
  return scalar;
}

#define KW_EACH(i) _Pragma("unroll") for (int i = 0; i < N; ++i)

// A scalar operand becomes a vector through the constructor.
#define KW_OPERATOR(op, right)                                    \
  friend constexpr KwVector operator op(KwVector a, KwVector b) { \
    KW_EACH(i) a.at(i) = a.at(i) op(right);                       \
    return a;                                                     \
  }                                                               \
  KwVector& operator op##=(KwVector b) { return *this = *this op b; }
#define KW_COMPARISON(op)                                \
  friend Mask operator op(KwVector a, KwVector b) {      \
    Mask mask;                                           \
    KW_EACH(i) mask.at(i) = a.at(i) op b.at(i) ? -1 : 0; \
    return mask;                                         \
  }
// A half of a vector of two is an element. A vector of three counts as one of four.
#define KW_HALF(name, first, step)                            \
  decltype(auto) name()& { return half<first, step>(*this); } \
  const auto name() const& { return half<first, step>(*this); }

template <class T, int N>
struct KwVector : KwElements<T, N> {
  typedef KwVector<typename KwMask<sizeof(T)>::Type, N> Mask;

  KwVector() = default;
  // A scalar converts implicitly, but a cast is ambiguous on purpose. Otherwise a literal that a
  // macro has hidden from the translation would be read as a cast of a comma expression.
  template <class Scalar, class = decltype(Scalar() ? 0 : 0)>
  constexpr KwVector(Scalar value) : KwElements<T, N>{} {
    KW_EACH(i) this->at(i) = value;
  }
  template <class Scalar, class = decltype(Scalar() ? 0 : 0), class = void>
  explicit KwVector(Scalar write_the_vector_types_own_name_in_this_cast);
  template <class First, class Second, class... Rest>
  constexpr KwVector(First first, Second second, Rest... rest) : KwElements<T, N>{} {
    static_assert(kw_width((First*)0) + (kw_width((Second*)0) + ... + kw_width((Rest*)0)) == N,
                  "a vector literal needs a value for each element");
    int count = 0;
    append(first, count), append(second, count), (append(rest, count), ...);
  }

  KW_OPERATOR(+, b.at(i))
  KW_OPERATOR(-, b.at(i))
  KW_OPERATOR(*, b.at(i))
  KW_OPERATOR(/, b.at(i))
  KW_OPERATOR(%, b.at(i))
  KW_OPERATOR(&, b.at(i))
  KW_OPERATOR(|, b.at(i))
  KW_OPERATOR(^, b.at(i))
  KW_OPERATOR(<<, b.at(i) & (8 * sizeof(T) - 1))
  KW_OPERATOR(>>, b.at(i) & (8 * sizeof(T) - 1))
  KW_COMPARISON(==)
  KW_COMPARISON(!=)
  KW_COMPARISON(<)
  KW_COMPARISON(<=)
  KW_COMPARISON(>)
  KW_COMPARISON(>=)
  KW_COMPARISON(&&)
  KW_COMPARISON(||)

  KwVector operator+() const { return *this; }
  KwVector operator-() const {
    KwVector negated;
    KW_EACH(i) negated.at(i) = -this->at(i);
    return negated;
  }
  KwVector operator~() const { return *this ^ (T)-1; }
  Mask operator!() const { return *this == 0; }
  KwVector& operator++() & { return *this += 1; }
  KwVector& operator--() & { return *this -= 1; }
  KwVector operator++(int) & { return ++*this - 1; }
  KwVector operator--(int) & { return --*this + 1; }

  // Only a variable's swizzle can be assigned to, and not a swizzle's own.
  template <int... places>
  KwSwizzle<T, places...> kw_swizzle(KwPlaces<places...> picked) & {
    return {((const KwVector&)*this).kw_swizzle(picked), &this->s0};
  }
  template <int... places>
  const KwVector<T, sizeof...(places)> kw_swizzle(KwPlaces<places...>) const& {
    static_assert(((places < sizeof(KwVector) / sizeof(T)) && ...),
                  "the vector has no such element");
    return {this->at(places)...};
  }
  KW_HALF(kw_lo, 0, 1)
  KW_HALF(kw_hi, (N + 1) / 2, 1)
  KW_HALF(kw_even, 0, 2)
  KW_HALF(kw_odd, 1, 2)

 private:
  template <class Part>
  constexpr void append(const Part& part, int& count) {
    for (int i = 0; i < kw_width((Part*)0); ++i) this->at(count++) = kw_element(part, i);
  }

  template <int a, int step, class Self>
  static decltype(auto) half(Self& self) {
    constexpr int b = a + step, c = b + step, d = c + step, e = 4 * step;
    if constexpr (N == 2) {
      return (self.at(a));
    } else if constexpr (N <= 4) {
      return self.kw_swizzle(KwPlaces<a, b>());
    } else if constexpr (N == 8) {
      return self.kw_swizzle(KwPlaces<a, b, c, d>());
    } else {
      return self.kw_swizzle(KwPlaces<a, b, c, d, a + e, b + e, c + e, d + e>());
    }
  }
};
#undef KW_HALF
#undef KW_COMPARISON
#undef KW_OPERATOR

// A copy of some of a vector's elements, which an assignment writes back.
#define KW_ASSIGNMENT(op) \
  Values operator op##=(Values other) { return *this = *this op other; }
template <class T, int... places>
struct KwSwizzle : KwVector<T, sizeof...(places)> {
  typedef KwVector<T, sizeof...(places)> Values;

  KwSwizzle(Values values, T* elements) : Values(values), source(elements) {}
  KwSwizzle(const KwSwizzle&) = default;
  Values operator=(const KwSwizzle& other) { return *this = (Values)other; }
  Values operator=(Values values) {
    int i = 0;
    ((source[places] = values.at(i++)), ...);
    return values;
  }
  KW_ASSIGNMENT(+)
  KW_ASSIGNMENT(-)
  KW_ASSIGNMENT(*)
  KW_ASSIGNMENT(/)
  KW_ASSIGNMENT(%)
  KW_ASSIGNMENT(&)
  KW_ASSIGNMENT(|)
  KW_ASSIGNMENT(^)
  KW_ASSIGNMENT(<<)
  KW_ASSIGNMENT(>>)

  T* source;
};
#undef KW_ASSIGNMENT

// What the translation makes of (Type)(...), and of the cast (Type)scalar.
template <class Type, class... Parts>
constexpr Type kw_literal(Parts... parts) {
  if constexpr (sizeof...(Parts) > 1) {
    return Type(parts...);
  } else {
    return (parts, ...);
  }
}

template <class Type>
struct KwBroadcasting {
  typedef Type Through;
};
template <class T, int N>
struct KwBroadcasting<KwVector<T, N> > {
  struct Through : KwVector<T, N> {
    template <class Value>
    constexpr Through(Value value) : KwVector<T, N>(kw_literal<KwVector<T, N> >(value)) {}
  };
};
template <class Type>
using KwBroadcast = typename KwBroadcasting<Type>::Through;

// as_TYPE reads a swizzle's values, and not its pointer.
template <class To, class T, int... places>
KW_FUNCTION To kw_same_bits(KwSwizzle<T, places...> swizzle) {
  return kw_same_bits<To>((KwVector<T, sizeof...(places)>)swizzle);
}

#define KW_VECTOR(T, N)                         \
  typedef KwVector<T, N> kw_##T##N;             \
  template <class From>                         \
  KW_FUNCTION kw_##T##N as_##T##N(From value) { \
    return kw_same_bits<kw_##T##N>(value);      \
  }
#define KW_VECTORS(T) \
  KW_VECTOR(T, 2) KW_VECTOR(T, 3) KW_VECTOR(T, 4) KW_VECTOR(T, 8) KW_VECTOR(T, 16)
KW_VECTORS(char)
KW_VECTORS(uchar)
KW_VECTORS(short)
KW_VECTORS(ushort)
KW_VECTORS(int)
KW_VECTORS(uint)
KW_VECTORS(long)
KW_VECTORS(ulong)
KW_VECTORS(float)
KW_VECTORS(double)
#undef KW_VECTORS
#undef KW_VECTOR

// Macros, since CUDA has taken most of these names for its own types.
#define char2 kw_char2
#define char3 kw_char3
#define char4 kw_char4
#define char8 kw_char8
#define char16 kw_char16
#define uchar2 kw_uchar2
#define uchar3 kw_uchar3
#define uchar4 kw_uchar4
#define uchar8 kw_uchar8
#define uchar16 kw_uchar16
#define short2 kw_short2
#define short3 kw_short3
#define short4 kw_short4
#define short8 kw_short8
#define short16 kw_short16
#define ushort2 kw_ushort2
#define ushort3 kw_ushort3
#define ushort4 kw_ushort4
#define ushort8 kw_ushort8
#define ushort16 kw_ushort16
#define int2 kw_int2
#define int3 kw_int3
#define int4 kw_int4
#define int8 kw_int8
#define int16 kw_int16
#define uint2 kw_uint2
#define uint3 kw_uint3
#define uint4 kw_uint4
#define uint8 kw_uint8
#define uint16 kw_uint16
#define long2 kw_long2
#define long3 kw_long3
#define long4 kw_long4
#define long8 kw_long8
#define long16 kw_long16
#define ulong2 kw_ulong2
#define ulong3 kw_ulong3
#define ulong4 kw_ulong4
#define ulong8 kw_ulong8
#define ulong16 kw_ulong16
#define float2 kw_float2
#define float3 kw_float3
#define float4 kw_float4
#define float8 kw_float8
#define float16 kw_float16
#define double2 kw_double2
#define double3 kw_double3
#define double4 kw_double4
#define double8 kw_double8
#define double16 kw_double16
