#pragma once

#include <memory>

#include "runtime/context.hpp"
#include "runtime/opencl/api.hpp"

namespace kernwell::detail::opencl {

std::shared_ptr<Context> open_context(const DeviceInfo& info, const NativeDevice& device);

}  // namespace kernwell::detail::opencl
