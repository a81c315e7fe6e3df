// What CUDA needs to read the dialect: OpenCL C's names for types, work-items and atomics.
#ifdef __CUDACC_RTC__

#ifdef KW_ANY_GROUP
#define KW_KERNEL extern "C" __global__
#define KW_GROUP_X blockDim.x
#define KW_GROUP_Y blockDim.y
#define KW_GROUP_Z blockDim.z
#else
#define KW_KERNEL extern "C" __global__ __launch_bounds__(KW_GROUP_SIZE)
#endif
#define KW_FUNCTION [[maybe_unused]] static __forceinline__
#define KW_SHARED __shared__
#define KW_LOCAL
#define __kernel KW_KERNEL
#define __global

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;

KW_FUNCTION uint kw_along(uint dimension, uint x, uint y, uint z, uint beyond) {
  return dimension == 0 ? x : dimension == 1 ? y : dimension == 2 ? z : beyond;
}

KW_FUNCTION size_t get_local_id(uint dimension) {
  return kw_along(dimension, threadIdx.x, threadIdx.y, threadIdx.z, 0);
}
KW_FUNCTION size_t get_group_id(uint dimension) {
  return kw_along(dimension, blockIdx.x, blockIdx.y, blockIdx.z, 0);
}
KW_FUNCTION size_t get_local_size(uint dimension) {
  return kw_along(dimension, KW_GROUP_X, KW_GROUP_Y, KW_GROUP_Z, 1);
}
KW_FUNCTION size_t get_num_groups(uint dimension) {
  return kw_along(dimension, gridDim.x, gridDim.y, gridDim.z, 1);
}

KW_FUNCTION size_t get_global_id(uint dimension) {
  return get_group_id(dimension) * get_local_size(dimension) + get_local_id(dimension);
}

KW_FUNCTION size_t get_global_size(uint dimension) {
  return get_num_groups(dimension) * get_local_size(dimension);
}

enum { CLK_LOCAL_MEM_FENCE = 1, CLK_GLOBAL_MEM_FENCE = 2 };
KW_FUNCTION void barrier(int) { __syncthreads(); }

// A user's kernel gets all of OpenCL's atomics from cuda_language.cl instead.
#ifndef KW_USERS_KERNEL
KW_FUNCTION uint atomic_add(uint* sum, uint value) { return atomicAdd(sum, value); }
KW_FUNCTION uint atomic_min(uint* least, uint value) { return atomicMin(least, value); }
KW_FUNCTION uint atomic_max(uint* most, uint value) { return atomicMax(most, value); }
KW_FUNCTION uint atomic_or(uint* bits, uint value) { return atomicOr(bits, value); }
KW_FUNCTION int atomic_add(int* sum, int value) { return atomicAdd(sum, value); }
KW_FUNCTION int atomic_min(int* least, int value) { return atomicMin(least, value); }
KW_FUNCTION int atomic_max(int* most, int value) { return atomicMax(most, value); }

KW_FUNCTION uint atomic_cmpxchg(uint* word, uint expected, uint value) {
  return atomicCAS(word, expected, value);
}
#endif

#endif
