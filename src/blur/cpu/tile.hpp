#pragma once

#include <vector>

#include "blur/cpu/samples.hpp"
#include "blur/cpu/sums.hpp"

namespace kernwell::blur::cpu {

struct Span {
  int first = 0;
  int end = 0;
};

// One launch of a pass, as all its tiles see it.
template <class Sum>
struct Work {
  const Pass& pass;
  const TileRegion& region;
  detail::InstructionSet set;
  const std::byte* source;  // Each at the start of its array.
  const Sum* partial;
  std::byte* result;
  std::vector<Sum> x_weights = weights_in<Sum>(pass.x);
  std::vector<Sum> y_weights = weights_in<Sum>(pass.y);
  std::size_t source_bytes = image::sample_bytes(pass.source);
  std::size_t result_bytes = image::sample_bytes(pass.result);
};

// Filters a rectangle of the result from top to bottom. The filtered rows that are still needed lie
// in a ring, which is narrow enough to stay in the cache.
template <class Sum>
class Tile {
 public:
  Tile(const Work<Sum>& work, Span columns, Span rows)
      : work_(work),
        pass_(work.pass),
        region_(work.region),
        columns_(columns),
        rows_(rows),
        count_(samples(columns.end - columns.first)),
        window_(pass_.y.span() + batch - 1),
        holds_all_rows_(window_.size() >= static_cast<std::size_t>(region_.y.length)) {
    // An odd number of cache lines, so that rows do not compete for the same sets.
    const std::size_t pitch = ((count_ + line_sums - 1) / line_sums | 1) * line_sums;
    const std::size_t ring_rows =
        pass_.y.is_identity ? 0
                            : std::min(window_.size(), static_cast<std::size_t>(region_.y.length));
    const std::size_t decoded = pitch + samples(2 * region_.x.radius);
    memory_.resize(((ring_rows + batch + 1) * pitch + decoded) / line_sums + 2);
    ring_ = {memory_.front().sums.data(), pitch};
    totals_ = {ring_[ring_rows], pitch};
    border_row_ = totals_[batch];
    decoded_ = totals_[batch + 1];
    std::fill_n(border_row_, pitch + decoded, static_cast<Sum>(pass_.cval));
  }

  template <class Simd>
  void run(std::size_t image) {
    image_ = image;
    for (int row = rows_.first; pass_.y.is_identity && row < rows_.end; ++row) {
      filter_row<Simd>(region_.top + row, totals_[0]);
      store_row(row, totals_[0]);
    }
    if (pass_.y.is_identity) return;
    for (int row = 0; holds_all_rows_ && row < region_.y.length; ++row)
      filter_row<Simd>(row, ring_[static_cast<std::size_t>(row)]);
    int place = region_.top + rows_.first - region_.y.radius;
    for (std::size_t i = batch; i < window_.size(); ++i) window_[i] = next_row<Simd>(place++);
    for (int top = rows_.first; top < rows_.end; top += static_cast<int>(batch)) {
      std::shift_left(window_.begin(), window_.end(), batch);
      for (const Sum*& row : std::span(window_).last(batch)) row = next_row<Simd>(place++);
      const auto rows = std::min(batch, static_cast<std::size_t>(rows_.end - top));
      filter_columns<Simd>(rows);
      for (std::size_t i = 0; i < rows; ++i) store_row(top + static_cast<int>(i), totals_[i]);
    }
  }

 private:
  static constexpr std::size_t line_sums = cache_line / sizeof(Sum);

  struct alignas(cache_line) CacheLine {
    std::array<Sum, line_sums> sums;
  };

  [[nodiscard]] std::size_t samples(int pixels) const {
    return static_cast<std::size_t>(pixels) * pass_.channels;
  }

  // The hardware prefetcher does not predict the jump from one short row to the next.
  static void prefetch(const void* first, std::size_t bytes) {
    const auto* const start = static_cast<const std::byte*>(first);
    for (std::size_t i = 0; i < bytes; i += cache_line) __builtin_prefetch(start + i, 0, 2);
    __builtin_prefetch(start + bytes - 1, 0, 2);
  }

  template <class Simd>
  const Sum* next_row(int place) {
    const int row = pixel_at(place, region_.y);
    if (row < 0) return border_row_;
    if (holds_all_rows_) return ring_[static_cast<std::size_t>(row)];
    Sum* const slot = ring_[next_slot_];
    if (++next_slot_ == window_.size()) next_slot_ = 0;
    filter_row<Simd>(row, slot);
    return slot;
  }

