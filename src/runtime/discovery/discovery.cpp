// Lists the CUDA and OpenCL devices of a machine, so that a broken driver costs only its own. Each
// driver is loaded in a child process of its own (a probe). A back end's probes run concurrently
// with a time limit, and a crash or hang becomes a Fault in that driver's report. OpenCL drivers
// are opened directly from their .icd files, without the ICD loader. A CUDA driver with a valid
// health record skips the probe and is listed on a thread of this process. The reports are merged
// without duplicate libraries, and devices are sorted by preference and given ids such as
// "opencl:1".
#include "runtime/discovery/discovery.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <future>
#include <thread>

#include "base/text.hpp"
#include "base/threads.hpp"
#include "runtime/backends.hpp"
#include "runtime/discovery/health_records.hpp"
#include "runtime/opencl/vendors.hpp"

namespace kernwell::detail {
namespace {

// A healthy CUDA driver has usually answered by then.
constexpr double head_start_seconds = 0.75;

// The name is never libcuda.so, since that can be the toolkit's stub.
DriverSource cuda_source() { return {Backend::cuda, "libcuda.so.1"}; }

std::vector<DriverSource> sources_of(Backend backend) {
  if (!is_enabled(backend)) return {};
  if (backend == Backend::cuda) return {cuda_source()};
  std::vector<DriverSource> sources = opencl::registered_drivers();
  // Containers get this library from NVIDIA's toolkit, but no .icd file for it.
  if (std::ranges::none_of(
          sources, [](const auto& s) { return contains(s.library, opencl::nvidia_library); })) {
    sources.push_back({Backend::opencl, std::string(opencl::nvidia_library)});
  }
  return sources;
}

void add_notes(const DriverReport& driver, std::vector<std::string>& notes) {
  const std::string who =
      driver.source.backend == Backend::cuda ? "CUDA" : "OpenCL driver " + driver.source.library;
  if (driver.fault) notes.push_back(fmt::format("{}: {}", who, driver.fault.message));
  for (const FoundPlatform& platform : driver.platforms) {
    if (!platform.fault) continue;
    notes.push_back(fmt::format("platform '{}' of {}: {}", platform.name, driver.source.library,
                                platform.fault.message));
  }
}

Discovery gather(std::vector<DriverReport> drivers) {
  Discovery discovery;
  for (DriverReport& driver : drivers) {
    const bool is_repeat =
        !driver.path.empty() &&
        std::ranges::count(discovery.drivers, driver.path, &DriverReport::path) != 0;
    const bool was_a_guess =
        driver.source.backend == Backend::opencl && driver.source.icd_file.empty();
    if (is_repeat || (was_a_guess && driver.fault.kind == Fault::Kind::unloadable)) continue;
    add_notes(driver, discovery.notes);
    discovery.devices.insert(discovery.devices.end(), driver.devices.begin(), driver.devices.end());
    discovery.drivers.push_back(std::move(driver));
  }
  std::ranges::stable_sort(discovery.devices, {},
                           [](const FoundDevice& device) { return preference_of(device.info); });
  // CUDA's devices keep the driver's own numbers, which other libraries use too.
  unsigned index = 0;
  for (FoundDevice& device : discovery.devices) {
    if (device.info.backend == Backend::opencl) device.info.id = fmt::format("opencl:{}", index++);
  }
  return discovery;
}

// Started early if CUDA is slow, since one fault can hang both of NVIDIA's drivers, and the two
// waits would add up.
DriverScan& opencl_scan() {
  static DriverScan scan(Backend::opencl);
  return scan;
}

// A driver that has worked before starts in this process at once, though still with a time limit.
DriverReport list_trusted_cuda() {
  const double seconds = probe_seconds();
  std::packaged_task<DriverReport()> task([] { return list_in_process(cuda_source(), {}); });
  std::future<DriverReport> listing = task.get_future();
  try {
    std::thread(std::move(task)).detach();
  } catch (const std::system_error&) {
    // The driver would need threads of its own.
    return {cuda_source(), "", {Fault::Kind::failed, why_no_thread_starts()}, {}, {}};
  }
  const auto ends_within = [&](double wait) {
    return listing.wait_for(std::chrono::duration<double>(wait)) == std::future_status::ready;
  };
  if (!ends_within(head_start_seconds)) opencl_scan();
  if (ends_within(seconds - head_start_seconds)) return listing.get();
  return {cuda_source(), "", hang_after(seconds), {}, {}};
}

Discovery discover_cuda() {
  if (is_enabled(Backend::cuda) && cuda_has_worked()) {
    Discovery discovery = gather({list_trusted_cuda()});
    if (discovery.devices.empty()) forget_that_cuda_worked();
    return discovery;
  }
  DriverScan scan(Backend::cuda);
  if (!scan.ends_within(head_start_seconds)) opencl_scan();
  Discovery discovery = scan.finish();
  if (!discovery.devices.empty()) record_that_cuda_worked(discovery.drivers.front().path);
  return discovery;
}

}  // namespace

bool is_enabled(Backend backend) {
  const std::string text = environment("KERNWELL_BACKENDS");
  const std::vector<std::string> names = split(lower_case(text), ",;: ");
  for (const std::string& name : names) {
    if (name == "cpu" || name == "cuda" || name == "opencl") continue;
    throw UsageError(
        fmt::format("KERNWELL_BACKENDS is '{}'; list some of cuda, opencl and cpu", text));
  }
  return names.empty() || std::ranges::find(names, to_string(backend)) != names.end();
}

DriverScan::DriverScan(Backend backend, const ListingDetail& detail)
    : DriverScan(sources_of(backend), detail) {
  if (!is_enabled(backend))
    notes_.push_back(
        fmt::format("{}: KERNWELL_BACKENDS leaves it out", backend_entry(backend).title));
}

DriverScan::DriverScan(std::vector<DriverSource> sources, const ListingDetail& detail)
    : sources_(std::move(sources)) {
  for (const DriverSource& source : sources_) probes_.emplace_back(ProbeRequest{{source}, detail});
}

bool DriverScan::ends_within(double seconds) {
  return std::ranges::all_of(probes_, [&](Probe& probe) { return probe.ends_within(seconds); });
}

Discovery DriverScan::finish() {
  std::vector<DriverReport> drivers;
  for (std::size_t i = 0; i < probes_.size(); ++i) {
    const ProbeReply reply = probes_[i].finish();
    drivers.push_back(reply.fault ? DriverReport{sources_[i], "", reply.fault, {}, {}}
                                  : reply.drivers.at(0));
  }
  Discovery discovery = gather(std::move(drivers));
  if (discovery.drivers.empty()) {
    discovery.notes =
        notes_.empty() ? std::vector<std::string>{"OpenCL: no driver is registered"} : notes_;
  }
  return discovery;
}

const Discovery& cuda_devices() {
  static const Discovery discovery = discover_cuda();
  return discovery;
}

const Discovery& opencl_devices() {
  static const Discovery discovery = opencl_scan().finish();
  return discovery;
}

}  // namespace kernwell::detail
