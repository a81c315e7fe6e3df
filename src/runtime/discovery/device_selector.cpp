#include "runtime/discovery/device_selector.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/host.hpp"
#include "base/reporting.hpp"
#include "base/shared_library.hpp"
#include "runtime/backends.hpp"
#include "runtime/device_state.hpp"
#include "runtime/discovery/policy.hpp"
#include "runtime/probe/remote_context.hpp"

namespace kernwell::detail {

namespace {

// In this process if the driver works beside the libraries here, and else in a helper.
std::shared_ptr<Context> open_anywhere(const FoundDevice& device) {
  const bool loads_here =
      device.info.backend != Backend::opencl || load_completely(device.library).empty();
  try {
    if (loads_here) return open_in_process(device);
  } catch (const DeviceError&) {
    if (!device.needs_own_libraries) throw;
  }
  if (auto remote = open_in_helper(device, {})) return remote;
  return open_in_process(device);
}

}  // namespace

void log_platforms(const Discovery& discovery, const Monitor& monitor) {
  for (const DriverReport& driver : discovery.drivers) {
    for (const FoundPlatform& platform : driver.platforms) {
      if (platform.fault) continue;
      log(monitor, LogLevel::debug,
          fmt::format("found platform '{}' in {}", platform.name, driver.path));
    }
  }
}

const Discovery& DeviceSelector::discover(Backend backend) {
  const Discovery& discovery = backend_entry(backend).devices();
  if (!seen_.insert(backend).second) return discovery;
  log_platforms(discovery, request_.monitor);
  for (const std::string& note : discovery.notes) ignore(note);
  constexpr int no_cuda_device = 100;
  for (const DriverReport& driver : discovery.drivers) {
    const Fault& fault = driver.fault;
    const bool cuda_failed = backend == Backend::cuda && fault.kind == Fault::Kind::failed &&
                             fault.code != no_cuda_device;
    saw_broken_gpu_ = saw_broken_gpu_ || cuda_failed || fault.lost_helper();
  }
  return discovery;
}

// Returns why the device cannot be opened, or an empty string on success.
std::string DeviceSelector::try_to_open(const FoundDevice& device) {
  if (device.info.backend == Backend::cpu && !request_.cpu_seconds) {
    return "it runs Kernwell's own tools only; kernels need an OpenCL driver such as PoCL";
  }
  const Usability usability =
      check_usability({&device}, {request_.needs, request_.allow_unsupported}).front();
  if (usability.kind != Usability::Kind::usable) return usability.reason;
  try {
    taken_ = {device, open_anywhere(device)};
    return "";
  } catch (const DeviceError& error) {
    return error.what();
  }
}

bool DeviceSelector::take(const FoundDevice& device) {
  if (!tried_.insert(&device).second) return false;
  if (std::ranges::count(excluded_, device.info.id) != 0) {
    ignore(label(device.info) + ": it has failed this job's check");
    return false;
  }
  const std::string reason = try_to_open(device);
  if (reason.empty()) {
    chosen_ = &device;
    log(request_.monitor, LogLevel::debug, "took " + label(device.info));
    return true;
  }
  saw_broken_gpu_ = saw_broken_gpu_ || device.info.type == DeviceType::gpu;
  ignore(label(device.info) + ": " + reason);
  return false;
}

bool DeviceSelector::take_any(Backend backend, const Filter& wanted) {
  std::vector<const FoundDevice*> fitting;
  for (const FoundDevice& device : discover(backend).devices) {
    if (wanted(device.info)) fitting.push_back(&device);
  }
  // The ranks of a node are assigned round-robin to the devices of the best kind.
  const auto others = std::ranges::find_if(fitting, [&](const FoundDevice* device) {
    return preference_of(device->info) != preference_of(fitting[0]->info);
  });
  if (const auto equals = others - fitting.begin(); equals > 1)
    std::rotate(fitting.begin(), fitting.begin() + local_rank().rank % equals, others);
  return std::ranges::any_of(fitting, [&](const FoundDevice* device) { return take(*device); });
}

void DeviceSelector::conclude() {
  for (const Backend backend : {Backend::cuda, Backend::opencl}) {
    if (!seen_.contains(backend)) {
      log(request_.monitor, LogLevel::debug,
          fmt::format("ignored {}: its drivers were not needed", to_string(backend)));
      continue;
    }
    for (const FoundDevice& device : backend_entry(backend).devices().devices) {
      if (tried_.contains(&device)) continue;
      const bool is_twin = chosen_ != nullptr && is_same_hardware(*chosen_, device);
      log(request_.monitor, LogLevel::debug,
          fmt::format("ignored {}: {}", label(device.info),
                      is_twin ? "it is the same hardware as " + chosen_->info.id
                              : "it is not the first that fits the request"));
    }
  }
}

void DeviceSelector::ignore(const std::string& reason) {
  log(request_.monitor, LogLevel::debug, "ignored " + reason);
  reasons_ += "\n  " + reason;
}

}  // namespace kernwell::detail
