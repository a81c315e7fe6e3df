#pragma once

#include <kernwell/program.hpp>
#include <vector>

#include "runtime/context.hpp"

namespace kernwell::detail {

// What one of Kernwell's own programs is built from, apart from any device, so that a compiler
// alone can check it. It gets only the core of the dialect, and runs only in one dimension.
struct ProgramSource {
  std::vector<SourceFile> files;
  ProgramOptions options;

  [[nodiscard]] BuildJob build_job(const Device& device) const;
  [[nodiscard]] Program build(const Device& device) const;
};

}  // namespace kernwell::detail
