// What a rule may call on a device. rule_language.hpp has the same for the CPU.

#define NO_ARRAY 0

#ifdef __CUDACC_RTC__
// C++ does not convert from void* by itself.
struct AnyArray {
  void* start;
  template <class T>
  operator T*() const {
    return (T*)start;
  }
};
#define ANY_ARRAY(start) \
  AnyArray { start }

KW_FUNCTION ulong atom_cmpxchg(ulong* word, ulong expected, ulong value) {
  return atomicCAS((unsigned long long*)word, expected, value);
}
#else
#define ANY_ARRAY(start) start
#ifdef NEEDS_INT64_ATOMICS
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#endif
#endif

KW_FUNCTION uint leading_zeros(ulong bits) { return (uint)clz(bits); }

// For words that other work-items change meanwhile. OpenCL 1.2 has no atomic loads and stores. A
// simulator is given read-modify-writes instead, so that it still finds the races that are faults.
#ifdef SIMULATED
KW_FUNCTION uint load_relaxed(__global uint* word) { return atomic_or(word, 0U); }
KW_FUNCTION void store_relaxed(__global uint* word, uint value) { atomic_xchg(word, value); }
#else
KW_FUNCTION uint load_relaxed(__global uint* word) { return *(volatile __global uint*)word; }
KW_FUNCTION void store_relaxed(__global uint* word, uint value) {
  *(volatile __global uint*)word = value;
}
#endif

// As load_relaxed, but the value may be older, from a cache.
KW_FUNCTION uint load_cached(__global uint* word) {
#ifdef SIMULATED
  return load_relaxed(word);
#else
  return *word;
#endif
}

#ifdef NEEDS_INT64_ATOMICS
KW_FUNCTION ulong load_relaxed_ulong(__global ulong* word) {
#ifdef SIMULATED
  return atom_add(word, 0UL);
#else
  return *(volatile __global ulong*)word;
#endif
}
#endif

KW_FUNCTION void add_to_count(__global ulong* count, ulong value) {
#ifdef __CUDACC_RTC__
  atomicAdd((unsigned long long*)count, value);  // Unlike the portable sum, this waits for nothing.
#else
  global_add_ulong(count, value);
#endif
}
