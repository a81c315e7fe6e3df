// Device versions of the traversal's helpers. cpu/lanes.hpp must define the same names for the CPU.

// Intel's CPU runtime would run work-items as SIMD lanes. That is several times slower here, and
// rounds a pixel's path in a way that depends on its neighbours, so that a render would not repeat.
#ifdef KW_INTEL_CPU
#undef KW_KERNEL
#define KW_KERNEL \
  __kernel __attribute__((reqd_work_group_size(KW_GROUP_SIZE, 1, 1), intel_vec_len_hint(1)))
#endif

// A copy takes a few wide loads, where reading in place would take one for each member.
typedef const BvhNode FetchedNode;
typedef const Primitive FetchedPrimitive;

// A number for each corner of a triangle.
typedef Vec3 Corners;

KW_FUNCTION Corners relative_to(const Xyz* stored, float origin) {
  return loaded(*stored) - grey(origin);
}

KW_FUNCTION Corners scaled_and_added(Corners a, float scale, Corners b) {
  return vec3(fma(a.x, scale, b.x), fma(a.y, scale, b.y), fma(a.z, scale, b.z));
}

KW_FUNCTION Corners rotated(Corners a) { return vec3(a.y, a.z, a.x); }
KW_FUNCTION bool any_less(Corners a, Corners b) { return a.x < b.x || a.y < b.y || a.z < b.z; }
KW_FUNCTION Vec3 as_vec3(Corners a) { return a; }

KW_FUNCTION uint reversed_bits(uint bits) {
#if defined(__CUDACC_RTC__)
  return __brev(bits);
#elif defined(KW_INLINE_PTX)
  uint reversed;
  __asm__("brev.b32 %0, %1;" : "=r"(reversed) : "r"(bits));
  return reversed;
#else
  // Through built-ins: from plain shifts, LLVM makes an intrinsic that Oclgrind lacks.
  bits = bitselect(bits << 1, bits >> 1, 0x55555555U);
  bits = bitselect(bits << 2, bits >> 2, 0x33333333U);
  bits = bitselect(bits << 4, bits >> 4, 0x0F0F0F0FU);
  return bitselect(rotate(bits, 24U), rotate(bits, 8U), 0x00FF00FFU);
#endif
}
