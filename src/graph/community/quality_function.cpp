#include "graph/community/quality_function.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <kernwell/error.hpp>
#include <numeric>

namespace kernwell::graph {

using std::uint32_t;

QualityFunction::QualityFunction(const WeightScale& scale, Objective objective, double resolution)
    : scale_(scale), objective_(objective), resolution_(resolution) {
  check_resolution(resolution);
}

float QualityFunction::scaled_resolution() const {
  const auto total = static_cast<double>(std::max<std::uint64_t>(scale_.total_strength, 1));
  // A light vertex's gain from joining nearly the whole graph is below the rounding error of a
  // score. This factor makes it join, or it would be left as a community of its own.
  constexpr double leniency = 1 - 0x1p-21;
  const auto directed = static_cast<double>(scale_.directed_total);
  const double scaled_resolution =
      objective_ == Objective::cpm ? std::ldexp(resolution_, scale_.exponent)
      : directed != 0              ? leniency * resolution_ * total / 2 / (directed * directed)
                                   : leniency * resolution_ / total;
  // Devices disagree about denormals, and beyond these bounds no choice changes.
  return scaled_resolution < 0x1p-100 ? 0 : static_cast<float>(std::min(scaled_resolution, 0x1p64));
}

double QualityFunction::quality(const CommunityStats& stats) const {
  if (scale_.total_strength == 0) return 0;
  const auto total = static_cast<double>(scale_.total_strength);
  const double inside = static_cast<double>(scale_.total_strength - stats.cut) / total;
  double squares = 0;
  if (const auto directed = static_cast<double>(scale_.directed_total); directed != 0) {
    for (const std::uint64_t sums : stats.totals)
      squares += static_cast<double>(sums >> 32) * static_cast<double>(sums & UINT32_MAX);
    return inside - resolution_ * squares / (directed * directed);
  }
  for (const std::uint64_t strength : stats.totals) {
    squares += static_cast<double>(strength) * static_cast<double>(strength);
  }
  const double cost = objective_ == Objective::cpm
                          ? std::ldexp(resolution_ * squares / total, scale_.exponent)
                          : resolution_ * (squares / (total * total));
  return inside - cost;
}

// Most communities of a sparse graph are tiny. Those are numbered by counting, without a sort.
std::vector<uint32_t> numbers_by_size(const std::vector<uint32_t>& sizes) {
  std::array<uint32_t, 256> next_of_size{};
  std::vector<std::uint64_t> sort_keys;
  for (uint32_t i = 0; i < sizes.size(); ++i) {
    if (sizes[i] < next_of_size.size()) {
      ++next_of_size[sizes[i]];
    } else {
      sort_keys.push_back(std::uint64_t{~sizes[i]} << 32 | i);
    }
  }
  std::ranges::sort(sort_keys);
  std::vector<uint32_t> numbers(sizes.size());
  uint32_t next = 0;
  for (const std::uint64_t key : sort_keys) numbers[static_cast<uint32_t>(key)] = next++;
  std::exclusive_scan(next_of_size.rbegin(), next_of_size.rend(), next_of_size.rbegin(), next);
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    if (sizes[i] < next_of_size.size()) numbers[i] = next_of_size[sizes[i]]++;
  }
  return numbers;
}

void check_resolution(double resolution) {
  if (resolution >= 0 && resolution <= max_resolution) return;
  throw UsageError(fmt::format("the resolution is {}; it must lie from 0 to 1e12", resolution));
}

void check_labels(std::span<const uint32_t> labels, std::size_t vertices) {
  if (labels.size() != vertices) {
    throw UsageError(fmt::format("{} labels were given for {} vertices", labels.size(), vertices));
  }
  if (!labels.empty() && std::ranges::max(labels) >= vertices) {
    throw UsageError(fmt::format("every label must be below the number of vertices, {}", vertices));
  }
}

}  // namespace kernwell::graph
