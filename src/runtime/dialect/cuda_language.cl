// For users' kernels on CUDA: OpenCL C's constants, the rest of its atomics and work-item
// functions, and what cuda/translation.cpp relies on.

#define restrict __restrict__
#define cl_khr_fp64 1
#define cl_khr_byte_addressable_store 1
#define cl_khr_global_int32_base_atomics 1
#define cl_khr_global_int32_extended_atomics 1
#define cl_khr_local_int32_base_atomics 1
#define cl_khr_local_int32_extended_atomics 1
#define cl_khr_int64_base_atomics 1
#define cl_khr_int64_extended_atomics 1
#define __ENDIAN_LITTLE__ 1

// A source in the dialect may test these to tell the back ends apart.
#ifdef KW_PLAIN_OPENCL
#define __OPENCL_VERSION__ 120
#define __OPENCL_C_VERSION__ 120
#define CL_VERSION_1_0 100
#define CL_VERSION_1_1 110
#define CL_VERSION_1_2 120
#endif

typedef long intptr_t;
typedef ulong uintptr_t;
typedef uint cl_mem_fence_flags;
typedef int event_t;

#define CHAR_BIT 8
#define CHAR_MAX 127
#define CHAR_MIN (-128)
#define SCHAR_MAX 127
#define SCHAR_MIN (-128)
#define UCHAR_MAX 255
#define SHRT_MAX 32767
#define SHRT_MIN (-32768)
#define USHRT_MAX 65535
#define INT_MAX 2147483647
#define INT_MIN (-INT_MAX - 1)
#define UINT_MAX 0xFFFFFFFFU
#define LONG_MAX 0x7FFFFFFFFFFFFFFFL
#define LONG_MIN (-LONG_MAX - 1)
#define ULONG_MAX 0xFFFFFFFFFFFFFFFFUL
#define FLT_DIG 6
#define FLT_MANT_DIG 24
#define FLT_MAX_EXP 128
#define FLT_MIN_EXP (-125)
#define FLT_RADIX 2
#define FLT_MAX 0x1.fffffep127F
#define FLT_MIN 0x1p-126F
#define FLT_EPSILON 0x1p-23F
#define DBL_DIG 15
#define DBL_MANT_DIG 53
#define DBL_MAX_EXP 1024
#define DBL_MIN_EXP (-1021)
#define DBL_MAX 0x1.fffffffffffffp1023
#define DBL_MIN 0x1p-1022
#define DBL_EPSILON 0x1p-52
#define MAXFLOAT FLT_MAX
// Only a constant expression can initialise a __constant variable.
#if __CUDACC_VER_MAJOR__ >= 13
#define INFINITY __builtin_bit_cast(float, 0x7F800000)
#define NAN __builtin_bit_cast(float, 0x7FC00000)
#else
#define INFINITY (1.0F / 0.0F)
#define NAN __int_as_float(0x7FC00000)
#endif
#define HUGE_VALF INFINITY
#define HUGE_VAL ((double)INFINITY)

#define M_E 2.718281828459045
#define M_E_F 2.718281828459045F
#define M_LOG2E 1.4426950408889634
#define M_LOG2E_F 1.4426950408889634F
#define M_LOG10E 0.4342944819032518
#define M_LOG10E_F 0.4342944819032518F
#define M_LN2 0.6931471805599453
#define M_LN2_F 0.6931471805599453F
#define M_LN10 2.302585092994046
#define M_LN10_F 2.302585092994046F
#define M_PI 3.141592653589793
#define M_PI_F 3.141592653589793F
#define M_PI_2 1.5707963267948966
#define M_PI_2_F 1.5707963267948966F
#define M_PI_4 0.7853981633974483
#define M_PI_4_F 0.7853981633974483F
#define M_1_PI 0.3183098861837907
#define M_1_PI_F 0.3183098861837907F
#define M_2_PI 0.6366197723675814
#define M_2_PI_F 0.6366197723675814F
#define M_2_SQRTPI 1.1283791670955126
#define M_2_SQRTPI_F 1.1283791670955126F
#define M_SQRT2 1.4142135623730951
#define M_SQRT2_F 1.4142135623730951F
#define M_SQRT1_2 0.7071067811865476
#define M_SQRT1_2_F 0.7071067811865476F

