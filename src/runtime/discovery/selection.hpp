#pragma once

#include <kernwell/device.hpp>
#include <memory>
#include <string>

#include "runtime/context.hpp"
#include "runtime/discovery/driver_report.hpp"

namespace kernwell::detail {

struct OpenedDevice {
  FoundDevice found;
  std::shared_ptr<Context> context;
};

// Returns the selector in lower case, or $KERNWELL_DEVICE or "auto" if it is empty.
std::string effective_selector(const std::string& selector);

// Chooses and opens a device, loading only the back ends that the request needs. It passes over
// the devices whose ids are `excluded`.
OpenedDevice select_device(const DeviceRequest& request, unsigned threads,
                           const std::vector<std::string>& excluded);

}  // namespace kernwell::detail
