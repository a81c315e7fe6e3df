#include "render/bvh/binary_bvh.hpp"

#include <oneapi/tbb/blocked_range.h>
#include <oneapi/tbb/parallel_invoke.h>
#include <oneapi/tbb/parallel_reduce.h>

#include <kernwell/error.hpp>

#include "render/bvh/bvh.hpp"

namespace kernwell::render {
namespace {

constexpr uint max_bins = 16;
constexpr uint task_leaves = 4096;
constexpr float primitive_cost = 0.5F;  // The SAH cost of a triangle test; a node's is 1.

// Reduces a range into a Sum, in parallel if it is long. Sum::add must be order-independent.
template <class Sum, class Add>
Sum summed(uint first, uint end, const Add& add) {
  const auto add_range = [&](const tbb::blocked_range<uint>& range, Sum sum) {
    for (uint i = range.begin(); i < range.end(); ++i) add(i, sum);
    return sum;
  };
  const tbb::blocked_range<uint> all(first, end, size_t{4} * task_leaves);
  if (!all.is_divisible()) return add_range(all, Sum{});
  return tbb::parallel_reduce(all, Sum{}, add_range, [](Sum sum, const Sum& other) {
    sum.add(other);
    return sum;
  });
}

struct Bin {
  Box box;
  uint count = 0;

  void add(const Bin& other) {
    box.add(other.box);
    count += other.count;
  }
  [[nodiscard]] float cost() const { return box.half_area() * static_cast<float>(count); }
};

// Boxes are split by their centres on three axes, or by their size. The last keeps a room's walls
// out of the subtrees of its furniture.
constexpr uint axis_count = 4;

Box::Corner key_of(const Box& box) {
  Box::Corner key = box.centre();
  const Box::Corner size = box.high - box.low;
  key[3] = size[0] + size[1] + size[2];
  return key;
}

template <uint Count>
struct Bins {
  std::array<std::array<Bin, Count>, axis_count> axes;

  void add(const Bins& other) {
    for (uint axis = 0; axis < axis_count; ++axis) {
      for (uint bin = 0; bin < Count; ++bin) axes[axis][bin].add(other.axes[axis][bin]);
    }
  }
};

// Sorts boxes into bins by their keys.
struct Grid {
  using Cells = int __attribute__((vector_size(16)));

  Grid(const Box& keys, uint bins) : origin(keys.low) {
    const Box::Corner size = keys.high - keys.low;
    scale = static_cast<float>(bins) * 0.9999F / (size > 1e-30F ? size : size + FAR_AWAY);
  }

  [[nodiscard]] Cells cells_of(const Box& box) const {
    return __builtin_convertvector((key_of(box) - origin) * scale, Cells);
  }

