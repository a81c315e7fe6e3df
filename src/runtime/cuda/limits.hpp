#pragma once

#include <string>

#include "runtime/discovery/driver_report.hpp"
#include "runtime/program/user_source.hpp"

namespace kernwell::detail::cuda {

// Ends a compile error on a CUDA device: what the source uses that the dialect lacks there, and
// which OpenCL device would take it.
std::string advice_on_limits(const UserSource& source, const FoundDevice& device);

}  // namespace kernwell::detail::cuda
