#pragma once

#include <CLI/App.hpp>
#include <optional>
#include <string>
#include <vector>

#include "cli/blur/filter_flags.hpp"
#include "cli/console.hpp"
#include "image/image_file.hpp"

namespace kernwell::cli {

struct BlurFlags {
  std::vector<std::string> inputs;
  std::string output;
  std::string format;  // An extension.
  unsigned quality = 95;
  bool verifies = false;
  bool skips_srgb_curve = false;
  FilterFlags filter;
  DeviceRequest device;
  OutputFlags report;
};

void add_blur_command(CLI::App& command, void (*run)(BlurFlags));

struct BlurJob {
  std::string input;
  std::string output;
  std::optional<image::Format> format;  // If unset, the input's.
};

// Throws UsageError or FileError, before any work, if an output is unclear or would lose a file.
std::vector<BlurJob> jobs_of(const BlurFlags& flags);

}  // namespace kernwell::cli
