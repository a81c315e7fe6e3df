#include "blur/device/fused_separable.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"
#include "embedded/blur_fused_sources.hpp"

namespace kernwell::blur {
namespace {

using detail::divide_up;

constexpr std::size_t max_window_words = 28;

int rounded_up(int count, int unit) { return (count + unit - 1) / unit * unit; }

int halo_of(const Pass& pass) {
  return rounded_up(pass.x.axis.radius * static_cast<int>(pass.channels), PACK_SAMPLES);
}

std::size_t window_words(const Pass& pass, int own) {
  return static_cast<std::size_t>(own + 2 * halo_of(pass)) * image::sample_bytes(pass.source) / 4;
}

// The registers for the sums and two rows' windows. A work-item has 255, and needs some 35 besides.
std::size_t registers_for(const Pass& pass, int own) {
  return static_cast<std::size_t>(own) * pass.y.span() + 2 * window_words(pass, own);
}

// Two packs share the cost of decoding the halo.
int own_samples(const Pass& pass) {
  const bool takes_two = pass.source != SampleType::float32 &&
                         registers_for(pass, 2 * PACK_SAMPLES) <= 220 &&
                         window_words(pass, 2 * PACK_SAMPLES) <= max_window_words;
  return takes_two ? 2 * PACK_SAMPLES : PACK_SAMPLES;
}

// The work-items to launch per compute unit. Each band filters its halo rows again, so bands should
// be few; and a partly filled last wave takes as long as a full one. These counts fill a unit's 64
// Ki registers a whole number of times.
std::size_t items_per_unit(const Pass& pass) {
  const std::size_t registers = registers_for(pass, own_samples(pass));
  if (registers > 160) return 256;
  if (registers > 90) return 768;
  return registers > 64 ? 512 : 2048;
}

}  // namespace

bool can_fuse(const Pass& pass) {
  return takes_packs(pass) && pass.linear_table.empty() &&
         window_words(pass, PACK_SAMPLES) <= max_window_words &&
         std::max(pass.x.axis.radius, pass.y.axis.radius) <= MAX_FUSED_RADIUS;
}

detail::ProgramSource fused_program(const Pass& pass, unsigned group_size) {
  detail::ProgramSource source = packs_program(pass, group_size);
  source.files.push_back(embedded::blur_fused_sources().front());
  source.options.defines.insert({{"OWN", std::to_string(own_samples(pass))},
                                 {"HALO", std::to_string(halo_of(pass))},
                                 {"RADIUS_X", std::to_string(pass.x.axis.radius)},
                                 {"RADIUS_Y", std::to_string(pass.y.axis.radius)}});
  return source;
}

FusedSeparable::FusedSeparable(const Pass& pass, Queue queue, unsigned group_size)
    : queue_(std::move(queue)),
      program_(fused_program(pass, group_size).build(queue_.device())),
      channels_(static_cast<int>(pass.channels)),
      sample_bytes_(image::sample_bytes(pass.source)),
      own_(own_samples(pass)),
      halo_(halo_of(pass)),
      items_(items_per_unit(pass) * queue_.device().info().compute_units),
      epilogue_(pass.epilogue_in<float>()) {
  const auto copy_half = [](const Filter& filter, float* to) {
    const std::vector<float> weights = weights_in<float>(filter);
    std::copy(weights.begin() + filter.axis.radius, weights.end(), to);
  };
  copy_half(pass.x, weights_.x);
  copy_half(pass.y, weights_.y);
}

Margins FusedSeparable::margins_of(const TileRegion& region) const {
  const int before = region.left * channels_;
  const int covered = rounded_up(region.width * channels_, own_);
  Margins margins{0, 0, covered + 2 * halo_};
  if (((region.source_first + static_cast<unsigned>(before)) | region.source_stride) %
          PACK_SAMPLES !=
      0)
    return margins;
  margins.inner_first = rounded_up(std::max(halo_ - before, 0), own_);
  const int last_end = (region.x.length * channels_ - before - halo_) / own_ * own_;
  margins.inner_end = std::max(std::min(last_end, covered), margins.inner_first);
  margins.stride -= std::max(margins.inner_end - margins.inner_first - 2 * halo_, 0);
  return margins;
}

void FusedSeparable::launch(const Operands& operands, const TileRegion& region) {
  const Margins margins = margins_of(region);
  const auto images = static_cast<std::size_t>(region.images);
  const std::size_t copied =
      static_cast<std::size_t>(margins.stride) * static_cast<std::size_t>(region.y.length) * images;
  const auto copy = queue_.allocate<std::byte>(copied * sample_bytes_);
  queue_.launch(copy_margins_, copied, operands.source, region, margins, copy);
  const auto across = static_cast<std::size_t>(rounded_up(region.width * channels_, own_) / own_);
  const auto height = static_cast<std::size_t>(region.height);
  const std::size_t bands = std::max<std::size_t>(items_ / (across * images), 1);
  const std::size_t rows =
      std::max(divide_up(height, bands), static_cast<std::size_t>(2 * region.y.radius + 1));
  queue_.launch(fused_separable_, across * divide_up(height, rows) * images, operands.source, copy,
                region, margins, weights_, static_cast<int>(rows), epilogue_, operands.partial,
                operands.result);
}

}  // namespace kernwell::blur
