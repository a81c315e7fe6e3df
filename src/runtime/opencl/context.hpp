#pragma once

#include <memory>

#include "runtime/context.hpp"
#include "runtime/opencl/api.hpp"

namespace kernwell::detail::opencl {

// What a context must know beyond DeviceInfo.
struct NativeDevice {
  cl_platform_id platform = nullptr;
  cl_device_id id = nullptr;
  bool rounds_divide_and_sqrt = false;
  unsigned nvidia_capability = 0;  // 90 for sm_90; 0 on other drivers.
};

std::shared_ptr<Context> open_context(const DeviceInfo& info, const NativeDevice& device);

}  // namespace kernwell::detail::opencl
