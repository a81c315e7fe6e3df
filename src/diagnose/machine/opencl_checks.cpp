// Whether the OpenCL drivers load and list their devices, alone and together.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

#include "base/text.hpp"
#include "diagnose/machine/checks.hpp"

namespace kernwell::diagnose {
namespace {

using detail::DriverReport;
using detail::DriverSource;
using detail::Fault;

std::string origin_of(const DriverSource& source) {
  return source.icd_file.empty() ? source.library
                                 : fmt::format("{} names {}", source.icd_file, source.library);
}

std::string way_to_disable(const DriverSource& source) {
  if (source.icd_file.empty()) return "export KERNWELL_BACKENDS=cuda";
  if (!source.icd_file.ends_with(".icd")) return "unset " + source.icd_file;
  return fmt::format("{}mv {} {}", as_root(), shell_word(source.icd_file),
                     shell_word(source.icd_file + ".disabled"));
}

Finding unloadable_finding(const DriverReport& driver) {
  const std::string evidence =
      fmt::format("{}; {}", origin_of(driver.source), driver.fault.message);
  // The loader's message starts with the file that it could not open.
  const std::string culprit = driver.fault.message.substr(0, driver.fault.message.find(": "));
  const bool is_absent =
      detail::contains(driver.fault.message, std::generic_category().message(ENOENT));
  if (is_absent && culprit == driver.source.library) {
    return {"icd-stale", Severity::error, "An OpenCL driver is registered, but its library is gone",
            evidence, way_to_disable(driver.source) + "  # or reinstall the driver"};
  }
  if (is_absent) {
    return {
        "driver-dependency-missing", Severity::error,
        fmt::format("An OpenCL driver is skipped, because it needs {}, which is missing", culprit),
        evidence,
        fmt::format("apt-file search {}  # or dnf provides; install the package that is named",
                    shell_word(culprit))};
  }
  return {"driver-unloadable", Severity::error, "An OpenCL driver does not load", evidence,
          way_to_disable(driver.source) + "  # or reinstall the driver"};
}

// Tries Mesa's names for its drivers, to tell which of them has a device here.
Finding rusticl_finding(const DriverSource& source) {
  constexpr std::array names{"radeonsi", "iris",      "nouveau", "asahi",
                             "panfrost", "freedreno", "r600",    "llvmpipe"};
  std::vector<detail::Probe> probes;
  probes.reserve(names.size());
  for (const char* name : names)
    probes.emplace_back(detail::ProbeRequest{
        .drivers = {source}, .environment = {fmt::format("RUSTICL_ENABLE={}", name)}});
  for (std::size_t i = 0; i < names.size(); ++i) {
    const detail::ProbeReply reply = probes[i].finish();
    if (reply.fault || reply.drivers.at(0).devices.empty()) continue;
    const DeviceInfo& device = reply.drivers.at(0).devices.front().info;
    return {"rusticl-not-enabled",
            device.type == DeviceType::gpu ? Severity::warning : Severity::info,
            fmt::format("Mesa's Rusticl lists {} only if a variable asks for it", device.name),
            origin_of(source), fmt::format("export RUSTICL_ENABLE={}", names.at(i))};
  }
  return {"rusticl-not-enabled", Severity::info,
          "Mesa's Rusticl lists only the devices that RUSTICL_ENABLE names, and seems to have none "
          "here",
          fmt::format("{}; it lists nothing for {}", origin_of(source), fmt::join(names, ", "))};
}

void check_driver(const DriverReport& driver, Findings& findings) {
  constexpr int no_device = -1;
  constexpr int no_platform = -1001;
  const auto add = [&](const Fault& fault, const std::string& who) {
    const std::string evidence = fmt::format("{}; {}", origin_of(driver.source), fault.message);
    const std::string fix = way_to_disable(driver.source) + "  # or update the driver";
    if (fault.kind == Fault::Kind::crashed) {
      findings.push_back({"driver-crashes", Severity::error,
                          who + " crashes every program that lists its devices", evidence, fix});
    } else if (fault.kind == Fault::Kind::hung) {
      findings.push_back({"driver-hangs", Severity::error,
                          who + " hangs every program that lists its devices", evidence, fix});
    } else if (fault.kind == Fault::Kind::slow) {
      findings.push_back(slowness_finding(who, evidence));
    } else if (fault.kind == Fault::Kind::not_enabled) {
      findings.push_back(rusticl_finding(driver.source));
    } else if (fault.code == no_device || fault.code == no_platform) {
      findings.push_back(
          {"platform-empty", Severity::info,
           who + " has no device, which stops programs that give up at the first empty platform",
           evidence, way_to_disable(driver.source) + "  # only if such a program fails"});
    } else if (fault) {
      findings.push_back(
          {"driver-fails", Severity::error, who + " cannot list its devices", evidence, fix});
    }
  };
  if (driver.fault.kind == Fault::Kind::unloadable)
    return findings.push_back(unloadable_finding(driver));
  // Other programs never meet a driver that nothing registers.
  if (driver.source.icd_file.empty() && !driver.fault.lost_helper()) return;
  add(driver.fault, "The OpenCL driver " + driver.source.library);
  for (const detail::FoundPlatform& platform : driver.platforms)
    add(platform.fault, fmt::format("The platform '{}'", platform.name));
}

// Finds drivers that fail only together. An ICD loader, unlike Kernwell, loads all in one process.
void check_driver_conflicts(const std::vector<DriverSource>& healthy, Findings& findings) {
  if (healthy.size() < 2) return;
  std::vector<std::vector<DriverSource>> groups;
  for (std::size_t second = 1; second < healthy.size(); ++second) {
    for (std::size_t first = 0; first < second; ++first)
      groups.push_back({healthy[first], healthy[second]});
  }
  const Fault together = detail::Probe({.drivers = healthy}).finish().fault;
  if (!together || together.kind == Fault::Kind::slow) return;

  // Each has answered alone, so a pair needs little time.
  std::vector<detail::Probe> pairs;
  pairs.reserve(groups.size());
  for (const auto& group : groups)
    pairs.emplace_back(
        detail::ProbeRequest{.drivers = group, .seconds = detail::probe_seconds() / 5});
  std::vector<DriverSource> conflicting = healthy;
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    if (pairs[i].finish().fault.kind == together.kind) conflicting = groups[i];
  }
  std::vector<std::string> origins(conflicting.size());
  std::ranges::transform(conflicting, origins.begin(), origin_of);
  findings.push_back({"driver-conflict", Severity::error,
                      "OpenCL drivers that work alone bring down any program that loads them "
                      "together, as two copies of LLVM do",
                      fmt::format("{}; together, {}", fmt::join(origins, "; "), together.message),
                      way_to_disable(conflicting.back()) + "  # keeps the other"});
}

}  // namespace

void check_opencl_drivers(const Examination& machine, Findings& findings) {
  std::vector<DriverSource> healthy;
  for (const DriverReport& driver : machine.opencl.drivers) {
    check_driver(driver, findings);
    const bool loads = !driver.fault || driver.fault.kind == Fault::Kind::failed;
    if (loads && !driver.source.icd_file.empty()) healthy.push_back(driver.source);
  }
  check_driver_conflicts(healthy, findings);
  if (machine.opencl.drivers.empty() && detail::is_enabled(Backend::opencl)) {
    findings.push_back(
        {"opencl-absent", Severity::info, "No OpenCL driver is registered",
         "no .icd file names one",
         as_root() + "apt-get install pocl-opencl-icd  # only to run OpenCL kernels on the CPU"});
  }
}

}  // namespace kernwell::diagnose
