#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <kernwell/compare.hpp>
#include <kernwell/error.hpp>
#include <optional>

#include "runtime/compare_arrays.hpp"

namespace kernwell {
namespace {

// Maps a float to an integer, so that adjacent floats differ by 1 and both zeros are equal.
template <class Real>
std::uint64_t place_of(Real value) {
  using Bits = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;
  constexpr std::uint64_t zero = std::uint64_t{1} << 63;
  const auto magnitude = std::bit_cast<Bits>(std::abs(value));
  return std::signbit(value) ? zero - magnitude : zero + magnitude;
}

template <std::floating_point Real>
std::uint64_t ulps_between(Real a, Real b) {
  if (std::isnan(a) || std::isnan(b)) return std::isnan(a) == std::isnan(b) ? 0 : UINT64_MAX;
  return std::max(place_of(a), place_of(b)) - std::min(place_of(a), place_of(b));
}

template <std::integral Integer>
std::uint64_t ulps_between(Integer a, Integer b) {
  return static_cast<std::uint64_t>(std::max(a, b)) - static_cast<std::uint64_t>(std::min(a, b));
}

template <class Real>
Comparison compare_all(std::span<const Real> actual, std::span<const Real> expected) {
  if (actual.size() != expected.size())
    throw UsageError(
        fmt::format("cannot compare {} values with {}", actual.size(), expected.size()));
  Comparison found{.compared = actual.size()};
  for (std::size_t i = 0; i < actual.size(); ++i) {
    const std::uint64_t ulps = ulps_between(actual[i], expected[i]);
    if (ulps != 0 && found.differing++ == 0) found.first_index = i;
    if (ulps <= found.worst_ulp) continue;
    found.worst_ulp = ulps;
    found.worst_index = i;
    found.worst_actual = static_cast<double>(actual[i]);
    found.worst_expected = static_cast<double>(expected[i]);
  }
  return found;
}

// Takes the elements for whichever of the types has that size.
template <class... Types>
Comparison compare_as(std::size_t size, std::span<const std::byte> actual,
                      std::span<const std::byte> expected) {
  std::optional<Comparison> found;
  const auto attempt = [&]<class T>(T /*element*/) {
    const auto elements = [](std::span<const std::byte> bytes) {
      return std::span(reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T));
    };
    if (size == sizeof(T)) found = compare_all(elements(actual), elements(expected));
  };
  (attempt(Types{}), ...);
  if (!found) throw UsageError(fmt::format("cannot compare such numbers of {} bytes", size));
  return *found;
}

}  // namespace

Comparison detail::compare_arrays(const HostArgument& like, std::span<const std::byte> actual,
                                  std::span<const std::byte> expected) {
  if (like.kind == HostArgument::Kind::floats)
    return compare_as<float, double>(like.size, actual, expected);
  if (like.kind == HostArgument::Kind::signed_integers)
    return compare_as<std::int8_t, std::int16_t, std::int32_t, std::int64_t>(like.size, actual,
                                                                             expected);
  return compare_as<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>(like.size, actual,
                                                                               expected);
}

Comparison compare(std::span<const float> actual, std::span<const float> expected) {
  return compare_all(actual, expected);
}

Comparison compare(std::span<const double> actual, std::span<const double> expected) {
  return compare_all(actual, expected);
}

std::string to_string(const Comparison& comparison) {
  if (comparison.differing == 0) return fmt::format("all {} values are equal", comparison.compared);
  const std::string distance = comparison.worst_ulp == UINT64_MAX
                                   ? "a NaN"
                                   : fmt::format("{} ULP off", comparison.worst_ulp);
  return fmt::format(
      "{} of {} values differ, first at index {}; the worst is {} at index {}: {} instead of {}",
      comparison.differing, comparison.compared, comparison.first_index, distance,
      comparison.worst_index, comparison.worst_actual, comparison.worst_expected);
}

}  // namespace kernwell