  template <class Simd>
  void filter_row(int row, Sum* filtered) {
    decode_row(row, pass_.x.is_identity ? filtered : decoded_);
    if (pass_.x.is_identity) return;
    const std::span<const Sum> weights = work_.x_weights;
    if (!pass_.x.is_odd)
      return sum_across<Simd>(decoded_, pass_.channels, weights, count_, filtered);
    sum_pairs<Simd>([&](std::size_t place) { return decoded_ + place * pass_.channels; }, weights,
                    count_, filtered);
  }

  template <class Simd>
  void filter_columns(std::size_t rows) {
    const std::span<const Sum> weights = work_.y_weights;
    if (!pass_.y.is_odd) return sum_down<Simd>(window_.data(), weights, count_, totals_);
    for (std::size_t i = 0; i < rows; ++i) {
      sum_pairs<Simd>([&](std::size_t place) { return window_[i + place]; }, weights, count_,
                      totals_[i]);
    }
  }

  // With the halo on both sides. Places in a constant border are never written, and so keep cval.
  [[gnu::noinline]] void decode_row(int row, Sum* values) const {
    constexpr int rows_ahead = 4;
    const Axis& axis = region_.x;
    const Span places{region_.left + columns_.first - axis.radius,
                      region_.left + columns_.end + axis.radius};
    const Span inside{std::max(places.first, 0), std::min(places.end, axis.length)};
    const std::size_t size = work_.source_bytes;
    const std::size_t stack_row =
        image_ * static_cast<std::size_t>(region_.y.length) + static_cast<std::size_t>(row);
    const std::byte* const pixels =
        work_.source + (region_.source_first + stack_row * region_.source_stride) * size;
    const std::byte* const first = pixels + samples(inside.first) * size;
    const std::size_t count = samples(inside.end - inside.first);
    if (row + rows_ahead < region_.y.length)
      prefetch(first + rows_ahead * region_.source_stride * size, count * size);
    const auto at = [&](int place) { return values + samples(place - places.first); };
    decode(pass_, work_.set, first, count, at(inside.first));
    for (const Span outside : {Span{places.first, inside.first}, Span{inside.end, places.end}}) {
      for (int place = outside.first; place < outside.end; ++place) {
        const int pixel = pixel_at(place, axis);
        if (pixel >= inside.first && pixel < inside.end)
          copy_pixel(at(pixel), at(place));
        else if (pixel >= 0)
          decode(pass_, work_.set, pixels + samples(pixel) * size, pass_.channels, at(place));
      }
    }
  }

  // Not a call of memmove, which would take longer than filtering a short row.
  void copy_pixel(const Sum* from, Sum* to) const {
    for (std::size_t c = 0; c < max_channels; ++c) {
      if (c < pass_.channels) to[c] = from[c];
    }
  }

  [[gnu::noinline]] void store_row(int row, Sum* sums) const {
    const std::size_t stack_row =
        image_ * static_cast<std::size_t>(region_.height) + static_cast<std::size_t>(row);
    const std::size_t place = stack_row * region_.result_stride + samples(columns_.first);
    const std::size_t size = work_.result_bytes;
    std::byte* const to = work_.result + (region_.result_first + place) * size;
    const Sum* const partial =
        reads_partial(pass_.epilogue) ? work_.partial + region_.partial_first + place : nullptr;
    if (rows_.end - row > static_cast<int>(batch)) {
      prefetch(to + batch * region_.result_stride * size, count_ * size);
      if (partial != nullptr)
        prefetch(partial + batch * region_.result_stride, count_ * sizeof(Sum));
    }
    encode(pass_, work_.set, sums, partial, count_, to);
  }

  const Work<Sum>& work_;
  const Pass& pass_;
  const TileRegion& region_;
  Span columns_;
  Span rows_;
  std::size_t count_;  // Samples in a row of the tile.
  std::vector<const Sum*> window_;
  bool holds_all_rows_;  // Then each row is filtered once, however often the border repeats it.
  std::vector<CacheLine> memory_;
  Rows<Sum> ring_{};
  Rows<Sum> totals_{};
  Sum* border_row_;
  Sum* decoded_;
  std::size_t image_ = 0;
  std::size_t next_slot_ = 0;
};

}  // namespace kernwell::blur::cpu
