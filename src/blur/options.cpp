#include "blur/options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <kernwell/error.hpp>

#include "image/levels.hpp"

namespace kernwell::blur {
namespace {

constexpr double max_sigma = 1e6;
constexpr unsigned max_order = 10;

void check_axis(const GaussianAxis& axis, const FilterOptions& options) {
  for (const double sigma : {axis.sigma, axis.high_sigma.value_or(0)}) {
    if (!(sigma >= 0 && sigma <= max_sigma))
      throw UsageError(
          fmt::format("sigma must lie from 0 to {}, and {} does not", max_sigma, sigma));
  }
  if (!options.normalized && axis.sigma != 0 && axis.sigma < 0.001)
    throw UsageError("an unnormalized blur grows without bound for a sigma under 0.001");
  if (axis.order > max_order)
    throw UsageError(fmt::format("an order is at most {}, not {}", max_order, axis.order));
  if (axis.order != 0 && options.kind != FilterKind::gaussian)
    throw UsageError("only the Gaussian filter itself takes an order");
  if (axis.high_sigma.value_or(axis.sigma) < axis.sigma)
    throw UsageError("the high sigma must be at least the low one, on every axis");
  if (std::ranges::count(options.axes, axis.axis, &GaussianAxis::axis) > 1)
    throw UsageError("axes must be unique");
}

}  // namespace

std::size_t Arrays::samples(std::size_t first_axis) const {
  std::size_t product = 1;
  for (std::size_t axis = first_axis; axis < shape.size(); ++axis) product *= shape[axis];
  return product;
}

bool is_plain_blur(const FilterOptions& options) {
  return options.kind == FilterKind::gaussian &&
         std::ranges::all_of(options.axes, [](const auto& axis) { return axis.order == 0; });
}

void check_options(const FilterOptions& options) {
  for (const GaussianAxis& axis : options.axes) check_axis(axis, options);
  if (!(options.truncate >= 0) || std::isinf(options.truncate))
    throw UsageError("truncate must be a finite number of sigmas, from 0 up");
  if (!std::isfinite(options.amount) || !std::isfinite(options.scale))
    throw UsageError("the amount and the scale must be finite numbers");
  if (!(options.least.value_or(-HUGE_VAL) <= options.most.value_or(HUGE_VAL)))
    throw UsageError("the least value of the result must not exceed the greatest");
  if (!is_plain_blur(options) && (options.linear || options.straight_alpha || !options.normalized))
    throw UsageError("only a plain blur can be in linear light, unnormalized or weighted by alpha");
}

void check_arrays(const FilterOptions& options, const Arrays& arrays) {
  const Shape& shape = arrays.shape;
  double samples = 1;
  for (const std::size_t length : shape) samples *= static_cast<double>(length);
  if (samples > 0x1p56) throw UsageError("that shape has more samples than any memory holds");
  if (options.axes.empty() && !shape.empty() && shape.front() > longest_axis)
    throw UsageError(fmt::format("the first axis has at most {} samples", longest_axis));
  for (const GaussianAxis& axis : options.axes) {
    if (axis.axis >= shape.size())
      throw UsageError(
          fmt::format("axis {} is out of range for an array of {} axes", axis.axis, shape.size()));
    if (shape[axis.axis] > longest_axis)
      throw UsageError(fmt::format("a filtered axis has at most {} samples", longest_axis));
    if (options.straight_alpha && axis.axis + 1 == shape.size())
      throw UsageError("the last axis holds the channels with their alpha, and takes no sigma");
  }
  if (options.linear && image::is_integer(arrays.source) &&
      (image::top_level(arrays.source) == 0 ||
       (image::is_integer(arrays.result) && arrays.result != arrays.source)))
    throw UsageError("linear light needs 8 or 16 unsigned bits, and the same or floats as result");
}

FilterOptions as_filter_options(const BlurOptions& options) {
  return {.axes = {{.axis = 0, .sigma = options.sigma_y, .border = options.border},
                   {.axis = 1, .sigma = options.sigma_x, .border = options.border}},
          .truncate = options.truncate,
          .rounding = options.rounding,
          .normalized = options.normalized,
          .linear = options.linear,
          .straight_alpha = options.straight_alpha,
          .monitor = options.monitor};
}

}  // namespace kernwell::blur
