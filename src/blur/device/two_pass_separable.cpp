#include "blur/device/two_pass_separable.hpp"

#include <algorithm>
#include <bit>

#include "base/arithmetic.hpp"
#include "embedded/blur_columns_sources.hpp"
#include "embedded/blur_rows_sources.hpp"

namespace kernwell::blur {
namespace {

using detail::divide_up;
using detail::round_up;

constexpr std::size_t rows_per_item = 8;

std::size_t size_of(int count) { return static_cast<std::size_t>(count); }
std::size_t pixels_per_item(unsigned channels) { return channels == 1 ? 16 : 8; }
std::size_t tile_packs(unsigned group_size) { return std::min(group_size, 32U); }

// Narrow rows share a group. Its local memory grows with the number of rows.
std::size_t row_items(const Pass& pass, unsigned group_size) {
  const std::size_t runs =
      divide_up(pass.row_samples() / pass.channels, pixels_per_item(pass.channels));
  return std::min<std::size_t>(std::max<std::size_t>(std::bit_ceil(runs), 16), group_size);
}

detail::ProgramSource with_runs(detail::ProgramSource source, const std::vector<SourceFile>& files,
                                std::size_t places, std::size_t step) {
  source.files.insert(source.files.end(), files.begin(), files.end());
  source.options.defines.insert(
      {{"PLACES", std::to_string(places)}, {"STEP", std::to_string(step)}});
  return source;
}

// The kernels load the weights of a whole run at a time.
std::vector<float> padded(std::vector<float> weights) {
  weights.resize(round_up(weights.size(), TAP_BLOCK));
  return weights;
}

}  // namespace

detail::ProgramSource rows_program(const Pass& pass, unsigned group_size) {
  detail::ProgramSource source = packs_program(pass, group_size);
  source.options.defines["ROW_ITEMS"] = std::to_string(row_items(pass, group_size));
  return with_runs(std::move(source), embedded::blur_rows_sources(), pixels_per_item(pass.channels),
                   pass.channels);
}

detail::ProgramSource columns_program(const Pass& pass, unsigned group_size) {
  detail::ProgramSource source = packs_program(pass, group_size);
  source.options.defines["TILE_PACKS"] = std::to_string(tile_packs(group_size));
  return with_runs(std::move(source), embedded::blur_columns_sources(), rows_per_item,
                   PACK_SAMPLES);
}

TwoPassSeparable::TwoPassSeparable(const Pass& pass, Queue queue, unsigned group_size)
    : queue_(std::move(queue)),
      group_size_(group_size),
      row_items_(row_items(pass, group_size)),
      channels_(pass.channels),
      filter_rows_(rows_program(pass, group_size).build(queue_.device()).kernel("filter_rows")),
      filter_columns_(
          columns_program(pass, group_size).build(queue_.device()).kernel("filter_columns")),
      x_weights_(queue_.upload(padded(weights_in<float>(pass.x)))),
      y_weights_(queue_.upload(padded(weights_in<float>(pass.y)))),
      linear_table_(queue_.upload(pass.linear_table)),
      epilogue_(pass.epilogue_in<float>()) {}

// The intermediate has extra halo rows. Taking fewer images at a time, or vertical strips of one,
// keeps it within the size of the source in floats.
void TwoPassSeparable::launch(const Operands& operands, const TileRegion& region) {
  const std::size_t images = size_of(region.images);
  const std::size_t pixels = size_of(region.x.length) * size_of(region.y.length) * images;
  const std::size_t image_pixels =
      round_up(size_of(region.width), pixels_per_item(channels_)) *
      (size_of(region.height + 2 * region.y.radius) + 2 * rows_per_item);
  const std::size_t most = std::max<std::size_t>(pixels / image_pixels, 1);
  const std::size_t at_once = divide_up(images, divide_up(images, most));
  for (std::size_t first = 0; first < images; first += at_once) {
    TileRegion some = region;
    some.images = static_cast<int>(std::min(at_once, images - first));
    some.source_first += first * size_of(region.y.length) * region.source_stride;
    some.result_first += first * size_of(region.height) * region.result_stride;
    some.partial_first += first * size_of(region.height) * region.result_stride;
    launch_strips(operands, some, pixels);
  }
}

void TwoPassSeparable::launch_strips(const Operands& operands, const TileRegion& region,
                                     std::size_t most_pixels) {
  const std::size_t run = pixels_per_item(channels_);
  const std::size_t width = size_of(region.width);
  const std::size_t rows = size_of(region.height + 2 * region.y.radius) * size_of(region.images);
  const std::size_t stored_rows = rows + 2 * rows_per_item;
  const std::size_t max_runs = most_pixels / stored_rows / run;
  const std::size_t strips = divide_up(width, std::max<std::size_t>(max_runs, 1) * run);
  const std::size_t strip_width = round_up(divide_up(width, strips), run);
  const auto pitch = static_cast<std::uint32_t>(strip_width * channels_);
  const auto filtered = queue_.allocate<float>(stored_rows * pitch);

  const std::size_t across = tile_packs(group_size_);
  const std::size_t items_down =
      round_up(divide_up(size_of(region.height), rows_per_item), group_size_ / across) *
      size_of(region.images);
  for (const TileRegion& strip : vertical_strips(region, strip_width, channels_)) {
    const std::size_t runs = round_up(divide_up(size_of(strip.width), run), row_items_);
    queue_.launch(filter_rows_, runs * rows, operands.source, strip, x_weights_, linear_table_,
                  pitch, filtered);
    const std::size_t packs =
        round_up(divide_up(size_of(strip.width) * channels_, PACK_SAMPLES), across);
    queue_.launch(filter_columns_, packs * items_down, filtered, pitch / PACK_SAMPLES, strip,
                  y_weights_, linear_table_, epilogue_, operands.partial, operands.result);
  }
}

}  // namespace kernwell::blur
