#include "blur/verification.hpp"

#include <cmath>
#include <cstring>

#include "base/host_array.hpp"
#include "base/reporting.hpp"
#include "blur/cpu/blur.hpp"

namespace kernwell::blur {
namespace {

// What a pass that ends with an exact value would store.
double stored_by(const Pass& pass, double value) {
  if (pass.epilogue.is_integer != 0)
    return whole_number(clipped(value, pass.epilogue), pass.epilogue);
  if (pass.result == SampleType::float64) return value;
  const auto narrow = static_cast<float>(value);
  return pass.result == SampleType::float16 ? float_from_half(half_from_float(narrow)) : narrow;
}

double number_in(Half sample) { return float_from_half(sample.bits); }
double number_in(auto sample) { return static_cast<double>(sample); }

// Compares a result with the unrounded one. `last` is the pass that stored it.
template <class T>
void add_errors(const Pass& last, std::size_t channels, const T* result,
                std::span<const double> exact, Verification& found) {
  const unsigned top = image::top_level(last.result);
  for (std::size_t first = 0; first < exact.size(); first += channels) {
    bool differs = false;
    bool only_on_ties = last.epilogue.is_integer != 0;
    for (std::size_t i = first; i < first + channels; ++i) {
      const bool is_srgb = last.encodes_srgb && (!last.has_alpha || i + 1 != first + channels);
      const double value = is_srgb ? top * image::linear_to_srgb(exact[i]) : exact[i];
      const double expected = stored_by(last, value);
      const double got = number_in(result[i]);
      if (std::isfinite(expected)) found.largest = std::max(found.largest, std::abs(expected));
      if (got == expected || (std::isnan(got) && std::isnan(expected))) continue;
      differs = true;
      only_on_ties &=
          stored_by(last, value * (1 - 0x1p-21)) != stored_by(last, value * (1 + 0x1p-21));
      found.worst_error = std::isnan(got - expected)
                              ? HUGE_VAL
                              : std::max(found.worst_error, std::abs(got - expected));
    }
    ++found.pixels;
    found.differing += differs ? 1 : 0;
    found.on_ties += differs && only_on_ties ? 1 : 0;
  }
}

}  // namespace

double Verification::worst() const {
  return image::is_integer(type) || largest == 0 ? worst_error : worst_error / largest;
}

bool Verification::within_tolerance() const {
  const bool is_rare = type != SampleType::uint8 || (differing - on_ties) * 2000 <= pixels;
  return matches_cpu && (!image::is_integer(type) || (worst_error <= 1 && is_rare));
}

void verify(const FilterOptions& options, const Arrays& arrays, Range rows, const void* source,
            const void* result, Verification& found) {
  const Plan plan(options, arrays);
  const Plan in_doubles(options, {arrays.shape, arrays.source, SampleType::float64});
  const std::size_t row = arrays.samples(1);
  const std::size_t row_bytes = row * image::sample_bytes(arrays.result);
  // In slabs, since doubles take up to eight times the array's memory.
  const std::size_t slab =
      std::min(std::max((std::size_t{4} << 20) / row, rows.count / 16 + 1), rows.count);
  detail::HostArray<std::byte> on_cpu(slab * row_bytes);
  detail::HostArray<double> exact(slab * row);
  found.type = arrays.result;
  for (std::size_t done = 0; done < rows.count; done += slab) {
    const Window window{{rows.first + done, std::min(slab, rows.count - done)}};
    const std::byte* const given = static_cast<const std::byte*>(result) + done * row_bytes;
    filter_on_cpu(plan, window, source, on_cpu.data(), {});
    found.matches_cpu &= std::memcmp(on_cpu.data(), given, window.rows.count * row_bytes) == 0;
    filter_on_cpu(in_doubles, window, source, exact.data(), {});
    image::with_sample_type(arrays.result, [&]<class T>(T /*sample*/) {
      add_errors(plan.terms.back().back(), arrays.shape.back(), reinterpret_cast<const T*>(given),
                 {exact.data(), window.rows.count * row}, found);
    });
    detail::checkpoint(
        options.monitor, "verifying",
        static_cast<double>(done + window.rows.count) / static_cast<double>(rows.count));
  }
}

}  // namespace kernwell::blur
