#pragma once

#include <vector>

#include "runtime/discovery/discovery.hpp"
#include "runtime/discovery/policy.hpp"

namespace kernwell::detail {

const FoundDevice& host_device();

// The back ends of one physical device, in the order of preference.
using PhysicalDevice = std::vector<const FoundDevice*>;

// A device's number is its place here: discrete GPUs, integrated GPUs, accelerators, the CPU and
// simulators. Within each kind, CUDA's come first, in CUDA's order.
std::vector<PhysicalDevice> number_devices(const Discovery& cuda, const Discovery& opencl);

struct CatalogueEntry {
  unsigned number = 0;
  const FoundDevice* device = nullptr;
  Usability usability;

  // The device's info, with `usable` and `reason` filled in.
  [[nodiscard]] DeviceInfo info() const;
};

// Checks the usability of every device. Sorted by number, with a device's usable back ends first.
std::vector<CatalogueEntry> check_all_devices(const Discovery& cuda, const Discovery& opencl,
                                              const Requirements& requirements);

}  // namespace kernwell::detail
