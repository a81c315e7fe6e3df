// A ray's way through a tree of compressed wide nodes, after Ylitie, Karras and Laine. The slots are
// arranged so that the ray's octant gives their order, and the stack needs an entry for each level.

// The children of one node that the ray enters, and has yet to visit.
struct Siblings {
  uint first_node;
  uint bits;  // The lowest byte marks the slots with nodes; the next, those to visit, in order.
};

struct Walk {
  Vec3 origin, inverse;
  uint octant;
  Siblings siblings;
  uint depth;
};

// The items of one node whose boxes the ray enters.
struct Items {
  uint first, all, waiting;
};

KW_FUNCTION uint highest_bit(uint bits) { return 31 - clz(bits); }

KW_FUNCTION uint count_below(uint bits, uint place) { return popcount(bits & ((1U << place) - 1)); }

KW_FUNCTION float finite_inverse(float value) {
  return fabs(value) > 1e-15F ? 1 / value : 1e15F;
}

KW_FUNCTION Walk start_walk(Vec3 origin, Vec3 direction, uint root) {
  Walk walk;
  walk.origin = origin;
  walk.inverse =
      vec3(finite_inverse(direction.x), finite_inverse(direction.y), finite_inverse(direction.z));
  walk.octant =
      (uint)(walk.inverse.x > 0) | (uint)(walk.inverse.y > 0) << 1 | (uint)(walk.inverse.z > 0) << 2;
  walk.siblings.first_node = root;
  walk.siblings.bits = 1 << SLOTS;
  walk.depth = 0;
  return walk;
}

// Where the ray enters and leaves the slots' ranges along one axis.
struct Slab {
  ulong entries, exits;
  float stride, entry_start, exit_start;
};

KW_FUNCTION Slab slab_of(ulong low, ulong high, uint stride_bits, float offset, float inverse) {
  const float stride = as_float(stride_bits & 0xFFFF0000) * inverse;
  const float start = multiply_add(-PLANE_BIAS, stride, offset * inverse);
  // Covers the rounding here and in the triangle test, so that no ray slips between two boxes.
  const float slack = 1e-6F * fabs(start);
  const Slab slab = {inverse > 0 ? low : high, inverse > 0 ? high : low, stride, start - slack,
                     start + slack};
  return slab;
}

KW_FUNCTION Slots entry_into(Slab slab, uint slot) {
  return plane_distances(slab.entries, slot, slab.stride, slab.entry_start);
}

KW_FUNCTION Slots exit_from(Slab slab, uint slot) {
  return plane_distances(slab.exits, slot, slab.stride, slab.exit_start);
}

KW_FUNCTION uint slots_entered(const Node* node, const Walk* walk, float reach) {
  const Vec3 offset = loaded(node->origin) - walk->origin;
  const Slab x = slab_of(node->low_x, node->high_x, node->strides_xy, offset.x, walk->inverse.x);
  const Slab y =
      slab_of(node->low_y, node->high_y, node->strides_xy << 16, offset.y, walk->inverse.y);
  const Slab z =
      slab_of(node->low_z, node->high_z, node->stride_z_and_nodes, offset.z, walk->inverse.z);
  uint entered = 0;
#if defined(__OPENCL_VERSION__) || defined(__CUDACC_RTC__)
#pragma unroll
#endif
  for (uint slot = 0; slot < SLOTS; slot += SLOTS_AT_ONCE) {
    const Slots entry = later(later(entry_into(x, slot), entry_into(y, slot)),
                              later(entry_into(z, slot), in_all_slots(0)));
    const Slots leaving = earlier(earlier(exit_from(x, slot), exit_from(y, slot)),
                                  earlier(exit_from(z, slot), in_all_slots(reach)));
    entered |= bits_where_ordered(entry, leaving) << slot;
  }
  return entered;
}

// Moves the bit of each slot to slot ^ octant, so that the highest is the first on the ray's way.
KW_FUNCTION uint in_visiting_order(uint slots, uint octant) {
  slots = swapped(slots, 0x55, octant & 1) | ((octant & 1) != 0 ? 0 : slots);
  slots = swapped(slots, 0x33, octant & 2) | ((octant & 2) != 0 ? 0 : slots);
  return swapped(slots, 0x0F, octant & 4) | ((octant & 4) != 0 ? 0 : slots);
}

// Widens each of eight bits to a hexadecimal digit.
KW_FUNCTION uint as_digits(uint bits) {
  bits = (bits | bits << 12) & 0x000F000F;
  bits = (bits | bits << 6) & 0x03030303;
  return ((bits | bits << 3) & 0x11111111) * 0xF;
}

KW_FUNCTION bool any_waiting(Siblings siblings) { return siblings.bits >> SLOTS != 0; }

KW_FUNCTION Items visit_next_node(const Stage* stage, Walk* walk, float reach, Siblings* stack) {
  const uint place = highest_bit(walk->siblings.bits);
  const uint slot = (place - SLOTS) ^ walk->octant;
  const Node node =
      stage->nodes[walk->siblings.first_node + count_below(walk->siblings.bits, slot)];
  walk->siblings.bits ^= 1U << place;
  if (any_waiting(walk->siblings)) stack[walk->depth++] = walk->siblings;

  const uint entered = slots_entered(&node, walk, reach);
  const uint nodes = node.stride_z_and_nodes & 0xFF;
  walk->siblings.first_node = node.first_node;
  walk->siblings.bits = in_visiting_order(entered & nodes, walk->octant) << SLOTS | nodes;
  const Items items = {node.first_item, node.items, node.items & as_digits(entered)};
  return items;
}

// Returns whether a node is left to visit.
KW_FUNCTION bool resume(Walk* walk, const Siblings* stack) {
  if (any_waiting(walk->siblings)) return true;
  if (walk->depth == 0) return false;
  walk->siblings = stack[--walk->depth];
  return true;
}

KW_FUNCTION uint take_item(Items* items) {
  const uint place = highest_bit(items->waiting);
  items->waiting ^= 1U << place;
  return items->first + count_below(items->all, place);
}
