#pragma once

#include <CLI/App.hpp>
#include <array>
#include <kernwell/gaussian_filter.hpp>
#include <optional>
#include <string_view>

namespace kernwell::cli {

// The order in which a flag lists its values.
constexpr std::string_view axis_letters = "XYZT";
using PerAxis = std::array<double, axis_letters.size()>;

// The flags that choose the filter.
struct FilterFlags {
  [[nodiscard]] bool crosses_pages() const { return sigmas[2] != 0 || sigmas[3] != 0; }
  // The Gaussian for one of the letters, as axis `index` of an array.
  [[nodiscard]] GaussianAxis along(std::size_t letter, std::size_t index) const;

  PerAxis sigmas{};
  PerAxis orders{};
  std::optional<PerAxis> high_sigmas;
  Border border = Border::reflect;
  bool separates_channels = false;
  std::optional<SampleType> type;
  FilterOptions options;  // Its axes are those of the letters.
};

void add_filter_flags(CLI::App& command, FilterFlags& flags);

// After parsing. Throws UsageError for flags that do not go together.
void finish_filter_flags(const CLI::App& command, FilterFlags& flags);

}  // namespace kernwell::cli
