#pragma once

#include <memory>

#include "runtime/context.hpp"
#include "runtime/cuda/driver.hpp"
#include "runtime/cuda/nvrtc.hpp"

namespace kernwell::detail::cuda {

std::shared_ptr<Context> open_context(const DeviceInfo& info, Ordinal ordinal, int architecture,
                                      const Nvrtc& nvrtc);

}  // namespace kernwell::detail::cuda
