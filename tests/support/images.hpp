#pragma once

#include <cstring>
#include <kernwell/blur.hpp>
#include <limits>
#include <random>
#include <vector>

namespace kernwell::test {

template <ImageSample T>
constexpr double top_of = std::is_integral_v<T> ? std::numeric_limits<T>::max() : 0;

// Floats lie from 0 to 1. One sample in eight is 0, so that some pixels are transparent.
template <ImageSample T>
std::vector<T> noise(std::size_t samples) {
  std::mt19937_64 random(samples);
  std::uniform_real_distribution<double> pick(0, top_of<T> + 1);
  std::vector<T> values(samples);
  for (T& value : values) value = random() % 8 == 0 ? 0 : static_cast<T>(pick(random));
  return values;
}

template <ImageSample T>
std::vector<T> noise(const ImageLayout& layout) {
  return noise<T>(layout.width * layout.height * layout.channels);
}

template <ImageSample T>
std::vector<T> blurred_on_cpu(const std::vector<T>& samples, const ImageLayout& layout,
                              const BlurOptions& options, unsigned threads = 0) {
  std::vector<T> result(samples.size());
  GaussianBlur(options, DeviceRequest{.selector = "cpu", .threads = threads})
      .apply(samples.data(), layout, result.data(), layout);
  return result;
}

// Unlike ==, this tells zeros and NaNs apart by their bits.
template <class T>
bool same_bytes(const std::vector<T>& first, const std::vector<T>& second) {
  return first.size() == second.size() &&
         std::memcmp(first.data(), second.data(), first.size() * sizeof(T)) == 0;
}

inline constexpr std::array all_borders{Border::reflect, Border::mirror, Border::nearest,
                                        Border::constant, Border::wrap};

}  // namespace kernwell::test
