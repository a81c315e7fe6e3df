#include "runtime/discovery/catalogue.hpp"

#include <algorithm>

#include "base/host.hpp"

namespace kernwell {
namespace detail {

const FoundDevice& host_device() {
  static const FoundDevice host = [] {
    FoundDevice device;
    device.info = describe_host_cpu();
    return device;
  }();
  return host;
}

std::vector<PhysicalDevice> number_devices(const Discovery& cuda, const Discovery& opencl) {
  std::vector<PhysicalDevice> physical;
  physical.reserve(cuda.devices.size());
  for (const FoundDevice& device : cuda.devices) physical.push_back({&device});
  physical.push_back({&host_device()});
  for (const FoundDevice& device : opencl.devices) {
    const auto twin = std::ranges::find_if(physical, [&](const PhysicalDevice& known) {
      return std::ranges::all_of(
          known, [&](const FoundDevice* entry) { return is_same_hardware(*entry, device); });
    });
    if (twin != physical.end()) {
      twin->push_back(&device);
    } else {
      physical.push_back({&device});
    }
  }
  std::ranges::stable_sort(physical, {}, [](const PhysicalDevice& device) {
    return preference_of(device.front()->info);
  });
  return physical;
}

DeviceInfo CatalogueEntry::info() const {
  DeviceInfo judged = device->info;
  judged.usable = usability.kind == Usability::Kind::usable;
  judged.reason = usability.reason;
  return judged;
}

std::vector<CatalogueEntry> check_all_devices(const Discovery& cuda, const Discovery& opencl,
                                              const Requirements& requirements) {
  std::vector<CatalogueEntry> entries;
  std::vector<const FoundDevice*> devices;
  unsigned number = 0;
  for (const PhysicalDevice& physical : number_devices(cuda, opencl)) {
    for (const FoundDevice* device : physical)
      entries.push_back({number, devices.emplace_back(device), {}});
    ++number;
  }
  const std::vector<Usability> usabilities = check_usability(devices, requirements);
  for (std::size_t i = 0; i < entries.size(); ++i) entries[i].usability = usabilities[i];
  std::ranges::stable_sort(entries, {}, [](const CatalogueEntry& entry) {
    return std::pair(entry.number, entry.usability.kind != Usability::Kind::usable);
  });
  return entries;
}

}  // namespace detail

DeviceList list_devices() {
  const detail::Discovery& cuda = detail::cuda_devices();
  const detail::Discovery& opencl = detail::opencl_devices();
  DeviceList list{{}, cuda.notes};
  list.notes.insert(list.notes.end(), opencl.notes.begin(), opencl.notes.end());
  for (const auto& entry : detail::check_all_devices(cuda, opencl, {}))
    list.entries.push_back({entry.number, entry.info()});
  return list;
}

}  // namespace kernwell
