#include "blur/device/one_axis.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"
#include "embedded/blur_doubles_sources.hpp"
#include "embedded/blur_one_axis_sources.hpp"

namespace kernwell::blur {
namespace {

using detail::divide_up;

const Filter& filter_of(const Pass& pass) { return pass.is_across ? pass.x : pass.y; }

const char* kernel_type(SampleType type) {
  constexpr std::array names{"uchar", "signed char", "ushort", "short", "uint",  "int",
                             "ulong", "long",        "ushort", "float", "double"};
  return names.at(static_cast<std::size_t>(type));
}

// Along x, longer runs would scatter the stores of adjacent work-items further, and an even length
// would put their loads in the same banks of the cache.
std::size_t places_of(const Pass& pass) {
  if (pass.is_across) return 5;
  return pass.in_doubles || pass.y.is_odd ? 8 : 16;
}

LineTiles tiles_of(std::size_t lines, std::size_t runs) {
  const bool is_narrow = lines <= 256;
  const std::size_t tile_lines = is_narrow ? lines : 64;
  const std::size_t down = is_narrow ? 1 : divide_up(runs, 16);
  return {static_cast<uint>(tile_lines), static_cast<uint>(divide_up(runs, down)),
          static_cast<uint>(divide_up(lines, tile_lines)), static_cast<uint>(down)};
}

}  // namespace

detail::ProgramSource one_axis_program(const Pass& pass) {
  detail::ProgramSource source = base_program(pass);
  if (pass.in_doubles) source.files.push_back(embedded::blur_doubles_sources().front());
  source.files.push_back(embedded::blur_one_axis_sources().front());
  source.options.defines.insert({{"SOURCE", kernel_type(pass.source)},
                                 {"RESULT", kernel_type(pass.result)},
                                 {"SOURCE_IS_HALF", as_define(pass.source == SampleType::float16)},
                                 {"RESULT_IS_HALF", as_define(pass.result == SampleType::float16)},
                                 {"PLACES", std::to_string(places_of(pass))},
                                 {"IS_ACROSS", as_define(pass.is_across)},
                                 {"IS_ODD", as_define(filter_of(pass).is_odd)}});
  return source;
}

OneAxis::OneAxis(Pass pass, Queue queue)
    : pass_(std::move(pass)),
      queue_(std::move(queue)),
      filter_one_axis_(one_axis_program(pass_).build(queue_.device()).kernel("filter_one_axis")),
      linear_table_(queue_.upload(pass_.linear_table)) {
  if (pass_.in_doubles)
    double_weights_ = queue_.upload(filter_of(pass_).weights);
  else
    float_weights_ = queue_.upload(weights_in<float>(filter_of(pass_)));
}

void OneAxis::launch(const Operands& operands, const TileRegion& region) {
  const auto width = static_cast<std::size_t>(region.width);
  const auto height = static_cast<std::size_t>(region.height);
  const std::size_t places = places_of(pass_);
  const LineTiles tiles = pass_.is_across
                              ? tiles_of(pass_.channels, divide_up(width, places))
                              : tiles_of(width * pass_.channels, divide_up(height, places));
  const std::size_t planes = pass_.is_across ? height : static_cast<std::size_t>(region.images);
  const std::size_t items = planes * tiles.lines * tiles.runs * tiles.across * tiles.down;
  const auto with = [&]<class Sum>(const Buffer<Sum>& weights) {
    queue_.launch(filter_one_axis_, items, operands.source, region, tiles, weights,
                  static_cast<Sum>(pass_.cval), linear_table_, pass_.epilogue_in<Sum>(),
                  operands.partial, operands.result);
  };
  if (pass_.in_doubles) return with(double_weights_);
  with(float_weights_);
}

}  // namespace kernwell::blur
