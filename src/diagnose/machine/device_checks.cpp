// Each listed device's self-test result, and the traits of it that may break other programs.
#include <fmt/format.h>

#include "diagnose/machine/checks.hpp"
#include "runtime/device_state.hpp"

namespace kernwell::diagnose {
namespace {

using detail::CatalogueEntry;
using detail::Usability;

void report_usability(const CatalogueEntry& entry, Findings& findings) {
  const detail::FoundDevice& device = *entry.device;
  const std::string who = detail::label(device.info);
  const auto& [kind, reason, test] = entry.usability;
  const int code = test.fault ? test.fault.code : device.fault.code;
  const std::string fix =
      (code != 0 ? fmt::format("kernwell explain {}  ", code) : "") +
      fmt::format("# update or reinstall the driver {}", shell_word(device.library));
  if (kind == Usability::Kind::usable) {
    findings.push_back({"device-works", Severity::info,
                        who + " compiled a kernel and ran it correctly", device.info.driver});
  } else if (test.fault.kind == detail::Fault::Kind::slow) {
    findings.push_back(slowness_finding(who, test.fault.message));
  } else if (kind == Usability::Kind::failed_self_test) {
    findings.push_back({"self-test-failed", Severity::error,
                        who + " is listed, but cannot run a kernel", test.fault.message, fix});
  } else if (kind == Usability::Kind::unsupported) {
    findings.push_back({"device-unsupported",
                        device.compiler.empty() ? Severity::error : Severity::warning,
                        who + " is not used", reason, fix});
  } else if (device.fault.kind == detail::Fault::Kind::failed) {
    findings.push_back(
        {"device-query-failed", Severity::error, who + " cannot describe itself", reason, fix});
  }
  for (const std::string& option : test.rejected_options) {
    findings.push_back(
        {"build-option-rejected", Severity::warning,
         fmt::format("{} rejects the build option {}; Kernwell leaves it out", who, option),
         "an empty kernel builds without it, and not with it",
         fmt::format("# leave {} out of other programs' build options, or update the driver",
                     option)});
  }
}

void check_traits(const detail::FoundDevice& device, Findings& findings) {
  constexpr unsigned common_array_size = 256;
  const DeviceInfo& info = device.info;
  const std::string who = detail::label(info);
  if (device.has_watchdog && info.backend == Backend::cuda) {
    findings.push_back(
        {"display-watchdog", Severity::warning,
         who + " ends any kernel that runs for more than a few seconds, with error 702",
         "its kernel execution timeout is on, since it drives a display",
         as_root() + "systemctl isolate multi-user.target  # closes the desktop; or use another "
                     "GPU for the display"});
  }
  if (const auto missing = detail::missing_features(info.features, {true, true, true});
      !missing.empty()) {
    findings.push_back({"features-missing", Severity::info,
                        fmt::format("{} lacks {}", who, missing),
                        "it does not announce the extensions, so kernels that use them may not "
                        "build; Kernwell's own need none"});
  }
  if (info.type == DeviceType::gpu && info.max_buffer_bytes < info.memory_bytes / 2) {
    findings.push_back(
        {"buffer-limit", Severity::info,
         who + " refuses a large buffer with CL_INVALID_BUFFER_SIZE (-61), even with memory free",
         fmt::format("one buffer holds at most {} of its {} bytes", info.max_buffer_bytes,
                     info.memory_bytes)});
  }
  if (info.backend == Backend::opencl && info.type == DeviceType::cpu &&
      info.compute_units > common_array_size) {
    findings.push_back({"many-compute-units", Severity::info,
                        "Programs that split the CPU into a fixed array of sub-devices fail here "
                        "with CL_INVALID_VALUE (-30)",
                        fmt::format("{} has {} compute units", who, info.compute_units),
                        "export POCL_MAX_PTHREAD_COUNT=256  # only for such a program, on PoCL"});
  }
}

}  // namespace

void check_devices(const Examination& machine, Findings& findings) {
  const CatalogueEntry* first = nullptr;
  for (const CatalogueEntry& entry : machine.devices) {
    const DeviceInfo& info = entry.device->info;
    if (info.backend == Backend::cpu) continue;
    report_usability(entry, findings);
    if (entry.usability.kind == Usability::Kind::usable) check_traits(*entry.device, findings);
    if (first == nullptr || first->number != entry.number) {
      first = &entry;
    } else if (info.type == DeviceType::gpu) {
      findings.push_back({"same-gpu", Severity::info,
                          fmt::format("{} and {} are one GPU; Kernwell counts it once",
                                      first->device->info.id, info.id),
                          info.pci_address.empty()
                              ? "both have the UUID " + info.uuid
                              : "both are at PCI address " + info.pci_address});
    }
  }
  if (machine.has_usable_gpu()) return;
  findings.push_back({"no-gpu", Severity::info,
                      "No GPU is usable, so Kernwell's tools run on the CPU",
                      detail::host_device().info.name});
}

}  // namespace kernwell::diagnose
