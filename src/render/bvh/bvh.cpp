// The SAH build of the compressed 8-wide BVH that kernels/bvh_traversal.h reads. binary_bvh.cpp
// first builds a binary BVH top-down, by the binned surface area heuristic (SAH). The rest follows
// Ylitie, Karras and Laine, "Efficient Incoherent Ray Traversal on GPUs Through Compressed Wide
// BVHs" (2017): dynamic programming finds the cheapest collapse into wide nodes, and this file
// emits those level by level, assigns children to slots by octant, and quantizes their boxes to 8
// bits a plane. A quantized box always contains the exact one. A node's inner children are
// contiguous and in slot order, and so are its primitives. The BVH does not depend on the number of
// threads.

#include "render/bvh/bvh.hpp"

#include "base/parallel.hpp"
#include "render/bvh/binary_bvh.hpp"

namespace kernwell::render {
namespace {

using Subtree = BinaryBvh::Subtree;
using SlotAssignment = std::array<Subtree, SLOTS>;

// Bit a of a slot's number says whether it lies to the upper end of axis a. Greedily gives each
// child the slot that best fits where it lies.
SlotAssignment assign_slots(const BinaryBvh& binary, Subtree parent) {
  const auto [children, count] = binary.children_of(parent);
  std::array<std::array<float, SLOTS>, SLOTS> fits{};
  for (uint child = 0; child < count; ++child) {
    const Box::Corner offset =
        binary.box_of(children[child]).centre() - binary.box_of(parent).centre();
    for (uint slot = 0; slot < SLOTS; ++slot)
      fits[child][slot] = average(Box{-offset, offset}.corner(slot));
  }
  SlotAssignment assignment{};
  for (uint round = 0; round < count; ++round) {
    uint best_child = 0;
    uint best_slot = 0;
    float best = -INFINITY;
    for (uint child = 0; child < count; ++child) {
      const auto* const fit = std::ranges::max_element(fits[child]);
      if (*fit <= best) continue;
      best = *fit;
      best_child = child;
      best_slot = static_cast<uint>(fit - fits[child].data());
    }
    assignment[best_slot] = children[best_child];
    fits[best_child].fill(-INFINITY);
    for (auto& fit : fits) fit[best_slot] = -INFINITY;
  }
  return assignment;
}

// Quantizes one axis of a node's child boxes, outwards and with a margin for rounding in traversal.
class Quantizer {
 public:
  Quantizer(float low, float high)
      : origin_(std::nextafter(low - (high - low) / 1024 - min_stride, -INFINITY)),
        stride_((as_uint(max((high - origin_) / 254, min_stride)) >> 16) + 1) {}

  [[nodiscard]] float origin() const { return origin_; }
  [[nodiscard]] uint stride() const { return stride_; }
  [[nodiscard]] ulong below(float place) const { return byte(floor(planes_to(place) - margin)); }
  [[nodiscard]] ulong above(float place) const {
    return byte(std::ceil(planes_to(place) + margin));
  }

 private:
  static constexpr float min_stride = 1e-20F;
  static constexpr float margin = 1.0F / 64;

  [[nodiscard]] float planes_to(float place) const {
    return (place - origin_) / as_float(stride_ << 16);
  }
  static ulong byte(float plane) { return static_cast<ulong>(std::clamp(plane, 0.0F, 255.0F)); }

  float origin_;
  uint stride_;
};

// Fills in all of a node except first_node and first_primitive.
BvhNode node_of(const BinaryBvh& binary, Subtree parent, const SlotAssignment& assignment) {
  const Box& bounds = binary.box_of(parent);
  const Quantizer x(bounds.low[0], bounds.high[0]);
  const Quantizer y(bounds.low[1], bounds.high[1]);
  const Quantizer z(bounds.low[2], bounds.high[2]);
  BvhNode node{};
  node.origin = {x.origin(), y.origin(), z.origin()};
  node.strides_xy = x.stride() << 16 | y.stride();
  node.stride_z_and_nodes = z.stride() << 16 | PLANE_FILL << 8;
  for (uint slot = 0; slot < SLOTS; ++slot) {
    const Subtree child = assignment[slot];
    if (child.size() == 0) continue;
    if (binary.is_leaf(child))
      node.primitives |= ((1U << child.size()) - 1) << 4 * slot;
    else
      node.stride_z_and_nodes |= 1U << slot;
    const Box& box = binary.box_of(child);
    const uint shift = slot % 2 * 32 + slot / 2 * 8;
    node.low_x |= x.below(box.low[0]) << shift;
    node.low_y |= y.below(box.low[1]) << shift;
    node.low_z |= z.below(box.low[2]) << shift;
    node.high_x |= x.above(box.high[0]) << shift;
    node.high_y |= y.above(box.high[1]) << shift;
    node.high_z |= z.above(box.high[2]) << shift;
  }
  return node;
}

// Appends a node for each subtree of a level, and returns the next level.
std::vector<Subtree> add_level(const BinaryBvh& binary, const std::vector<Subtree>& level,
                               Bvh& bvh) {
  const size_t first = bvh.nodes.size();
  bvh.nodes.resize(first + level.size());
  std::vector<SlotAssignment> assignments(level.size());
  detail::parallel_each(level.size(), 256, [&](size_t i) {
    assignments[i] = assign_slots(binary, level[i]);
    bvh.nodes[first + i] = node_of(binary, level[i], assignments[i]);
  });
  std::vector<Subtree> next;
  for (size_t i = 0; i < level.size(); ++i) {
    BvhNode& node = bvh.nodes[first + i];
    node.first_node = static_cast<uint>(bvh.nodes.size() + next.size());
    node.first_primitive = static_cast<uint>(bvh.order.size());
    for (uint slot = 0; slot < SLOTS; ++slot) {
      const Subtree child = assignments[i][slot];
      if ((node.stride_z_and_nodes >> slot & 1) != 0) {
        next.push_back(child);
        continue;
      }
      for (uint leaf = child.first; leaf < child.end; ++leaf)
        bvh.order.push_back(binary.source_of(leaf));
    }
  }
  return next;
}

}  // namespace

Bvh build_bvh(std::vector<Box> boxes, const Monitor& monitor) {
  const BinaryBvh binary(std::move(boxes), monitor);
  if (binary.root().size() == 0)
    return {.nodes = {BvhNode{}}, .order = {}, .bounds = {}, .depth = 1};
  Bvh bvh;
  bvh.bounds = binary.box_of(binary.root());
  bvh.order.reserve(binary.root().size());
  for (std::vector level{binary.root()}; !level.empty(); ++bvh.depth)
    level = add_level(binary, level, bvh);
  return bvh;
}

}  // namespace kernwell::render
