#include "blur/device/one_axis.hpp"

#include "embedded/blur_doubles_sources.hpp"
#include "embedded/blur_one_axis_sources.hpp"

namespace kernwell::blur {
namespace {

const Filter& filter_of(const Pass& pass) { return pass.is_across ? pass.x : pass.y; }

const char* kernel_type(SampleType type) {
  constexpr std::array names{"uchar", "signed char", "ushort", "short", "uint",  "int",
                             "ulong", "long",        "ushort", "float", "double"};
  return names.at(static_cast<std::size_t>(type));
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
  const std::size_t samples = static_cast<std::size_t>(region.width) * pass_.channels *
                              static_cast<std::size_t>(region.height) *
                              static_cast<std::size_t>(region.images);
  const auto with = [&]<class Sum>(const Buffer<Sum>& weights) {
    queue_.launch(filter_one_axis_, samples, operands.source, region, weights,
                  static_cast<Sum>(pass_.cval), linear_table_, pass_.epilogue_in<Sum>(),
                  operands.partial, operands.result);
  };
  if (pass_.in_doubles) return with(double_weights_);
  with(float_weights_);
}

}  // namespace kernwell::blur
