#include "blur/schedule.hpp"

#include <algorithm>
#include <optional>
#include <span>
#include <tuple>

namespace kernwell::blur {
namespace {

// Keeps a launch's places and counts of groups within 32 bits.
constexpr std::size_t longest_side = std::size_t{1} << 26;
constexpr std::size_t most_batch_samples = std::size_t{1} << 28;

// An array, from one of its samples on. Samples are counted as if it were packed.
struct View {
  std::size_t array;
  std::size_t first = 0;

  [[nodiscard]] View after(std::size_t samples) const { return {array, first + samples}; }
};

// The scratch arrays that a pass may write.
struct Scratch {
  std::size_t unused = scratch_array;  // This one and all later ones.
  std::optional<std::size_t> spare{};
};

// Leaves out the rows that the region does not reach, which a device might otherwise copy.
void drop_unread_rows(TileRegion& region) {
  Axis& y = region.y;
  const int first = std::max(region.top - y.radius, 0);
  const int end = std::min(region.top + region.height + y.radius, y.length);
  const bool is_wrapped = y.slope > 0 && end - first < region.height + 2 * y.radius;
  if (region.images != 1 || is_wrapped) return;
  region.source_first += static_cast<std::size_t>(first) * region.source_stride;
  region.top -= first;
  const int shift = (y.slope - 1) * first;
  y = {end - first, y.radius, y.slope, y.before + shift, y.after + shift};
}

// Compares the first passes of two terms of one plan. Each must be followed by another pass.
bool give_same_sums(const Pass& a, const Pass& b) {
  const auto traits = [](const Pass& pass) {
    const Axis& axis = pass.y.axis;
    return std::tie(pass.inner, pass.length, axis.slope, axis.before, axis.after, pass.y.is_odd,
                    pass.epilogue.headroom, pass.y.weights);
  };
  return traits(a) == traits(b);
}

class Scheduler {
 public:
  Scheduler(const Plan& plan, const Window& window, Slabs slabs)
      : plan_(plan), window_(window), slabs_(slabs) {}

  Schedule run() && {
    const std::size_t row = plan_.arrays.samples(1);
    const Range all{window_.rows.first * row, window_.rows.count * row};
    made_.sums.resize(scratch_array);
    if (plan_.terms.size() == 1) {
      add_passes(plan_.terms.front(), {source_array}, all, {result_array});
      return std::move(made_);
    }
    const Pass& lead = std::ranges::max_element(plan_.terms, {}, [](const auto& passes) {
                         return passes.front().inner;
                       })->front();
    each_slab(lead, all, [&](Range slab) {
      need(partial_array, slab.count);
      for (const std::vector<Pass>& passes : plan_.terms) {
        const bool is_last = &passes == &plan_.terms.back();
        slab_start_ = is_last ? slab.first - all.first : 0;
        add_passes(passes, {source_array}, slab,
                   {is_last ? result_array : partial_array, slab_start_});
      }
    });
    return std::move(made_);
  }

 private:
  template <class Visit>
  void each_slab(const Pass& pass, Range range, const Visit& visit) const {
    constexpr std::size_t million = std::size_t{1} << 20;
    std::size_t samples = std::max(plan_.arrays.samples() / 4, million);
    // With some rows to spare, so that the rounding below leaves no third slab.
    if (slabs_ == Slabs::halves) samples = 2 * samples + 7 * pass.inner;
    // Each slab reads its halo again, so it should have many rows.
    if (slabs_ == Slabs::small) samples = std::min(samples, std::max(4 * million, 64 * pass.inner));
    std::size_t rows = std::max<std::size_t>(samples / pass.inner, 1);
    if (rows > 8) rows -= rows % (rows >= pass.length ? pass.length : 8);
    for (std::size_t done = 0; done < range.count; done += rows * pass.inner)
      visit(Range{range.first + done, std::min(rows * pass.inner, range.count - done)});
  }

  void need(std::size_t array, std::size_t sums) {
    made_.sums.resize(std::max(made_.sums.size(), array + 1));
    made_.sums[array] = std::max(made_.sums[array], sums);
  }

  // Later passes filter later axes, so a slab of the first pass's rows is a whole array to them.
  // NOLINTNEXTLINE(misc-no-recursion): once for each axis.
  void add_passes(std::span<const Pass> passes, View from, Range range, View to,
                  Scratch free = {}) {
    if (passes.size() == 1) return add_pass(passes.front(), from, range, to);
    std::vector<Range> slabs;
    each_slab(passes.front(), range, [&](Range slab) { slabs.push_back(slab); });
    const View scratch{free.spare ? *free.spare : free.unused++};
    // Scratch that one slab reads in full can take the next pass's sums.
    free.spare =
        slabs.size() == 1 && from.array >= scratch_array ? std::optional(from.array) : std::nullopt;
    for (const Range slab : slabs) {
      need(scratch.array, slab.count);
      fill_scratch(passes.front(), from, slab, scratch);
      add_passes(passes.subspan(1), scratch, {0, slab.count}, to.after(slab.first - range.first),
                 free);
    }
  }

