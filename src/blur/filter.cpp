#include "blur/filter.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

namespace kernwell::blur {
namespace {

// Beyond this many sigmas, and one more for each order, a weight is negligible even in a double.
constexpr double max_sigmas_wide = 9;

// The Gaussian's samples from the centre outwards, with 1 at the centre.
std::vector<double> half_gaussian(double sigma, std::size_t radius) {
  std::vector<double> half{1};
  for (std::size_t i = 1; i <= radius; ++i) {
    const auto distance = static_cast<double>(i);
    half.push_back(std::exp(-(distance * distance) / (2 * sigma * sigma)));
  }
  return half;
}

double sum_of_both_halves(const std::vector<double>& half) {
  return 2 * std::accumulate(half.rbegin(), half.rend(), 0.0) - half.front();
}

// The least radius at which both axes together omit under 2^-24 of the full scale.
std::size_t untruncated_radius(const std::vector<double>& half, double divisor) {
  const double allowed = 0x1p-25 * divisor * divisor / sum_of_both_halves(half);
  std::size_t radius = half.size() - 1;
  for (double tail = 2 * half[radius]; radius > 0 && tail < allowed;) tail += 2 * half[--radius];
  return radius;
}

// The probabilists' Hermite polynomial: a Gaussian's derivative is the Gaussian times one.
double hermite(unsigned order, double x) {
  double before = 0;
  double value = 1;
  for (unsigned n = 0; n < order; ++n) before = std::exchange(value, x * value - n * before);
  return value;
}

// The weights of the centre and of the samples after it.
std::vector<double> half_weights(const GaussianAxis& gaussian, const FilterOptions& options) {
  const double sigma = gaussian.sigma;
  const double widest = (max_sigmas_wide + gaussian.order) * sigma;
  const double wanted =
      gaussian.radius ? static_cast<double>(*gaussian.radius) : options.truncate * sigma + 0.5;
  auto radius = static_cast<std::size_t>(std::min(wanted, widest));
  const double density_divisor = std::sqrt(2 * std::numbers::pi) * sigma;
  if (!options.normalized) {
    radius =
        std::max(radius, untruncated_radius(half_gaussian(sigma, static_cast<std::size_t>(widest)),
                                            density_divisor));
  }
  std::vector<double> half = half_gaussian(sigma, radius);
  const double divisor = (options.normalized ? sum_of_both_halves(half) : density_divisor) *
                         std::pow(sigma, gaussian.order);
  for (std::size_t i = 0; i <= radius; ++i)
    half[i] = half[i] * hermite(gaussian.order, static_cast<double>(i) / sigma) / divisor;
  return half;
}

// The nearest offset that reaches the same pixels as `distance` under the border mode.
std::ptrdiff_t folded_offset(std::ptrdiff_t distance, std::ptrdiff_t length, Border border) {
  if (border == Border::nearest) return std::min(distance, length - 1);
  if (border == Border::constant) return std::min(distance, length);
  const std::ptrdiff_t there_and_back = border == Border::reflect ? 2 * length : 2 * length - 2;
  const std::ptrdiff_t period =
      std::max<std::ptrdiff_t>(border == Border::wrap ? length : there_and_back, 1);
  const std::ptrdiff_t ahead = distance % period;
  return 2 * ahead <= period ? ahead : ahead - period;
}

std::vector<double> folded(const std::vector<double>& half, std::size_t length, Border border,
                           bool is_odd) {
  std::vector<double> sums{half.front()};
  for (std::ptrdiff_t distance = 1; distance < std::ssize(half); ++distance) {
    const std::ptrdiff_t offset =
        folded_offset(distance, static_cast<std::ptrdiff_t>(length), border);
    const auto place = static_cast<std::size_t>(std::abs(offset));
    sums.resize(std::max(sums.size(), place + 1));
    // The tap on the other side folds to the opposite offset, which at the centre is the same.
    const double opposite = is_odd ? -1 : 1;
    const double factor = offset > 0 ? 1 : opposite + (offset == 0 ? 1 : 0);
    sums[place] += factor * half[static_cast<std::size_t>(distance)];
  }
  return sums;
}

}  // namespace

Axis axis_with(Border border, std::size_t length, int radius) {
  const auto size = static_cast<int>(length);
  switch (border) {
    case Border::reflect: return {size, radius, -1, -1, 2 * size - 1};
    case Border::mirror: return {size, radius, -1, 0, 2 * size - 2};
    case Border::nearest: return {size, radius, 0, 0, size - 1};
    case Border::wrap: return {size, radius, 1, size, -size};
    case Border::constant: break;
  }
  return {size, radius, 0, -1, -1};
}

Filter::Filter(std::size_t length) : axis(axis_with(Border::constant, length)) {}

Filter::Filter(const GaussianAxis& gaussian, std::size_t length, const FilterOptions& options)
    : Filter(length) {
  const bool is_mean = gaussian.order == 0 && options.normalized;
  if (gaussian.sigma == 0 || (is_mean && length == 1 && gaussian.border != Border::constant))
    return;
  is_odd = gaussian.order % 2 != 0;
  const std::vector<double> half =
      folded(half_weights(gaussian, options), length, gaussian.border, is_odd);
  axis = axis_with(gaussian.border, length, static_cast<int>(half.size() - 1));
  weights.assign(half.rbegin(), half.rend());
  if (is_odd) {
    for (double& weight : weights) weight *= 2;
  } else {
    weights.insert(weights.end(), half.begin() + 1, half.end());
  }
  is_identity = !is_odd && weights == std::vector{1.0};
}

std::vector<float> Filter::float_weights() const {
  std::vector<float> rounded(weights.size());
  const auto centre = static_cast<std::size_t>(axis.radius);
  // From the centre outwards, each pair takes a few last places of what the earlier ones lack.
  double lacking = 0;
  for (std::size_t i = centre + 1; i-- > 0;) {
    const double count = i == centre ? 1 : 2;
    const double most = is_odd ? 0 : 0x1p-21 * std::abs(weights[i]);
    rounded[i] = static_cast<float>(weights[i] + std::clamp(lacking / count, -most, most));
    lacking += count * (weights[i] - rounded[i]);
    if (!is_odd) rounded[2 * centre - i] = rounded[i];
  }
  return rounded;
}

double Filter::make_headroom() {
  if (is_identity) return 1;
  double gain = 0;
  for (const double weight : weights) gain += std::abs(weight);
  const double headroom = std::exp2(std::ceil(std::log2(std::max(1.001 * gain, 1.0))));
  for (double& weight : weights) weight /= headroom;
  return headroom;
}

}  // namespace kernwell::blur