extern __shared__ __align__(128) uchar kw_local_memory[];

// What a kernel gets for a __local pointer; see local_parameter_bytes in context.hpp.
struct KwLocalOffset {
  uchar bytes[3];

  template <class T>
  __forceinline__ operator T*() const {
    return (T*)(kw_local_memory + (bytes[0] | bytes[1] << 8 | bytes[2] << 16));
  }
};

// Whether this work-item only fills up the last group; see LaunchShape::excess.
KW_FUNCTION bool kw_is_excess() {
  uint excess;
  asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(excess));
  return blockIdx.x == gridDim.x - 1 && threadIdx.x >= blockDim.x - excess;
}

KW_FUNCTION size_t get_global_offset(uint) { return 0; }

KW_FUNCTION void mem_fence(int flags) {
  (flags & CLK_GLOBAL_MEM_FENCE) != 0 ? __threadfence() : __threadfence_block();
}
KW_FUNCTION void read_mem_fence(int flags) { mem_fence(flags); }
KW_FUNCTION void write_mem_fence(int flags) { mem_fence(flags); }
KW_FUNCTION void prefetch(const void*, size_t) {}

// The group copies at once, and meets in wait_group_events().
template <class T>
KW_FUNCTION event_t async_work_group_copy(T* to, const T* from, size_t count, event_t event) {
  const uint first = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
  for (size_t i = first; i < count; i += blockDim.x * blockDim.y * blockDim.z) to[i] = from[i];
  return event;
}
KW_FUNCTION void wait_group_events(int, event_t*) { __syncthreads(); }

// `Word` is the type that CUDA's function takes, and `Ordered` the one for a minimum or maximum.
#define KW_ATOMIC(name, Type, Word, function)               \
  KW_FUNCTION Type name(volatile Type* place, Type value) { \
    return function((Word*)place, (Word)value);             \
  }
#define KW_ATOMICS(prefix, Type, Word, Ordered)                                                \
  KW_ATOMIC(prefix##_add, Type, Word, atomicAdd)                                               \
  KW_ATOMIC(prefix##_xchg, Type, Word, atomicExch)                                             \
  KW_ATOMIC(prefix##_and, Type, Word, atomicAnd)                                               \
  KW_ATOMIC(prefix##_or, Type, Word, atomicOr)                                                 \
  KW_ATOMIC(prefix##_xor, Type, Word, atomicXor)                                               \
  KW_ATOMIC(prefix##_min, Type, Ordered, atomicMin)                                            \
  KW_ATOMIC(prefix##_max, Type, Ordered, atomicMax)                                            \
  KW_FUNCTION Type prefix##_sub(volatile Type* place, Type value) {                            \
    return atomicAdd((Word*)place, -(Word)value);                                              \
  }                                                                                            \
  KW_FUNCTION Type prefix##_inc(volatile Type* place) { return prefix##_add(place, (Type)1); } \
  KW_FUNCTION Type prefix##_dec(volatile Type* place) { return prefix##_sub(place, (Type)1); } \
  KW_FUNCTION Type prefix##_cmpxchg(volatile Type* place, Type expected, Type value) {         \
    return atomicCAS((Word*)place, (Word)expected, (Word)value);                               \
  }
KW_ATOMICS(atomic, int, uint, int)
KW_ATOMICS(atomic, uint, uint, uint)
KW_ATOMICS(atom, int, uint, int)
KW_ATOMICS(atom, uint, uint, uint)
KW_ATOMICS(atom, long, unsigned long long, long long)
KW_ATOMICS(atom, ulong, unsigned long long, unsigned long long)
KW_ATOMIC(atomic_xchg, float, float, atomicExch)
#undef KW_ATOMICS
#undef KW_ATOMIC
