#include "runtime/launch_shape.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>
#include <limits>

#include "base/arithmetic.hpp"

namespace kernwell::detail {
namespace {

std::string extent_text(const Extent& extent) {
  return fmt::format("{}", fmt::join(std::span(extent.sizes).first(extent.dimensions), " x "));
}

unsigned usual_group_size(const KernelState& kernel) {
  const unsigned most = kernel.loaded.max_group_size;
  return most != 0 ? std::min(most, kernel.program->group_size) : kernel.program->group_size;
}

// The largest group that divides the work-items, with up to a warp's width along dimension 0 before
// the other dimensions get their share.
Extent group_that_divides(const KernelState& kernel, const Extent& work_items) {
  constexpr std::size_t warp = 32;
  constexpr std::size_t max_depth = 64;  // NVIDIA's limit.
  const auto divisor = [&](std::size_t size, std::size_t most) {
    if (kernel.program->source->uses_lanes) return std::min(std::bit_floor(most), size & -size);
    for (most = std::min(most, size); size % most != 0;) --most;
    return most;
  };
  const auto [width, height, depth] = work_items.sizes;
  const std::size_t room = usual_group_size(kernel);
  const std::size_t narrow = work_items.dimensions == 1 ? 1 : divisor(width, std::min(warp, room));
  Extent group = work_items;
  auto& [x, y, z] = group.sizes;
  y = divisor(height, room / narrow);
  z = divisor(depth, std::min(room / narrow / y, max_depth));
  x = divisor(width, room / y / z);
  return group;
}

// OpenCL tells which group the attribute asks for, and refuses any other. CUDA does neither.
void require_known_group(const KernelState& kernel) {
  if (!kernel.program->source->requires_group ||
      kernel.program->device->info.backend != Backend::cuda)
    return;
  throw UsageError(fmt::format(
      "kernel '{}' may have a reqd_work_group_size, which CUDA ignores; give the launch its group",
      kernel.name));
}

Extent group_for(const KernelState& kernel, const Grid& grid) {
  if (grid.group.dimensions != 0) return grid.group;
  const auto [x, y, z] = kernel.loaded.required_group;
  if (x == 0 || !kernel.program->source->requires_group) {
    require_known_group(kernel);
    return group_that_divides(kernel, grid.work_items);
  }
  Extent required{x, y, z};
  required.dimensions = grid.work_items.dimensions;
  return required;
}

void check_group(const KernelState& kernel, const Extent& work_items, const Extent& group) {
  const DeviceInfo& info = kernel.program->device->info;
  if (group.dimensions != work_items.dimensions)
    throw UsageError("a launch's group needs as many dimensions as its work-items");
  const auto [x, y, z] = group.sizes;
  if (std::min({x, y, z}) == 0 || std::max({x, y, z}) > info.max_group_size ||
      x * y * z > info.max_group_size) {
    throw UsageError(fmt::format("a group of {}: {} takes from 1 to {} work-items in one",
                                 extent_text(group), label(info), info.max_group_size));
  }
  if (kernel.program->source->uses_lanes && !std::has_single_bit(x * y * z)) {
    throw UsageError(fmt::format(
        "a group of {}: lanes and teams need a size that is a power of two", extent_text(group)));
  }
  Extent whole = work_items;
  for (std::size_t i = 0; i < 3; ++i)
    whole.sizes.at(i) = round_up(whole.sizes.at(i), group.sizes.at(i));
  if (whole.sizes == work_items.sizes) return;
  throw UsageError(
      fmt::format("groups of {} do not divide {} work-items; launch {} if kernel '{}' checks its "
                  "bounds, or give no group",
                  extent_text(group), extent_text(work_items), extent_text(whole), kernel.name));
}

LaunchShape checked(const KernelState& kernel, const LaunchShape& shape) {
  const std::size_t most = std::ranges::max(shape.groups);
  if (most <= std::numeric_limits<std::int32_t>::max()) return shape;
  throw UsageError(
      fmt::format("kernel '{}' was given {} groups; the limit is 2^31 - 1", kernel.name, most));
}

}  // namespace

LaunchShape launch_shape(const KernelState& kernel, std::size_t work_items) {
  const ProgramState& program = *kernel.program;
  // Plain OpenCL C need not check its bounds, so where no one can tell, it gets no extra work-item.
  const bool is_exact = program.source && !program.source->uses_groups;
  if (is_exact && program.source->needs_whole_groups)
    return launch_shape(kernel, Grid{{work_items}});
  if (program.source && program.built_for == GroupShape{}) require_known_group(kernel);
  const unsigned required = kernel.loaded.required_group[0];
  const unsigned usual = is_exact ? usual_group_size(kernel) : program.group_size;
  const unsigned size = required != 0 && program.built_for == GroupShape{} ? required : usual;
  const std::size_t groups = work_items == 0 ? 0 : (work_items - 1) / size + 1;
  const auto excess = static_cast<unsigned>(is_exact ? groups * size - work_items : 0);
  return checked(kernel, {1, {groups, 1, 1}, {size, 1, 1}, excess});
}

LaunchShape launch_shape(const KernelState& kernel, const Grid& grid) {
  const Extent& work_items = grid.work_items;
  if (!kernel.program->source || work_items.dimensions == 0 || work_items.dimensions > 3)
    throw UsageError("a grid has one, two or three dimensions");
  if (std::ranges::count(work_items.sizes, 0U) != 0)
    return {.groups = {}, .group = {kernel.program->group_size, 1, 1}};
  const Extent group = group_for(kernel, grid);
  check_group(kernel, work_items, group);
  LaunchShape shape{work_items.dimensions};
  for (std::size_t i = 0; i < 3; ++i) {
    shape.group.at(i) = static_cast<unsigned>(group.sizes.at(i));
    shape.groups.at(i) = work_items.sizes.at(i) / group.sizes.at(i);
  }
  return checked(kernel, shape);
}

}  // namespace kernwell::detail
