// For users' kernels on CUDA: the rest of OpenCL C's common built-ins, for scalars. As in
// cuda_built_ins.cl, each has the overloads that it has in OpenCL C.

// `Signed` is for select()'s condition, which may have either sign.
#define KW_ANY_SCALAR(Type, Signed, Unsigned)                                                      \
  KW_FUNCTION Type clamp(Type x, Type low, Type high) { return min(max(x, low), high); }           \
  KW_FUNCTION Type select(Type a, Type b, Signed condition) { return condition != 0 ? b : a; }     \
  KW_FUNCTION Type select(Type a, Type b, Unsigned condition) { return condition != 0 ? b : a; }   \
  KW_FUNCTION Type bitselect(Type a, Type b, Type mask) {                                          \
    const Unsigned from_b = kw_same_bits<Unsigned>(mask);                                          \
    return kw_same_bits<Type>(                                                                     \
        (Unsigned)((kw_same_bits<Unsigned>(a) & ~from_b) | (kw_same_bits<Unsigned>(b) & from_b))); \
  }

#define KW_INTEGER(Type, Signed, Unsigned, least, most)                                            \
  KW_ANY_SCALAR(Type, Signed, Unsigned)                                                            \
  KW_FUNCTION Unsigned abs_diff(Type a, Type b) {                                                  \
    return (Unsigned)max(a, b) - (Unsigned)min(a, b);                                              \
  }                                                                                                \
  KW_FUNCTION Type add_sat(Type a, Type b) {                                                       \
    if (b > 0) return a > most - b ? most : a + b;                                                 \
    return a < least - b ? least : a + b;                                                          \
  }                                                                                                \
  KW_FUNCTION Type sub_sat(Type a, Type b) {                                                       \
    if (b > 0) return a < least + b ? least : a - b;                                               \
    return a > most + b ? most : a - b;                                                            \
  }                                                                                                \
  KW_FUNCTION Type hadd(Type a, Type b) { return (a >> 1) + (b >> 1) + (a & b & 1); }              \
  KW_FUNCTION Type rhadd(Type a, Type b) { return (a >> 1) + (b >> 1) + ((a | b) & 1); }           \
  KW_FUNCTION Type mad_hi(Type a, Type b, Type c) { return (Unsigned)mul_hi(a, b) + (Unsigned)c; } \
  KW_FUNCTION Type rotate(Type bits, Type count) {                                                 \
    const uint last = 8 * sizeof bits - 1;                                                         \
    return (Unsigned)bits << (count & last) | (Unsigned)bits >> (-(uint)count & last);             \
  }
KW_INTEGER(char, char, uchar, CHAR_MIN, CHAR_MAX)
KW_INTEGER(uchar, char, uchar, 0, UCHAR_MAX)
KW_INTEGER(short, short, ushort, SHRT_MIN, SHRT_MAX)
KW_INTEGER(ushort, short, ushort, 0, USHRT_MAX)
KW_INTEGER(int, int, uint, INT_MIN, INT_MAX)
KW_INTEGER(uint, int, uint, 0U, UINT_MAX)
KW_INTEGER(long, long, ulong, LONG_MIN, LONG_MAX)
KW_INTEGER(ulong, long, ulong, 0UL, ULONG_MAX)
#undef KW_INTEGER

KW_FUNCTION int mul24(int a, int b) { return __mul24(a, b); }
KW_FUNCTION uint mul24(uint a, uint b) { return __umul24(a, b); }
KW_FUNCTION int mad24(int a, int b, int c) { return (uint)mul24(a, b) + (uint)c; }
KW_FUNCTION uint mad24(uint a, uint b, uint c) { return mul24(a, b) + c; }

#define KW_UPSAMPLE(Wide, High, Low) \
  KW_FUNCTION Wide upsample(High high, Low low) { return (ulong)high << 8 * sizeof low | low; }
KW_UPSAMPLE(short, char, uchar)
KW_UPSAMPLE(ushort, uchar, uchar)
KW_UPSAMPLE(int, short, ushort)
KW_UPSAMPLE(uint, ushort, ushort)
KW_UPSAMPLE(long, int, uint)
KW_UPSAMPLE(ulong, uint, uint)
#undef KW_UPSAMPLE

