#pragma once

#include "blur/device/device_filter.hpp"

namespace kernwell::blur {

// Takes an array in host memory through a device, in as few tiles as fit its free memory and its
// largest buffer. Throws OutOfMemoryError if not even a small one does.
void filter_in_tiles(DeviceFilter& filter, const Plan& plan, const Window& window,
                     const void* source, void* result);

}  // namespace kernwell::blur
