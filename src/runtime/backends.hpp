#pragma once

#include <memory>
#include <string>

#include "runtime/context.hpp"
#include "runtime/discovery/driver_report.hpp"

// The entry points of the back ends. They load a driver into the calling process, not a helper.
namespace kernwell::detail {

struct Discovery;

// All that differs between the back ends that load a driver. A new one adds a row in backends.cpp.
struct BackendEntry {
  Backend backend;
  std::string_view title;             // As in "CUDA".
  std::string_view status_noun;       // The API's word for an error code.
  std::string_view status_table;      // The embedded table that explains those codes.
  std::string_view line_info_option;  // Makes NVIDIA's compiler note source lines in PTX.
  void (*list_driver)(DriverReport& report, const ListingDetail& detail);
  std::shared_ptr<Context> (*open_device)(const FoundDevice& device);
  BuildResult (*build)(const FoundDevice& device, const BuildJob& job);
  const Discovery& (*devices)();
};

// Not for Backend::cpu, which has no driver.
const BackendEntry& backend_entry(Backend backend);

// Lists a driver's platforms and devices. A failure is recorded in the report, not thrown.
DriverReport list_in_process(const DriverSource& source, const ListingDetail& detail);

// Throws DeviceError. Null for the native CPU.
std::shared_ptr<Context> open_in_process(const FoundDevice& device);

// A driver's threads do not survive a fork, so CUDA fails in the child, and PoCL hangs.
DeviceError forked_error(const std::string& what);

// For the back ends: appends a device of the report's last platform.
FoundDevice& add_device(DriverReport& report, unsigned index);
// For the back ends: throws if the device differs from its listing, which may be out of date.
void require_unchanged(const DeviceInfo& listed, const DeviceInfo& now);

namespace cuda {
void list_driver(DriverReport& report, const ListingDetail& detail);
std::shared_ptr<Context> open_device(const FoundDevice& device);
// Needs only NVRTC, and starts no driver.
BuildResult build(const FoundDevice& device, const BuildJob& job);
}  // namespace cuda

namespace opencl {
void list_driver(DriverReport& report, const ListingDetail& detail);
std::shared_ptr<Context> open_device(const FoundDevice& device);
}  // namespace opencl

}  // namespace kernwell::detail
