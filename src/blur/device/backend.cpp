#include "blur/device/backend.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <kernwell/error.hpp>

#include "blur/device/fused_separable.hpp"
#include "blur/device/one_axis.hpp"
#include "blur/device/two_pass_separable.hpp"
#include "embedded/blur_base_sources.hpp"
#include "embedded/blur_packs_sources.hpp"
#include "runtime/device_state.hpp"
#include "runtime/program/program_state.hpp"

namespace kernwell::blur {
namespace {

unsigned group_size_on(const DeviceInfo& device) {
  constexpr unsigned best_group_size = 64;
  static_assert(TAP_BLOCK % best_group_size == 0, "rows.cl stages whole groups of pixels");
  return std::min(best_group_size, detail::default_group_size(device));
}

// Mesa's llvmpipe silently ends a work-item's loops after 65,535 rounds in all, and unrolls few.
bool limits_loops(const DeviceInfo& device) { return device.name.starts_with("llvmpipe"); }

FusedTuning tuning_on(const DeviceInfo& device) {
  FusedTuning tuning{group_size_on(device), device.cuda_architecture != 0};
  if (limits_loops(device)) tuning.most_band_rows = 32;
  return tuning;
}

}  // namespace

bool takes_packs(const Pass& pass) {
  if (!pass.is_plain()) return false;
  if (!pass.x.is_identity && !pass.y.is_identity) return true;
  // Padding short rows would take many times the array's memory, and leave most work-items idle.
  constexpr std::size_t shortest_row = 64;
  // For a wide filter along y alone, rows.cl would only copy.
  return pass.row_samples() >= shortest_row && (can_fuse(pass) || pass.is_across);
}

detail::ProgramSource base_program(const Pass& pass) {
  return {embedded::blur_base_sources(),
          {.defines = {{"IN_DOUBLES", as_define(pass.in_doubles)},
                       {"CHANNELS", std::to_string(pass.channels)},
                       {"HAS_ALPHA", as_define(pass.has_alpha)},
                       {"PREMULTIPLIES", as_define(pass.premultiplies)},
                       {"UNPREMULTIPLIES", as_define(pass.unpremultiplies)},
                       {"DECODES_SRGB", as_define(pass.decodes_srgb)},
                       {"ENCODES_SRGB", as_define(pass.encodes_srgb)},
                       {"RESULT_TOP", std::to_string(image::top_level(pass.result))},
                       {"COMBINATION", std::to_string(pass.epilogue.combination)},
                       {"TAKES_ROOT", std::to_string(pass.epilogue.takes_root)},
                       {"RESULT_IS_INTEGER", std::to_string(pass.epilogue.is_integer)},
                       {"HAS_EPILOGUE", as_define(pass.has_epilogue)},
                       {"HAS_HEADROOM", as_define(pass.has_headroom())}}}};
}

detail::ProgramSource packs_program(const Pass& pass, unsigned group_size) {
  detail::ProgramSource source = base_program(pass);
  std::ranges::copy(embedded::blur_packs_sources(), std::back_inserter(source.files));
  source.options.defines.insert({{"SOURCE_BYTES", std::to_string(image::sample_bytes(pass.source))},
                                 {"RESULT_BYTES", std::to_string(image::sample_bytes(pass.result))},
                                 {"IS_BATCH", as_define(pass.is_batch)},
                                 {"AS_DENORMALS", "0"},
                                 {"OWN", std::to_string(PACK_SAMPLES)},
                                 {"VECTOR_PACKS", "1"},
                                 {"FLOORS", as_define(pass.epilogue.floors != 0)}});
  source.options.group_size = group_size;
  return source;
}

std::vector<detail::ProgramSource> programs_for(const Pass& pass, const DeviceInfo& device) {
  if (!takes_packs(pass)) return {one_axis_program(pass)};
  const unsigned group_size = group_size_on(device);
  if (can_fuse(pass)) return {fused_program(pass, tuning_on(device))};
  return {rows_program(pass, group_size), columns_program(pass, group_size)};
}

void require_radii_fit(const Pass& pass, const DeviceInfo& device) {
  constexpr int widest = 400;
  const int radius = std::max(pass.x.axis.radius, pass.y.axis.radius);
  if (!limits_loops(device) || radius <= widest) return;
  throw DeviceError(
      fmt::format("{} cuts long loops short, so it takes a filter's radius up to {}, and not {}; "
                  "choose another device",
                  detail::label(device), widest, radius));
}

std::unique_ptr<BlurBackend> make_backend(const Pass& pass, const Queue& queue) {
  if (!takes_packs(pass)) return std::make_unique<OneAxis>(pass, queue);
  const DeviceInfo device = queue.device().info();
  if (can_fuse(pass)) return std::make_unique<FusedSeparable>(pass, queue, tuning_on(device));
  return std::make_unique<TwoPassSeparable>(pass, queue, group_size_on(device));
}

std::vector<TileRegion> vertical_strips(const TileRegion& region, std::size_t strip_width,
                                        unsigned channels) {
  std::vector<TileRegion> strips;
  const auto width = static_cast<std::size_t>(region.width);
  for (std::size_t left = 0; left < width; left += strip_width) {
    TileRegion& strip = strips.emplace_back(region);
    strip.left += static_cast<int>(left);
    strip.width = static_cast<int>(std::min(strip_width, width - left));
    strip.result_first += left * channels;
    strip.partial_first += left * channels;
  }
  return strips;
}

std::uint64_t scratch_bytes(const Pass& pass, const TileRegion& region) {
  if (!takes_packs(pass)) return 0;
  if (can_fuse(pass)) return margins_bytes(pass, region);
  const auto wide = [](int count) { return static_cast<std::uint64_t>(count); };
  return sizeof(float) * pass.channels * (wide(region.x.length) + 64) *
         (wide(region.y.length) * wide(region.images) + 6);
}

}  // namespace kernwell::blur
