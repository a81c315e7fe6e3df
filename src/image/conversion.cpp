// From one type of sample, colour model, alpha mode and transfer function to another.
#include <Imath/half.h>

#include <algorithm>
#include <array>

#include "base/parallel.hpp"
#include "image/image.hpp"

namespace kernwell::image {
namespace {

using Curve = double (*)(double);

Curve curve_between(Transfer from, Transfer to) {
  if (from == to || from == Transfer::none || to == Transfer::none) return nullptr;
  return to == Transfer::srgb ? linear_to_srgb : srgb_to_linear;
}

float unpremultiplied(float colour, float alpha) { return alpha != 0 ? colour / alpha : 0; }

// Up to four colours, and then the alpha, each from 0 to 1.
using Pixel = std::array<float, 5>;

Pixel as_grey_or_rgb(const Image& image, std::size_t index, float full_scale) {
  const auto level = [&](unsigned channel) {
    const std::size_t place = index * image.layout.channels + channel;
    return static_cast<float>(sample_at(image.bytes.data(), image.type, place)) / full_scale;
  };
  const unsigned colours = image.colour_channels();
  Pixel pixel{0, 0, 0, 0, image.has_alpha() ? level(colours) : 1};
  for (unsigned i = 0; i < colours; ++i) pixel.at(i) = level(i);
  if (image.metadata.colours == Colours::white_is_zero) pixel[0] = 1 - pixel[0];
  for (unsigned i = 0; i < 3 && image.metadata.colours == Colours::cmyk; ++i)
    pixel.at(i) = (1 - pixel.at(i)) * (1 - pixel[3]);
  return pixel;
}

}  // namespace

double sample_at(const void* samples, SampleType type, std::size_t index) {
  return with_sample_type(type, [&]<class T>(T /*sample*/) {
    const T sample = static_cast<const T*>(samples)[index];
    if constexpr (std::is_same_v<T, Half>)
      return double{imath_half_to_float(sample.bits)};
    else
      return static_cast<double>(sample);
  });
}

void store_sample(double value, void* samples, SampleType type, std::size_t index) {
  with_sample_type(type, [&]<class T>(T /*sample*/) {
    T& sample = static_cast<T*>(samples)[index];
    if constexpr (std::is_same_v<T, Half>) {
      sample.bits = imath_float_to_half(static_cast<float>(value));
    } else if constexpr (std::is_integral_v<T>) {
      const auto [least, most] = range_of(sample_type_of<T>);
      sample = static_cast<T>(std::isnan(value) ? 0 : std::rint(std::clamp(value, least, most)));
    } else {
      sample = static_cast<T>(value);
    }
  });
}

Image converted(const Image& image, SampleType type, bool is_premultiplied, Transfer transfer) {
  const Curve curve = curve_between(image.metadata.transfer, transfer);
  const unsigned colours = std::min(image.colour_channels(), 3U);
  const unsigned channels = colours + (image.has_alpha() ? 1 : 0);
  Image result(image.layout.width, image.layout.height, channels, type);
  const auto from_scale = static_cast<float>(image.full_scale());
  const auto to_scale = static_cast<float>(result.full_scale());
  const bool was_premultiplied = image.metadata.is_premultiplied;
  // The curve applies to a colour by itself, and not to its product with alpha.
  const bool needs_alpha = is_premultiplied != was_premultiplied || curve != nullptr;
  detail::parallel_each(image.layout.width * image.layout.height, 4096, [&](std::size_t index) {
    Pixel pixel = as_grey_or_rgb(image, index, from_scale);
    const float alpha = needs_alpha ? pixel.back() : 1;
    for (float& value : std::span(pixel).first(colours)) {
      if (was_premultiplied) value = unpremultiplied(value, alpha);
      if (curve != nullptr) value = static_cast<float>(curve(value));
      if (is_premultiplied) value *= alpha;
    }
    pixel.at(colours) = pixel.back();
    for (unsigned i = 0; i < channels; ++i)
      store_sample(pixel.at(i) * to_scale, result.bytes.data(), type, index * channels + i);
  });
  const Colours model = std::exchange(result.metadata, image.metadata).colours;
  result.metadata.colours = model;
  result.metadata.maxval = 0;
  result.metadata.is_premultiplied = is_premultiplied;
  if (image.metadata.colours == Colours::cmyk) result.metadata.icc_profile.clear();
  if (curve != nullptr) result.metadata.transfer = transfer;
  return result;
}

}  // namespace kernwell::image
