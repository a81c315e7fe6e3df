#include "runtime/catalogue.hpp"

#include <algorithm>

#include "runtime/host.hpp"

namespace kernwell {
namespace detail {
namespace {

bool same_hardware(const DeviceInfo& a, const DeviceInfo& b) {
  if (a.type == DeviceType::cpu) return b.type == DeviceType::cpu;
  return !a.pci_address.empty() && a.pci_address == b.pci_address;
}

}  // namespace

const FoundDevice& host_device() {
  static const FoundDevice host{describe_host_cpu(), {}};
  return host;
}

std::vector<PhysicalDevice> number_devices(const Discovery& cuda, const Discovery& opencl) {
  std::vector<PhysicalDevice> physical;
  for (const FoundDevice& device : cuda.devices) physical.push_back({&device});
  physical.push_back({&host_device()});
  for (const FoundDevice& device : opencl.devices) {
    const auto twin = std::ranges::find_if(physical, [&](const PhysicalDevice& known) {
      return same_hardware(known.front()->info, device.info);
    });
    if (twin != physical.end()) {
      twin->push_back(&device);
    } else {
      physical.push_back({&device});
    }
  }
  std::ranges::stable_sort(physical, {},
                           [](const PhysicalDevice& device) { return device.front()->info.type; });
  return physical;
}

}  // namespace detail

DeviceList list_devices() {
  const detail::Discovery& cuda = detail::cuda_devices();
  const detail::Discovery& opencl = detail::opencl_devices();
  DeviceList list{{}, cuda.notes};
  list.notes.insert(list.notes.end(), opencl.notes.begin(), opencl.notes.end());
  unsigned number = 0;
  for (const detail::PhysicalDevice& physical : detail::number_devices(cuda, opencl)) {
    for (const detail::FoundDevice* device : physical)
      list.entries.push_back({number, device->info});
    ++number;
  }
  return list;
}

}  // namespace kernwell