#define KW_REAL(Type, Signed, Unsigned, least_normal, below_one)                                \
  KW_ANY_SCALAR(Type, Signed, Unsigned)                                                         \
  KW_FUNCTION Type mad(Type a, Type b, Type c) { return fma(a, b, c); }                         \
  KW_FUNCTION Type mix(Type a, Type b, Type share) { return a + (b - a) * share; }              \
  KW_FUNCTION Type step(Type edge, Type x) { return x < edge ? 0 : 1; }                         \
  KW_FUNCTION Type smoothstep(Type low, Type high, Type x) {                                    \
    const Type t = clamp((x - low) / (high - low), (Type)0, (Type)1);                           \
    return t * t * (3 - 2 * t);                                                                 \
  }                                                                                             \
  KW_FUNCTION Type sign(Type x) { return isnan(x) ? 0 : x == 0 ? x : copysign((Type)1, x); }    \
  KW_FUNCTION Type degrees(Type x) { return x * (Type)(180 / M_PI); }                           \
  KW_FUNCTION Type radians(Type x) { return x * (Type)(M_PI / 180); }                           \
  KW_FUNCTION Type acospi(Type x) { return acos(x) / (Type)M_PI; }                              \
  KW_FUNCTION Type asinpi(Type x) { return asin(x) / (Type)M_PI; }                              \
  KW_FUNCTION Type atanpi(Type x) { return atan(x) / (Type)M_PI; }                              \
  KW_FUNCTION Type atan2pi(Type y, Type x) { return atan2(y, x) / (Type)M_PI; }                 \
  KW_FUNCTION Type maxmag(Type a, Type b) {                                                     \
    return fabs(a) > fabs(b) ? a : fabs(b) > fabs(a) ? b : fmax(a, b);                          \
  }                                                                                             \
  KW_FUNCTION Type minmag(Type a, Type b) {                                                     \
    return fabs(a) < fabs(b) ? a : fabs(b) < fabs(a) ? b : fmin(a, b);                          \
  }                                                                                             \
  KW_FUNCTION Type pown(Type x, int n) {                                                        \
    return (Type)n == (double)n ? pow(x, (Type)n) : (Type)pow((double)x, (double)n);            \
  }                                                                                             \
  KW_FUNCTION Type powr(Type x, Type y) {                                                       \
    const bool is_undefined =                                                                   \
        !(x >= 0) || isnan(y) || (x == 1 && isinf(y)) || (y == 0 && (x == 0 || isinf(x)));      \
    return is_undefined ? NAN : pow(fabs(x), y);                                                \
  }                                                                                             \
  KW_FUNCTION Type fract(Type x, Type* whole) {                                                 \
    *whole = floor(x);                                                                          \
    if (isinf(x)) return copysign((Type)0, x);                                                  \
    return isnan(x) || x == 0 ? x : fmin(x - *whole, below_one);                                \
  }                                                                                             \
  KW_FUNCTION Type sincos(Type x, Type* cosine) {                                               \
    *cosine = cos(x);                                                                           \
    return sin(x);                                                                              \
  }                                                                                             \
  KW_FUNCTION int isequal(Type a, Type b) { return a == b; }                                    \
  KW_FUNCTION int isnotequal(Type a, Type b) { return a != b; }                                 \
  KW_FUNCTION int isgreater(Type a, Type b) { return a > b; }                                   \
  KW_FUNCTION int isgreaterequal(Type a, Type b) { return a >= b; }                             \
  KW_FUNCTION int isless(Type a, Type b) { return a < b; }                                      \
  KW_FUNCTION int islessequal(Type a, Type b) { return a <= b; }                                \
  KW_FUNCTION int islessgreater(Type a, Type b) { return a < b || a > b; }                      \
  KW_FUNCTION int isunordered(Type a, Type b) { return !(a <= b) & !(a > b); }                  \
  KW_FUNCTION int isordered(Type a, Type b) { return !isunordered(a, b); }                      \
  KW_FUNCTION int isnormal(Type x) { return (fabs(x) < INFINITY) & (fabs(x) >= least_normal); } \
  KW_FUNCTION Type dot(Type a, Type b) { return a * b; }                                        \
  KW_FUNCTION Type length(Type x) { return fabs(x); }                                           \
  KW_FUNCTION Type distance(Type a, Type b) { return fabs(a - b); }                             \
  KW_FUNCTION Type normalize(Type x) { return isnan(x) ? x : sign(x); }
KW_REAL(float, int, uint, FLT_MIN, 0x1.fffffep-1F)
KW_REAL(double, long, ulong, DBL_MIN, 0x1.fffffffffffffp-1)
#undef KW_REAL
#undef KW_ANY_SCALAR

// OpenCL leaves the accuracy of native_ functions to the device, and asks 10 bits of half_ ones.
#define KW_FAST(name, parameters, estimate, accurate)             \
  KW_FUNCTION float native_##name parameters { return estimate; } \
  KW_FUNCTION float half_##name parameters { return accurate; }
KW_FAST(cos, (float x), __cosf(x), cosf(x))
KW_FAST(sin, (float x), __sinf(x), sinf(x))
KW_FAST(tan, (float x), __tanf(x), tanf(x))
KW_FAST(exp, (float x), __expf(x), expf(x))
KW_FAST(exp2, (float x), exp2f(x), exp2f(x))
KW_FAST(exp10, (float x), __exp10f(x), exp10f(x))
KW_FAST(log, (float x), __logf(x), logf(x))
KW_FAST(log2, (float x), __log2f(x), log2f(x))
KW_FAST(log10, (float x), __log10f(x), log10f(x))
KW_FAST(sqrt, (float x), sqrtf(x), sqrtf(x))
KW_FAST(rsqrt, (float x), rsqrtf(x), rsqrtf(x))
KW_FAST(recip, (float x), __fdividef(1, x), 1 / x)
KW_FAST(divide, (float x, float y), __fdividef(x, y), x / y)
KW_FAST(powr, (float x, float y), __powf(x, y), powr(x, y))
#undef KW_FAST
