#pragma once

#include <vector>

#include "runtime/context.hpp"

namespace kernwell::detail {

const FoundDevice& host_device();

// The back ends of one physical device, best first.
using PhysicalDevice = std::vector<const FoundDevice*>;

// A device's number is its place here: CUDA's GPUs in CUDA's order, other GPUs and accelerators,
// the CPU, simulators.
std::vector<PhysicalDevice> number_devices(const Discovery& cuda, const Discovery& opencl);

}  // namespace kernwell::detail
