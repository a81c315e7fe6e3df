#pragma once

#include <kernwell/device.hpp>
#include <memory>
#include <vector>

#include "runtime/opencl/api.hpp"

namespace kernwell::detail::opencl {

struct SubDevice {
  std::shared_ptr<_cl_device_id> id;
  unsigned compute_units = 0;
};

// Throws DeviceError, saying what the device allows.
std::vector<SubDevice> split_device(const DeviceInfo& info, const NativeDevice& device,
                                    const Partition& how);

}  // namespace kernwell::detail::opencl
