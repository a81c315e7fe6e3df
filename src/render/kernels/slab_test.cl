// A work-item tests the slots of a BVH node one by one. cpu/slab_test.hpp must define the same
// functions for the CPU.

typedef struct SlabRay {
  Vec3 origin, inverse;
} SlabRay;

KW_FUNCTION SlabRay slab_ray(Vec3 origin, Vec3 inverse) {
  const SlabRay ray = {origin, inverse};
  return ray;
}

// The near or far planes of the eight boxes on one axis, a byte each, with the scale and offset
// that turn them into distances along the ray.
typedef struct Side {
  ulong planes;
  float stride, start;
} Side;

typedef struct Slab {
  Side entry, leaving;
} Slab;

// Putting a byte into a float's mantissa is faster than an int-to-float conversion. With PLANE_FILL
// in the other three bytes, that gives PLANE_BIAS + byte, and a Side's start cancels the excess.
#define PLANE_BIAS as_float(PLANE_FILL * 0x01010001U)

KW_FUNCTION Side side_of(ulong planes, float stride, float offset, float inverse) {
  const Side side = {planes, stride * inverse,
                     fma(-PLANE_BIAS, stride * inverse, offset * inverse)};
  return side;
}

KW_FUNCTION Slab slab_of(ulong low, ulong high, uint stride_bits, float offset, float inverse) {
  const float stride = as_float(stride_bits & 0xFFFF0000);
  const Slab slab = {side_of(inverse < 0 ? high : low, stride, offset, inverse),
                     side_of(inverse < 0 ? low : high, stride, offset, inverse * SLAB_SLACK)};
  return slab;
}

// Returns a float's bits. The second byte of `fill` is PLANE_FILL. Were it a constant, NVIDIA's
// compiler would spend an instruction on each choice of bytes.
KW_FUNCTION int distance_to(Side side, uint slot, uint fill) {
  const uint word = (uint)(side.planes >> slot % 2 * 32);
  return as_int(
      fma(as_float(pick_bytes(word, fill, 0x5505 | slot / 2 << 4)), side.stride, side.start));
}

// Appends the sign bit of `value` to `bits`.
KW_FUNCTION uint shifted_in(uint bits, float value) {
#if defined(__CUDACC_RTC__) || defined(KW_INLINE_PTX)
  return bits << 1 | as_uint(value) >> 31;
#else
  // Through built-ins: from plain shifts, LLVM makes an intrinsic that Oclgrind lacks.
  return rotate(bitselect(bits, as_uint(value), 1U << 31), 1U);
#endif
}

// The slab test: a bit for each slot whose box the ray enters before `t_max`.
KW_FUNCTION uint slots_entered(FetchedNode node, SlabRay ray, float t_max) {
  const Vec3 offset = loaded(node.origin) - ray.origin;
  const Slab x = slab_of(node.low_x, node.high_x, node.strides_xy, offset.x, ray.inverse.x);
  const Slab y = slab_of(node.low_y, node.high_y, node.strides_xy << 16, offset.y, ray.inverse.y);
  const Slab z = slab_of(node.low_z, node.high_z, node.stride_z_and_nodes, offset.z, ray.inverse.z);
  const uint fill = node.stride_z_and_nodes;
  uint missed = 0;
#pragma unroll
  for (uint i = 1; i <= SLOTS; ++i) {
    const uint slot = SLOTS - i;
    // As integers, floats from 0 up keep their order, and negative ones stay below them. Newer GPUs
    // have a min and a max of three integers, but not of three floats.
    const int entry =
        max(max(max(distance_to(x.entry, slot, fill), distance_to(y.entry, slot, fill)),
                distance_to(z.entry, slot, fill)),
            0);
    const int leaving =
        min(min(min(distance_to(x.leaving, slot, fill), distance_to(y.leaving, slot, fill)),
                distance_to(z.leaving, slot, fill)),
            as_int(t_max));
    missed = shifted_in(missed, as_float(leaving) - as_float(entry));
  }
  return missed ^ 0xFF;
}

// Moves each slot's bit to position slot ^ octant, so that the highest bit is the nearest child.
KW_FUNCTION uint in_visiting_order(uint slots, uint octant) {
  slots = (slots & 0x55) << (octant & 1) | (slots & 0xAA) >> (octant & 1);
  slots = (slots & 0x33) << (octant & 2) | (slots & 0xCC) >> (octant & 2);
  return (slots & 0x0F) << (octant & 4) | (slots & 0xF0) >> (octant & 4);
}

// Widens each of eight bits to four, to mask BvhNode::primitives.
KW_FUNCTION uint as_digits(uint bits) {
  bits = (bits | bits << 12) & 0x000F000F;
  bits = (bits | bits << 6) & 0x03030303;
  return ((bits | bits << 3) & 0x11111111) * 0xF;
}
