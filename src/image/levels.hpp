#pragma once

#include <array>
#include <cmath>
#include <kernwell/gaussian_filter.hpp>
#include <limits>
#include <string_view>
#include <utility>

// What a stored sample stands for. Header-only, so that the blur needs no codec library.
namespace kernwell::image {

// NumPy's names, in the order of SampleType.
constexpr std::array<std::string_view, 11> sample_type_names{
    "uint8",  "int8",  "uint16",  "int16",   "uint32", "int32",
    "uint64", "int64", "float16", "float32", "float64"};

// Returns visit(T{}), for the type's C++ type T.
template <class Visit>
constexpr auto with_sample_type(SampleType type, const Visit& visit) {
  switch (type) {
    case SampleType::uint8: return visit(std::uint8_t{});
    case SampleType::int8: return visit(std::int8_t{});
    case SampleType::uint16: return visit(std::uint16_t{});
    case SampleType::int16: return visit(std::int16_t{});
    case SampleType::uint32: return visit(std::uint32_t{});
    case SampleType::int32: return visit(std::int32_t{});
    case SampleType::uint64: return visit(std::uint64_t{});
    case SampleType::int64: return visit(std::int64_t{});
    case SampleType::float16: return visit(Half{});
    case SampleType::float32: return visit(float{});
    case SampleType::float64: break;
  }
  return visit(double{});
}

constexpr std::size_t sample_bytes(SampleType type) {
  return with_sample_type(type, [](auto sample) { return sizeof sample; });
}

constexpr bool is_integer(SampleType type) { return type < SampleType::float16; }

// The highest level of an unsigned 8- or 16-bit sample, and 0 for all others.
constexpr unsigned top_level(SampleType type) {
  if (type == SampleType::uint8) return 255;
  return type == SampleType::uint16 ? 65535 : 0;
}

// The least and the greatest double that the type holds; infinite for floats.
inline std::pair<double, double> range_of(SampleType type) {
  return with_sample_type(type, []<class T>(T) -> std::pair<double, double> {
    if constexpr (std::is_integral_v<T>) {
      const auto most = static_cast<double>(std::numeric_limits<T>::max());
      // As a double, a 64-bit maximum rounds up and out of range.
      return {static_cast<double>(std::numeric_limits<T>::min()),
              sizeof(T) == 8 ? std::nextafter(most, 0) : most};
    } else {
      return {-HUGE_VAL, HUGE_VAL};
    }
  });
}

// The sRGB transfer curve and its inverse, both on values from 0 to 1.
inline double srgb_to_linear(double value) {
  return value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4);
}

inline double linear_to_srgb(double light) {
  return light <= 0.04045 / 12.92 ? light * 12.92 : 1.055 * std::pow(light, 1 / 2.4) - 0.055;
}

}  // namespace kernwell::image
