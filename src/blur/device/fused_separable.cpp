#include "blur/device/fused_separable.hpp"

#include <algorithm>
#include <cmath>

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

// More samples share the cost of decoding the halo, as far as a work-item's 255 registers go. Its
// loads and stores are quickest if each is one vector of 16 bytes at most.
int own_samples(const Pass& pass) {
  const std::size_t bytes =
      std::max(image::sample_bytes(pass.source), image::sample_bytes(pass.result));
  const auto fits = [&](int own) {
    const auto samples = static_cast<std::size_t>(own);
    const std::size_t words = window_words(pass, own);
    return samples * bytes <= 16 && words <= max_window_words &&
           samples * (pass.y.span() + (pass.has_epilogue ? 2 : 0)) + words <= 220;
  };
  if (pass.row_samples() % 16 == 0 && fits(16)) return 16;
  return fits(8) ? 8 : PACK_SAMPLES;
}

int vector_samples(const Pass& pass) {
  const int own = own_samples(pass);
  return pass.row_samples() % static_cast<std::size_t>(own) == 0 ? own : PACK_SAMPLES;
}

// The work-items that a compute unit runs at once, by an estimate of their registers. It has 64 Ki.
// Where either 256 or 384 may fit, 768 are a whole number of waves.
std::size_t items_per_unit(const Pass& pass) {
  const int own = own_samples(pass);
  const std::size_t sums = static_cast<std::size_t>(own) * pass.y.span();
  if (sums > 128) return 256;
  const std::size_t registers = sums + window_words(pass, own);
  return registers > 48 && registers <= 90 ? 512 : 768;
}

// Each band filters its halo rows again, and a partly filled wave takes as long as a full one.
// That is only a rough model, so more waves must promise a clear gain.
std::size_t band_rows(std::size_t height, std::size_t halo_rows, std::size_t band_items,
                      std::size_t wave) {
  std::size_t best = height;
  std::size_t least = SIZE_MAX;
  for (std::size_t more = 0; more < 4; ++more) {
    const std::size_t waves = divide_up(band_items, wave) + more;
    const std::size_t rows = std::max(divide_up(height, waves * wave / band_items), halo_rows + 1);
    constexpr std::size_t start_up_rows = 8;
    const std::size_t time = waves * (rows + halo_rows + start_up_rows);
    if (time + time / 4 >= least) continue;
    least = time;
    best = rows;
  }
  return best;
}

// Levels that are read as denormals are 2^149 times too small. The weights of the two axes make up
// for that between them, which changes no rounding unless a weight is extreme.
constexpr int x_exponent = 120;
constexpr int y_exponent = 149 - x_exponent;

bool has_extreme_weight(const Filter& filter) {
  return std::ranges::any_of(filter.weights, [](double weight) {
    return weight != 0 && (std::abs(weight) < 0x1p-90 || std::abs(weight) > 0x1p7);
  });
}

bool reads_denormals(const Pass& pass, FusedTuning tuning) {
  return tuning.has_fast_denormals && image::is_integer(pass.source) && !pass.premultiplies;
}

Margins margins_of(const Pass& pass, const TileRegion& region) {
  const auto channels = static_cast<int>(pass.channels);
  const int own = own_samples(pass);
  const int vector = vector_samples(pass);
  const int halo = halo_of(pass);
  const int before = region.left * channels;
  const int covered = rounded_up(region.width * channels, own);
  const int lead = rounded_up(halo, vector);
  Margins margins{0, 0, 0, covered + 2 * lead};
  const std::size_t first = region.source_first + static_cast<unsigned>(before);
  if ((first | region.source_stride) % static_cast<unsigned>(vector) != 0) return margins;
  margins.inner_first = rounded_up(std::max(halo - before, 0), own);
  const int last_end = (region.x.length * channels - before - halo) / own * own;
  margins.inner_end = std::max(std::min(last_end, covered), margins.inner_first);
  margins.skipped = std::max(margins.inner_end - margins.inner_first - 2 * lead, 0);
  margins.stride -= margins.skipped;
  return margins;
}

std::size_t source_rows(const TileRegion& region) {
  return static_cast<std::size_t>(region.y.length) * static_cast<std::size_t>(region.images);
}

std::size_t copy_bytes(const Pass& pass, const TileRegion& region) {
  return static_cast<std::size_t>(margins_of(pass, region).stride) * source_rows(region) *
         image::sample_bytes(pass.source);
}

