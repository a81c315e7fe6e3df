// Why the CUDA driver gives no GPU, and whether NVRTC suits those that it gives.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.hpp"
#include "diagnose/machine/checks.hpp"
#include "diagnose/toolkits.hpp"
#include "runtime/device_state.hpp"
#include "runtime/discovery/policy.hpp"

namespace kernwell::diagnose {
namespace {

namespace fs = std::filesystem;
using detail::Fault;

constexpr int stub_library = 34;
constexpr int cuda_no_device = 100;

Finding stub_finding(const Examination& machine, const detail::DriverReport& driver) {
  const std::vector<fs::path> found = machine.libraries.find(driver.source.library);
  const fs::path stub = found.empty() ? fs::path(driver.path) : found.front();
  std::vector<std::string> folders = detail::split(detail::environment("LD_LIBRARY_PATH"), ":;");
  const bool is_on_path = std::erase_if(folders, [&](const fs::path& folder) {
                            return folder / stub.filename() == stub;
                          }) != 0;
  return {"cuda-stub", Severity::error,
          "The toolkit's stub of libcuda is found in place of the driver",
          fmt::format("{} was loaded; {}", stub.string(), driver.fault.message),
          is_on_path
              ? "export LD_LIBRARY_PATH=" + shell_word(fmt::format("{}", fmt::join(folders, ":")))
              : fmt::format("{0}rm {1} && {0}ldconfig", as_root(), shell_word(stub.string()))};
}

Finding hidden_finding(const detail::DriverReport& driver, const char* value) {
  const detail::ProbeReply unhidden =
      detail::Probe({.drivers = {driver.source}, .environment = {"CUDA_VISIBLE_DEVICES"}}).finish();
  const std::size_t count = unhidden.fault ? 0 : unhidden.drivers.at(0).devices.size();
  return {
      "cuda-devices-hidden", count != 0 ? Severity::error : Severity::warning,
      "CUDA_VISIBLE_DEVICES hides every GPU",
      fmt::format("with CUDA_VISIBLE_DEVICES='{}' the driver says CUDA_ERROR_NO_DEVICE (100); "
                  "without it, it lists {}",
                  value, count),
      "unset CUDA_VISIBLE_DEVICES  # in a batch job, ask for a GPU instead, as with --gres=gpu:1"};
}

void check_driver(const Examination& machine, const detail::DriverReport& driver,
                  Findings& findings) {
  const auto& [kind, message, code, is_lasting] = driver.fault;
  const bool is_explained = std::ranges::count(findings, Severity::error, &Finding::severity) != 0;
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  if (kind == Fault::Kind::unloadable && machine.libraries.find(driver.source.library).empty()) {
    findings.push_back({"cuda-absent", Severity::info, "No CUDA driver is installed", message});
  } else if (code == stub_library) {
    findings.push_back(stub_finding(machine, driver));
  } else if (code == cuda_no_device && visible != nullptr) {
    findings.push_back(hidden_finding(driver, visible));
  } else if (code == cuda_no_device || !driver.fault) {
    findings.push_back(
        {"cuda-no-device", Severity::info, "The CUDA driver sees no GPU", driver.path});
  } else if (kind == Fault::Kind::slow) {
    findings.push_back(slowness_finding("The CUDA driver", message));
  } else if (kind == Fault::Kind::crashed || kind == Fault::Kind::hung) {
    findings.push_back({kind == Fault::Kind::hung ? "driver-hangs" : "driver-crashes",
                        Severity::error, "The CUDA driver takes down every program that starts it",
                        message,
                        as_root() + "dmesg | grep -i -e xid -e nvrm  # shows the cause; then "
                                    "reboot, or reinstall the driver"});
  } else if (!is_explained) {
    findings.push_back(
        {"cuda-fails", Severity::error, "The CUDA driver does not start", message,
         code != 0 ? fmt::format("kernwell explain {}", code)
                   : "ldd " +
                         shell_word(
                             machine.libraries.find(driver.source.library).empty()
                                 ? driver.path
                                 : machine.libraries.find(driver.source.library).front().string()) +
                         "  # then reinstall the driver"});
  }
}

// NVIDIA's own wheels are the smallest way to get any one version.
std::string nvrtc_fix(const detail::FoundDevice& device) {
  const unsigned driver_major = device.version / 1000;
  const unsigned major =
      std::min(driver_major, last_major_for(device.info.cuda_architecture).value_or(driver_major));
  if (major < 11) return "# no NVRTC from 11.2 on suits this GPU and driver; use --device opencl";
  const std::string package = major <= 12 ? fmt::format("nvidia-cuda-nvrtc-cu{}", major)
                                          : fmt::format("'nvidia-cuda-nvrtc=={}.*'", major);
  return fmt::format(
      "python3 -m pip install --target ~/.local/nvrtc{0} {1} && "
      "export KERNWELL_NVRTC=$(find ~/.local/nvrtc{0} -name 'libnvrtc.so.*')",
      major, package);
}

void check_compiler(const Examination& machine, const detail::CatalogueEntry& entry,
                    Findings& findings) {
  const detail::FoundDevice& device = *entry.device;
  const bool is_absent = device.fault.kind == Fault::Kind::no_compiler;
  if (!is_absent && device.fault.kind != Fault::Kind::unsuited_compiler) return;
  if (device.version < detail::min_cuda_version) return;  // No NVRTC would mend that.
  const bool has_other_way =
      std::ranges::any_of(machine.devices, [&](const detail::CatalogueEntry& other) {
        return other.number == entry.number && other.info().usable;
      });
  findings.push_back({is_absent ? "nvrtc-missing" : "nvrtc-unsuited",
                      has_other_way ? Severity::warning : Severity::error,
                      fmt::format("Kernels cannot be compiled for {}{}", detail::label(device.info),
                                  has_other_way ? ", so Kernwell uses it through OpenCL" : ""),
                      device.fault.message.substr(0, device.fault.message.find(';')),
                      nvrtc_fix(device)});
}

}  // namespace

void check_cuda(const Examination& machine, Findings& findings) {
  const detail::DriverReport* driver = machine.cuda_driver();
  if (driver != nullptr && driver->devices.empty()) check_driver(machine, *driver, findings);
  for (const detail::CatalogueEntry& entry : machine.devices)
    check_compiler(machine, entry, findings);
}

}  // namespace kernwell::diagnose
