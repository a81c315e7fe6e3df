#include "runtime/backends.hpp"

#include <unistd.h>

#include <map>
#include <mutex>

#include "runtime/device_state.hpp"
#include "runtime/shared_library.hpp"

namespace kernwell::detail {
namespace {

// Remembers which process started the driver.
void claim(const std::string& library) {
  static std::mutex mutex;
  static std::map<std::string, pid_t> owners;
  const std::lock_guard lock(mutex);
  if (owners.emplace(library, getpid()).first->second != getpid()) throw forked_error(library);
}

}  // namespace

DeviceError forked_error(const std::string& what) {
  return DeviceError(what +
                     " was started before this process was forked, and cannot work in a child; "
                     "fork first, or start workers with exec (in Python, the 'spawn' method)");
}

FoundDevice& add_device(DriverReport& report, unsigned index) {
  FoundDevice& device = report.devices.emplace_back();
  device.info.backend = report.source.backend;
  device.info.platform = report.platforms.back().name;
  device.library = report.source.library;
  device.library_path = report.path;
  device.platform_index = static_cast<unsigned>(report.platforms.size() - 1);
  device.index = index;
  return device;
}

void require_unchanged(const DeviceInfo& listed, const DeviceInfo& now) {
  if (listed.name == now.name && listed.pci_address == now.pci_address) return;
  throw DeviceError(label(listed) +
                    " is no longer where it was listed; set variables such as "
                    "CUDA_VISIBLE_DEVICES before the first call to Kernwell");
}

DriverReport list_in_process(const DriverSource& source, const ListingDetail& detail) {
  DriverReport report;
  report.source = source;
  try {
    report.path = SharedLibrary(source.library).path();
    claim(source.library);
    (source.backend == Backend::cuda ? cuda::list_driver : opencl::list_driver)(report, detail);
  } catch (const DeviceError& error) {
    const auto kind = report.path.empty() ? Fault::Kind::unloadable : Fault::Kind::failed;
    report.fault = {kind, error.what(), error.code()};
  }
  return report;
}

std::shared_ptr<Context> open_in_process(const FoundDevice& device) {
  if (device.info.backend == Backend::cpu) return nullptr;
  claim(device.library);
  return (device.info.backend == Backend::cuda ? cuda::open_device : opencl::open_device)(device);
}

}  // namespace kernwell::detail
