#include "support/reference_blur.hpp"

#include <cmath>
#include <numbers>
#include <numeric>

namespace kernwell::test {
namespace {

// Walks back into the image one edge at a time.
std::optional<long> pixel_for(long place, long length, Border border) {
  while (place < 0 || place >= length) {
    switch (border) {
      case Border::constant: return std::nullopt;
      case Border::nearest: return place < 0 ? 0 : length - 1;
      case Border::wrap: place += place < 0 ? length : -length; break;
      case Border::reflect: place = place < 0 ? -1 - place : 2 * length - 1 - place; break;
      case Border::mirror:
        if (length == 1) return 0;
        place = place < 0 ? -place : 2 * length - 2 - place;
    }
  }
  return place;
}

// Row i holds each pixel's weight in result i.
std::vector<std::vector<double>> matrix_for(double sigma, std::size_t length,
                                            const BlurOptions& options) {
  const auto signed_length = static_cast<long>(length);
  const long radius = options.normalized
                          ? static_cast<long>(std::floor(options.truncate * sigma + 0.5))
                          : signed_length;
  std::vector<double> bell;
  for (long d = -radius; d <= radius; ++d)
    bell.push_back(d == 0 ? 1 : std::exp(-0.5 * std::pow(static_cast<double>(d) / sigma, 2)));
  const double divisor = options.normalized ? std::accumulate(bell.begin(), bell.end(), 0.0)
                                            : sigma * std::sqrt(2 * std::numbers::pi);
  std::vector matrix(length, std::vector<double>(length));
  for (std::size_t i = 0; i < length; ++i) {
    for (std::size_t tap = 0; tap < bell.size(); ++tap) {
      if (const auto pixel =
              pixel_for(static_cast<long>(i + tap) - radius, signed_length, options.border))
        matrix[i][static_cast<std::size_t>(*pixel)] += bell[tap] / divisor;
    }
  }
  return matrix;
}

std::vector<double> along(const std::vector<double>& samples, std::size_t step,
                          const std::vector<std::vector<double>>& matrix) {
  std::vector<double> sums(samples.size());
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const std::size_t place = i / step % matrix.size();
    for (std::size_t other = 0; other < matrix.size(); ++other)
      sums[i] += matrix[place][other] * samples[i - place * step + other * step];
  }
  return sums;
}

}  // namespace

std::vector<double> reference_blur(std::vector<double> samples, const ImageLayout& layout,
                                   const BlurOptions& options, double top) {
  if (options.sigma_x == 0 && options.sigma_y == 0) return samples;
  const std::size_t channels = layout.channels;
  const bool has_alpha = options.straight_alpha && channels % 2 == 0;
  const bool is_linear = options.linear && top != 0;
  const auto change_colours = [&](const auto& change) {
    for (std::size_t i = 0; i < samples.size(); ++i) {
      const std::size_t last = i - i % channels + channels - 1;
      if (!has_alpha || i != last) samples[i] = change(samples[i], has_alpha ? samples[last] : 1);
    }
  };
  change_colours([&](double colour, double alpha) {
    if (!is_linear) return colour * alpha;
    const double v = colour / top;
    return alpha * (v <= 0.04045 ? v / 12.92 : std::pow((v + 0.055) / 1.055, 2.4));
  });
  samples =
      along(samples, channels * layout.width, matrix_for(options.sigma_y, layout.height, options));
  samples = along(samples, channels, matrix_for(options.sigma_x, layout.width, options));
  change_colours([&](double colour, double alpha) {
    const double v = alpha != 0 ? colour / alpha : 0;
    if (!is_linear) return v;
    return top * (v <= 0.0031308 ? 12.92 * v : 1.055 * std::pow(v, 1 / 2.4) - 0.055);
  });
  return samples;
}

}  // namespace kernwell::test