// Rows that are not aligned are copied whole. Strips keep that copy well below one in floats.
std::vector<TileRegion> strips_of(const Pass& pass, const TileRegion& region) {
  if (margins_of(pass, region).skipped != 0) return {region};
  const auto width = static_cast<std::size_t>(region.width);
  const std::size_t floats = width * pass.channels * static_cast<std::size_t>(region.height) *
                             static_cast<std::size_t>(region.images);
  const std::size_t wanted = divide_up(5 * copy_bytes(pass, region), 3 * sizeof(float) * floats);
  const std::size_t strips = std::clamp<std::size_t>(wanted, 1, 8);
  return vertical_strips(region, detail::round_up(divide_up(width, strips), PACK_SAMPLES),
                         pass.channels);
}

}  // namespace

bool can_fuse(const Pass& pass) {
  const bool is_scalable = !image::is_integer(pass.source) ||
                           !(has_extreme_weight(pass.x) || has_extreme_weight(pass.y));
  return std::max(pass.x.axis.radius, pass.y.axis.radius) <= MAX_FUSED_RADIUS &&
         window_words(pass, PACK_SAMPLES) <= max_window_words && pass.linear_table.empty() &&
         is_scalable;
}

detail::ProgramSource fused_program(const Pass& pass, FusedTuning tuning) {
  detail::ProgramSource source = packs_program(pass, tuning.group_size);
  std::ranges::copy(embedded::blur_fused_sources(), std::back_inserter(source.files));
  auto& defines = source.options.defines;
  defines["AS_DENORMALS"] = as_define(reads_denormals(pass, tuning));
  defines["OWN"] = std::to_string(own_samples(pass));
  defines["VECTOR_PACKS"] = std::to_string(vector_samples(pass) / PACK_SAMPLES);
  defines["HALO"] = std::to_string(halo_of(pass));
  defines["RADIUS_X"] = std::to_string(pass.x.axis.radius);
  defines["RADIUS_Y"] = std::to_string(pass.y.axis.radius);
  return source;
}

std::uint64_t margins_bytes(const Pass& pass, const TileRegion& region) {
  std::size_t most = 0;
  for (const TileRegion& strip : strips_of(pass, region))
    most = std::max(most, copy_bytes(pass, strip));
  return most;
}

FusedSeparable::FusedSeparable(Pass pass, Queue queue, FusedTuning tuning)
    : pass_(std::move(pass)),
      queue_(std::move(queue)),
      program_(fused_program(pass_, tuning).build(queue_.device())),
      items_(items_per_unit(pass_) * std::max(queue_.device().info().compute_units, 1U)),
      most_band_rows_(tuning.most_band_rows),
      zeros_(queue_.upload(std::vector<std::byte>(2 * sizeof(uint) * max_window_words))) {
  const auto copy_half = [&](const Filter& filter, int exponent, float* to) {
    const std::vector<float> weights = weights_in<float>(filter);
    const float scale = reads_denormals(pass_, tuning) ? std::ldexp(1.0F, exponent) : 1;
    std::transform(weights.begin() + filter.axis.radius, weights.end(), to,
                   [&](float weight) { return weight * scale; });
  };
  copy_half(pass_.x, x_exponent, weights_.x);
  copy_half(pass_.y, y_exponent, weights_.y);
}

void FusedSeparable::launch(const Operands& operands, const TileRegion& region) {
  const auto copy = queue_.allocate<std::byte>(margins_bytes(pass_, region));
  for (const TileRegion& strip : strips_of(pass_, region)) launch_strip(operands, strip, copy);
}

void FusedSeparable::launch_strip(const Operands& operands, const TileRegion& region,
                                  const Buffer<std::byte>& copy) {
  const Margins margins = margins_of(pass_, region);
  queue_.launch(
      copy_margins_,
      static_cast<std::size_t>(margins.stride) * divide_up(source_rows(region), MARGIN_ROWS),
      operands.source, region, margins, copy);
  const auto images = static_cast<std::size_t>(region.images);
  const std::size_t across = divide_up(static_cast<std::size_t>(region.width) * pass_.channels,
                                       static_cast<std::size_t>(own_samples(pass_)));
  const auto height = static_cast<std::size_t>(region.height);
  const std::size_t rows =
      std::min(band_rows(height, pass_.y.span() - 1, across * images, items_), most_band_rows_);
  queue_.launch(fused_separable_, across * divide_up(height, rows) * images, operands.source, copy,
                zeros_, region, margins, weights_, static_cast<int>(rows),
                pass_.epilogue_in<float>(), operands.partial, operands.result);
}

}  // namespace kernwell::blur
