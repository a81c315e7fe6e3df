#include "blur/device/tiles.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/arithmetic.hpp"
#include "base/host_array.hpp"
#include "base/parallel.hpp"
#include "base/reporting.hpp"
#include "runtime/device_state.hpp"

namespace kernwell::blur {
namespace {

using detail::divide_up;
using image::sample_bytes;

struct Tiling {
  std::vector<Cut> cuts;  // For each axis.

  [[nodiscard]] Arrays box(Arrays whole) const {
    for (std::size_t i = 0; i < cuts.size(); ++i) whole.shape[i] = cuts[i].extent();
    return whole;
  }

  // Shortens the pieces along the axis where that adds the least halo, if any can be shortened.
  bool shrink() {
    Cut* best = nullptr;
    std::size_t best_piece = 0;
    std::size_t shortest = 1;
    const auto slack = [](const Cut& cut) { return cut.piece / (2 * cut.reach.radius + 1); };
    for (Cut& cut : cuts) {
      Cut smaller = cut;
      const std::size_t least = std::max(cut.reach.radius / 2, shortest);
      while (smaller.piece > least && smaller.extent() == cut.extent())
        smaller.piece = std::max(smaller.piece * 4 / 5, least);
      if (smaller.extent() < cut.extent() && (best == nullptr || slack(cut) > slack(*best))) {
        best = &cut;
        best_piece = smaller.piece;
      }
      // A shorter axis after a filtered one would count as channels, and change the passes.
      if (cut.reach.wraps || cut.reach.has_edges) shortest = max_channels + 1;
    }
    if (best != nullptr) best->piece = best_piece;
    return best != nullptr;
  }
};

struct Needs {
  std::uint64_t total = 0;
  std::uint64_t largest = 0;

  void add(std::uint64_t bytes) {
    total += bytes;
    largest = std::max(largest, bytes);
  }
};

Needs needs_of(const Plan& plan, std::size_t result_rows) {
  Needs needs;
  needs.add(plan.arrays.samples() * sample_bytes(plan.arrays.source));
  needs.add(result_rows * plan.arrays.samples(1) * sample_bytes(plan.arrays.result));
  const Schedule slabs = schedule(plan, {{0, result_rows}}, slabs_for(plan));
  for (const std::uint64_t bytes : buffers_of(plan, slabs)) needs.add(bytes);
  return needs;
}

Tiling choose_tiling(DeviceFilter& filter, const Plan& plan, std::size_t rows) {
  const DeviceInfo info = filter.queue().device().info();
  const std::uint64_t room = filter.queue().available_bytes() / 10 * 9;
  Tiling tiling;
  for (std::size_t i = 0; i < plan.reaches.size(); ++i)
    tiling.cuts.push_back({plan.arrays.shape[i], plan.reaches[i]});
  while (true) {
    const Needs needs = needs_of(Plan(filter.options(), tiling.box(plan.arrays)),
                                 std::min(rows, tiling.cuts.front().piece));
    if (needs.largest <= info.max_buffer_bytes && needs.total <= room) return tiling;
    if (tiling.shrink()) continue;
    throw needs.total > room ? detail::out_of_memory(info, needs.total, room)
                             : detail::buffer_too_large(info, needs.largest);
  }
}

// An array in host memory, with the bytes in a step along each axis.
struct Strided {
  Strided(const Shape& lengths, SampleType type, Placement placement = {})
      : shape(lengths), strides(lengths.size()), first(placement.first * sample_bytes(type)) {
    std::size_t bytes = sample_bytes(type);
    for (std::size_t i = shape.size(); i-- > 0; bytes *= shape[i]) strides[i] = bytes;
    if (placement.row_stride != 0) strides.front() = placement.row_stride * sample_bytes(type);
  }

