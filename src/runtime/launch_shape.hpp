#pragma once

#include <kernwell/launch.hpp>

#include "runtime/program/program_state.hpp"

// The groups in which a kernel runs. Both throw UsageError. No work-items give no groups.
namespace kernwell::detail {

LaunchShape launch_shape(const KernelState& kernel, std::size_t work_items);
LaunchShape launch_shape(const KernelState& kernel, const Grid& grid);

}  // namespace kernwell::detail
