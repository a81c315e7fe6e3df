#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <kernwell/queue.hpp>
#include <memory>

namespace kernwell {

/// Double samples, and any under a radius above 9,000, are summed in fp64, which the device must
/// support; all others in fp32.
template <class T>
concept ImageSample = std::same_as<T, std::uint8_t> || std::same_as<T, std::uint16_t> ||
    std::same_as<T, float> || std::same_as<T, double>;

/// Where an image lies in an array of samples. A pixel's channels are adjacent.
struct ImageLayout {
  std::size_t width = 0;  ///< Each side is at most 2^28 pixels.
  std::size_t height = 0;
  unsigned channels = 1;       ///< From 1 to 4.
  std::size_t row_stride = 0;  ///< In samples; 0 means width * channels.
  std::size_t first = 0;       ///< The index of the top left pixel's first sample.
};

/// What lies beyond an image's edge, here for the row "abcd". The names are SciPy's.
enum class Border {
  reflect,   ///< dcba|abcd|dcba
  mirror,    ///< dcb|abcd|cba
  nearest,   ///< aaaa|abcd|dddd
  constant,  ///< 0000|abcd|0000
  wrap,      ///< abcd|abcd|abcd
};

/// How a sum becomes an integer sample. `nearest` rounds ties to even.
enum class Rounding { nearest, floor };

/// All that decides a blur's result, apart from the pixels.
struct BlurOptions {
  double sigma_x = 0;  ///< In pixels, from 0, which leaves that axis as it is, to 1,000,000.
  double sigma_y = 0;
  Border border = Border::reflect;
  double truncate = 4;  ///< The radius is int(truncate * sigma + 0.5).
  /// If false, the weights are the Gaussian density itself and need not sum to 1, and the radius
  /// grows until the omitted tails are below a float's precision.
  bool normalized = true;
  Rounding rounding = Rounding::nearest;  ///< For integer samples, which also saturate.
  bool linear = false;                    ///< Integer colours are sRGB: blur in linear light.
  /// The last of 2 or 4 channels is alpha, and the colours are premultiplied by it during the blur.
  /// Set this to false if they are premultiplied already, or if the channels are unrelated.
  bool straight_alpha = true;
  Monitor monitor{};
};

/// A Gaussian blur that gives the same bytes on every device. It keeps its kernels and weights from
/// one image to the next. One thread may use it at a time.
class GaussianBlur {
 public:
  /// The device opens at the first image. Under "auto", the CPU takes over from a device that
  /// fails. Throws UsageError for options that are out of range.
  explicit GaussianBlur(const BlurOptions& options, DeviceRequest request = {});
  GaussianBlur(const BlurOptions& options, const Queue& queue);

  /// Blurs host arrays, which may overlap. An image that does not fit the device is tiled.
  template <ImageSample T>
  void apply(const T* source, const ImageLayout& source_layout, T* result,
             const ImageLayout& result_layout);

  /// Blurs one buffer into another, on the queue given to the constructor. Does not wait.
  template <ImageSample T>
  void apply(const Buffer<T>& source, const ImageLayout& source_layout, Buffer<T>& result,
             const ImageLayout& result_layout);

  /// Where the last image was blurred.
  [[nodiscard]] DeviceInfo device() const;

 private:
  class State;
  std::shared_ptr<State> engine_;
};

}  // namespace kernwell