  // Terms often start alike: two of a volume's three derivatives only smooth along its first axis.
  void fill_scratch(const Pass& pass, View from, Range slab, View scratch) {
    if (from.array == source_array) {
      if (held_ != nullptr && held_slab_.first == slab.first && held_slab_.count == slab.count &&
          give_same_sums(*held_, pass))
        return;
      held_ = &pass;
      held_slab_ = slab;
    } else if (scratch.array == scratch_array) {
      held_ = nullptr;
    }
    add_pass(pass, from, slab, scratch);
  }

  // A range is the end of one line along the pass's axis, whole lines, and the start of another.
  void add_pass(const Pass& pass, View from, Range range, View to) {
    const std::size_t line = pass.length * pass.inner;
    const std::size_t most_lines =
        std::clamp<std::size_t>(most_batch_samples / line, 1, longest_side);
    for (std::size_t done = 0; done < range.count;) {
      const std::size_t start = (range.first + done) % line;
      const std::size_t samples = std::min(line - start, range.count - done);
      const std::size_t lines =
          samples == line ? std::min((range.count - done) / line, most_lines) : 1;
      const View first_line = from.after(range.first + done - start);
      const Range places{start / pass.inner, samples / pass.inner};
      if (pass.is_across)
        add_rows(pass, first_line, lines, places, to.after(done));
      else
        add_images(pass, first_line, lines, places, to.after(done));
      done += lines * samples;
    }
  }

  void add_rows(const Pass& pass, View from, std::size_t rows, Range pixels, View to) {
    TileRegion region = placed(from, to, pass.length * pass.inner);
    region.x = pass.x.axis;
    region.y = axis_with(Border::constant, rows);
    region.left = static_cast<int>(pixels.first);
    region.width = static_cast<int>(pixels.count);
    region.height = region.y.length;
    region.images = 1;
    made_.launches.push_back({&pass, from.array, to.array, region});
  }

  void add_images(const Pass& pass, View from, std::size_t images, Range rows, View to) {
    const std::size_t width = pass.inner / pass.channels;
    const std::size_t strip = pass.x.is_identity ? longest_side : width;
    for (std::size_t left = 0; left < width; left += strip) {
      TileRegion region =
          placed(from.after(left * pass.channels), to.after(left * pass.channels), pass.inner);
      region.x = pass.x.is_identity ? axis_with(Border::constant, std::min(strip, width - left))
                                    : pass.x.axis;
      region.y = pass.y.axis;
      region.top = static_cast<int>(rows.first);
      region.width = region.x.length;
      region.height = static_cast<int>(rows.count);
      region.images = static_cast<int>(images);
      drop_unread_rows(region);
      made_.launches.push_back({&pass, from.array, to.array, region});
    }
  }

  [[nodiscard]] Placement placed(View view, std::size_t row) const {
    if (view.array > result_array) return {view.first, row};
    const Placement& whole = view.array == source_array ? window_.source : window_.result;
    if (whole.row_stride == 0) return {whole.first + view.first, row};
    return {whole.first + view.first / row * whole.row_stride + view.first % row, whole.row_stride};
  }

  [[nodiscard]] TileRegion placed(View from, View to, std::size_t row) const {
    const Placement source = placed(from, row);
    const Placement result = placed(to, row);
    TileRegion region{};
    region.source_first = source.first;
    region.source_stride = source.row_stride;
    region.result_first = result.first;
    region.result_stride = result.row_stride;
    const bool has_partial = plan_.terms.size() > 1 && to.array < scratch_array;
    region.partial_first = has_partial ? to.first - slab_start_ : 0;
    return region;
  }

  const Plan& plan_;
  const Window& window_;
  Slabs slabs_;
  // The sample of a term's destination that the partial sums start at.
  std::size_t slab_start_ = 0;
  // The pass whose sums of a slab of the source are still in the first scratch array.
  const Pass* held_ = nullptr;
  Range held_slab_{};
  Schedule made_;
};

}  // namespace

Schedule schedule(const Plan& plan, const Window& window, Slabs slabs) {
  return Scheduler(plan, window, slabs).run();
}

}  // namespace kernwell::blur