  Box::Corner origin;
  Box::Corner scale{};
};

// A split plane: bins below `bin` go left. `bin` is 0 if no plane separates the keys.
struct SahSplit {
  Grid grid;
  uint axis = 0;
  int bin = 0;
};

template <uint Count>
SahSplit best_sah_split(const std::vector<Box>& boxes, uint first, uint end) {
  SahSplit cut{
      {summed<Box>(first, end, [&](uint i, Box& sum) { sum.add(key_of(boxes[i])); }), Count}};
  const auto bins = summed<Bins<Count>>(first, end, [&](uint i, Bins<Count>& sum) {
    const Grid::Cells cells = cut.grid.cells_of(boxes[i]);
    for (uint axis = 0; axis < axis_count; ++axis)
      sum.axes[axis][static_cast<uint>(cells[axis])].add({boxes[i], 1});
  });
  float least = INFINITY;
  for (uint axis = 0; axis < axis_count; ++axis) {
    std::array<float, Count> right_costs{};
    Bin right;
    for (uint bin = Count - 1; bin > 0; --bin) {
      right.add(bins.axes[axis][bin]);
      right_costs[bin] = right.cost();
    }
    Bin left;
    for (uint bin = 1; bin < Count; ++bin) {
      left.add(bins.axes[axis][bin - 1]);
      const float cost = left.cost() + right_costs[bin];
      if (left.count == 0 || left.count == end - first || cost >= least) continue;
      least = cost;
      cut.axis = axis;
      cut.bin = static_cast<int>(bin);
    }
  }
  return cut;
}

}  // namespace

BinaryBvh::BinaryBvh(std::vector<Box> boxes, const Monitor& monitor) : boxes_(std::move(boxes)) {
  for (uint i = 0; i < boxes_.size(); ++i) {
    if (boxes_[i].is_empty()) continue;
    boxes_[sources_.size()] = boxes_[i];
    sources_.push_back(i);
  }
  const auto count = static_cast<uint>(sources_.size());
  forks_.resize(count);
  if (count != 0) root_ = {0, count, build(0, count, 1, monitor).fork};
}

template <class GoesLeft>
uint BinaryBvh::partition(uint first, uint end, const GoesLeft& goes_left) {
  uint middle = first;
  for (uint i = first; i < end; ++i) {
    const bool is_left = goes_left(boxes_[i]);
    // Always swapping is faster than an unpredictable branch.
    std::swap(boxes_[i], boxes_[middle]);
    std::swap(sources_[i], sources_[middle]);
    middle += is_left ? 1 : 0;
  }
  return middle;
}

// Partitions by binned SAH, or in halves if SAH finds no plane or could exceed max_bvh_depth.
uint BinaryBvh::split(uint first, uint end, uint depth) {
  const uint size = end - first;
  const uint halfway = first + size / 2;
  if (size == 2 || depth + std::bit_width(size) >= max_bvh_depth) return halfway;
  const SahSplit cut = size <= max_bins ? best_sah_split<4>(boxes_, first, end)
                                        : best_sah_split<max_bins>(boxes_, first, end);
  if (cut.bin == 0) return halfway;
  return partition(first, end,
                   [&](const Box& box) { return cut.grid.cells_of(box)[cut.axis] < cut.bin; });
}

// NOLINTNEXTLINE(misc-no-recursion): to max_bvh_depth.
BinaryBvh::Built BinaryBvh::build(uint first, uint end, uint depth, const Monitor& monitor) {
  Built built;
  if (end - first == 1) {
    built.costs.fill(primitive_cost * boxes_[first].half_area());
    return built;
  }
  const uint middle = split(first, end, depth);
  Built left;
  Built right;
  if (end - first > task_leaves) {
    if (monitor.stop.stop_requested()) throw Stopped();
    tbb::parallel_invoke([&] { left = build(first, middle, depth + 1, monitor); },
                         [&] { right = build(middle, end, depth + 1, monitor); });
  } else {
    left = build(first, middle, depth + 1, monitor);
    right = build(middle, end, depth + 1, monitor);
  }
  InnerNode& fork = forks_[middle];
  fork.left = left.fork;
  fork.right = right.fork;
  fork.box = box_of({first, middle, left.fork});
  fork.box.add(box_of({middle, end, right.fork}));
  return {middle, collapse(left.costs, right.costs, end - first, fork)};
}

// One step of Ylitie, Karras and Laine's dynamic programme: from its children's costs, finds this
// subtree's lowest SAH cost for each number of slots, and records the choices in `fork`.
BinaryBvh::Costs BinaryBvh::collapse(const Costs& left, const Costs& right, uint size,
                                     InnerNode& fork) {
  std::array<float, SLOTS> parted{};
  for (uint slots = 2; slots <= SLOTS; ++slots) {
    parted[slots - 1] = INFINITY;
    for (uint own = 1; own < slots; ++own) {
      const float cost = left[own - 1] + right[slots - own - 1];
      if (cost >= parted[slots - 1]) continue;
      parted[slots - 1] = cost;
      fork.left_slots[slots - 1] = static_cast<uchar>(own);
    }
  }
  const float as_node = fork.box.half_area() + parted.back();
  const float as_leaf = fork.box.half_area() * primitive_cost * static_cast<float>(size);
  fork.is_leaf = size <= MAX_LEAF_PRIMITIVES && as_leaf <= as_node;
  Costs costs{fork.is_leaf ? as_leaf : as_node};
  for (uint i = 1; i < costs.size(); ++i) {
    costs[i] = min(costs[0], parted[i]);
    if (costs[0] < parted[i]) fork.left_slots[i] = 0;
  }
  return costs;
}

const Box& BinaryBvh::box_of(Subtree subtree) const {
  return subtree.size() == 1 ? boxes_[subtree.first] : forks_[subtree.fork].box;
}

std::pair<BinaryBvh::Subtree, BinaryBvh::Subtree> BinaryBvh::halves_of(Subtree subtree) const {
  const InnerNode& fork = forks_[subtree.fork];
  return {{subtree.first, subtree.fork, fork.left}, {subtree.fork, subtree.end, fork.right}};
}

bool BinaryBvh::is_leaf(Subtree subtree) const {
  return subtree.size() == 1 || forks_[subtree.fork].is_leaf;
}

// NOLINTNEXTLINE(misc-no-recursion): to SLOTS.
void BinaryBvh::spread(Subtree subtree, uint slots, Children& children) const {
  const uint left_slots = subtree.size() == 1 ? 0 : forks_[subtree.fork].left_slots[slots - 1];
  if (left_slots == 0) {
    children.subtrees[children.count++] = subtree;
    return;
  }
  const auto [left, right] = halves_of(subtree);
  spread(left, left_slots, children);
  spread(right, slots - left_slots, children);
}

BinaryBvh::Children BinaryBvh::children_of(Subtree subtree) const {
  Children children;
  if (subtree.size() != 0) spread(subtree, SLOTS, children);
  return children;
}

}  // namespace kernwell::render