  Shape shape;
  std::vector<std::size_t> strides;
  std::size_t first;
};

// A box's place along one axis of two arrays. In the first, it may go round the end.
struct Overlap {
  std::size_t from;
  std::size_t to;
  std::size_t count;
};

void copy_box(const void* source, const Strided& from, void* result, const Strided& to,
              const std::vector<Overlap>& box) {
  // The axes after this one are whole and packed in both arrays.
  std::size_t last = box.size() - 1;
  while (last > 0 && from.strides[last - 1] == box[last].count * from.strides[last] &&
         to.strides[last - 1] == from.strides[last - 1])
    --last;
  std::size_t lines = 1;
  for (std::size_t i = 0; i < last; ++i) lines *= box[i].count;
  const std::size_t step = from.strides[last];
  const std::size_t before_end = std::min(box[last].count, from.shape[last] - box[last].from);
  detail::parallel_each(lines, 16, [&](std::size_t line) {
    const std::byte* in = static_cast<const std::byte*>(source) + from.first;
    std::byte* out = static_cast<std::byte*>(result) + to.first + box[last].to * step;
    for (std::size_t i = last; i-- > 0; line /= box[i].count) {
      in += (box[i].from + line % box[i].count) % from.shape[i] * from.strides[i];
      out += (box[i].to + line % box[i].count) * to.strides[i];
    }
    out = std::copy_n(in + box[last].from * step, before_end * step, out);
    std::copy_n(in, (box[last].count - before_end) * step, out);
  });
}

}  // namespace

void filter_in_tiles(DeviceFilter& filter, const Plan& plan, const Window& window,
                     const void* source, void* result) {
  const Tiling tiling = choose_tiling(filter, plan, window.rows.count);
  const Arrays box = tiling.box(plan.arrays);
  Shape wanted = plan.arrays.shape;
  wanted.front() = window.rows.count;
  std::size_t tiles = 1;
  for (std::size_t i = 0; i < wanted.size(); ++i)
    tiles *= divide_up(wanted[i], tiling.cuts[i].piece);
  const Monitor& monitor = filter.options().monitor;
  if (tiles > 1)
    detail::log(monitor, LogLevel::info,
                fmt::format("blurring in {} tiles of {}", tiles, fmt::join(box.shape, " x ")));

  const Strided whole_source(plan.arrays.shape, box.source, window.source);
  const Strided whole_result(wanted, box.result, window.result);
  const Strided box_source(box.shape, box.source);
  const Strided box_result(box.shape, box.result);
  Queue& queue = filter.queue();
  auto from = queue.allocate<std::byte>(box.samples() * sample_bytes(box.source));
  const auto to = queue.allocate<std::byte>(std::min(wanted.front(), tiling.cuts.front().piece) *
                                            box_result.strides.front());
  if (box == plan.arrays && window.source.row_stride == 0 && window.result.row_stride == 0) {
    queue.write(from, {static_cast<const std::byte*>(source) + whole_source.first, from.size()});
    filter.launch(KernelArgument(from), KernelArgument(to), box, {window.rows});
    queue.read(to, {static_cast<std::byte*>(result) + whole_result.first, to.size()});
    return detail::checkpoint(monitor, "blurring", 1);
  }

  detail::HostArray<std::byte> packed(std::max(from.size(), to.size()));
  std::vector<Overlap> in(wanted.size());
  std::vector<Overlap> out(wanted.size());
  for (std::size_t tile = 0; tile < tiles; ++tile) {
    for (std::size_t i = wanted.size(), rest = tile; i-- > 0;) {
      const Cut& cut = tiling.cuts[i];
      const std::size_t pieces = divide_up(wanted[i], cut.piece);
      const std::size_t done = rest % pieces * cut.piece;
      const std::size_t first = done + (i == 0 ? window.rows.first : 0);
      in[i] = {cut.start_of(first), 0, cut.extent()};
      out[i] = {cut.offset_of(first), done, std::min(cut.piece, wanted[i] - done)};
      rest /= pieces;
    }
    copy_box(source, whole_source, packed.data(), box_source, in);
    queue.write(from, {packed.data(), from.size()});
    const Range rows{std::exchange(out.front().from, 0), out.front().count};
    filter.launch(KernelArgument(from), KernelArgument(to), box, {rows});
    queue.read(to, {packed.data(), rows.count * box_result.strides.front()});
    copy_box(packed.data(), box_result, result, whole_result, out);
    detail::checkpoint(monitor, "blurring",
                       static_cast<double>(tile + 1) / static_cast<double>(tiles));
  }
}

}  // namespace kernwell::blur
