#include "runtime/backends.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <map>
#include <mutex>

#include "base/shared_library.hpp"
#include "runtime/device_state.hpp"
#include "runtime/discovery/discovery.hpp"

namespace kernwell::detail {
namespace {

// Serialises the start-up of each driver, since PoCL shows a concurrent thread no devices, or
// crashes. Throws in a forked child of the process that first started the driver.
std::unique_lock<std::mutex> claim(const std::string& library) {
  struct Claim {
    pid_t owner = getpid();
    std::mutex starting;
  };
  static std::mutex mutex;
  // Never destroyed, since a thread may hang in a driver beyond the program's end.
  static auto* const claims = new std::map<std::string, Claim>;
  std::unique_lock lock(mutex);
  Claim& own = (*claims)[library];
  lock.unlock();
  if (own.owner != getpid()) throw forked_error(library);
  return std::unique_lock(own.starting);
}

}  // namespace

const BackendEntry& backend_entry(Backend backend) {
  static constexpr std::array<BackendEntry, 2> table{{
      {Backend::cuda, "CUDA", "result", "results.tsv", "--generate-line-info", cuda::list_driver,
       cuda::open_device, cuda::build, cuda_devices},
      {Backend::opencl, "OpenCL", "status", "statuses.tsv", "-nv-line-info", opencl::list_driver,
       opencl::open_device,
       [](const FoundDevice& device, const BuildJob& job) {
         return open_in_process(device)->build(job);
       },
       opencl_devices},
  }};
  const auto* const found = std::ranges::find(table, backend, &BackendEntry::backend);
  return table.at(static_cast<std::size_t>(found - table.begin()));
}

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
    const auto turn = claim(source.library);
    backend_entry(source.backend).list_driver(report, detail);
  } catch (const DeviceError& error) {
    const auto kind = report.path.empty() ? Fault::Kind::unloadable : Fault::Kind::failed;
    report.fault = {kind, error.what(), error.code()};
  }
  return report;
}

std::shared_ptr<Context> open_in_process(const FoundDevice& device) {
  if (device.info.backend == Backend::cpu) return nullptr;
  const auto turn = claim(device.library);
  return backend_entry(device.info.backend).open_device(device);
}

}  // namespace kernwell::detail
