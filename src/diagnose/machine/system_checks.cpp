// What lies below the drivers' libraries: the PCI bus, kernel modules and device nodes.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <grp.h>
#include <sys/stat.h>
#include <unistd.h>

#include <fstream>

#include "base/text.hpp"
#include "diagnose/machine/checks.hpp"
#include "runtime/discovery/hardware_ids.hpp"

namespace kernwell::diagnose {
namespace {

namespace fs = std::filesystem;
using detail::Fault;

std::string first_line_of(const fs::path& file) {
  std::ifstream in(file);
  std::string line;
  getline(in, line);
  return std::string(detail::trimmed(line));
}

std::vector<fs::path> entries_of(const fs::path& folder) {
  std::error_code error;
  std::vector<fs::path> entries(fs::directory_iterator(folder, error), {});
  std::ranges::sort(entries);
  return entries;
}

bool is_there(const fs::path& path) {
  std::error_code error;
  return exists(path, error);
}

// The first word like "580.95.05"; empty if there is none.
std::string driver_version_in(std::string_view text) {
  for (const std::string& word : detail::split(text, " \t")) {
    if (word.find_first_not_of("0123456789.") == std::string::npos && detail::contains(word, "."))
      return word;
  }
  return "";
}

void check_nvidia_card(const Examination& machine, const fs::path& card, const std::string& module,
                       Findings& findings) {
  if (!machine.cuda.devices.empty() || machine.cuda_driver() == nullptr || module == "nvidia")
    return;
  // A card bound to vfio-pci belongs to a virtual machine, and nouveau may be a choice.
  const bool is_meant = module == "vfio-pci" || machine.cuda_driver()->path.empty();
  findings.push_back(
      {"nvidia-module-missing", is_meant ? Severity::warning : Severity::error,
       "An NVIDIA GPU is not under NVIDIA's kernel module",
       fmt::format("PCI device {} has {}", card.filename().string(),
                   module.empty() ? "no driver" : "the driver " + module),
       as_root() +
           "modprobe nvidia  # if that fails: install NVIDIA's driver for this kernel, have it "
           "signed if Secure Boot is on, and reboot"});
}

void check_other_card(const Examination& machine, const fs::path& card, bool is_amd,
                      Findings& findings) {
  const auto may_be_it = [&](const detail::FoundDevice& device) {
    const std::string& address = device.info.pci_address;
    // The card's name ends in its function, as in "0000:03:00.0".
    return device.info.type == DeviceType::gpu &&
           (address.empty() || detail::is_same_pci_address(card.stem().string(), address));
  };
  if (!detail::is_enabled(Backend::opencl) ||
      std::ranges::any_of(machine.opencl.devices, may_be_it))
    return;
  findings.push_back({"gpu-without-driver", Severity::warning,
                      fmt::format("No OpenCL driver lists the {} GPU", is_amd ? "AMD" : "Intel"),
                      "PCI device " + card.filename().string(),
                      as_root() + (is_amd ? "apt-get install mesa-opencl-icd && export "
                                            "RUSTICL_ENABLE=radeonsi  # or ROCm's OpenCL"
                                          : "apt-get install intel-opencl-icd")});
}

void check_cards(const Examination& machine, Findings& findings) {
  for (const fs::path& card : entries_of(machine.root / "sys/bus/pci/devices")) {
    if (!first_line_of(card / "class").starts_with("0x03")) continue;
    const std::string vendor = first_line_of(card / "vendor");
    std::error_code error;
    const std::string module = read_symlink(card / "driver", error).filename();
    if (vendor == "0x10de") check_nvidia_card(machine, card, module, findings);
    if (vendor == "0x1002" || vendor == "0x8086")
      check_other_card(machine, card, vendor == "0x1002", findings);
  }
}

void check_versions(const detail::DriverReport& driver, const std::string& module,
                    Findings& findings) {
  constexpr int mismatch = 803;
  constexpr int unsupported_forward_compatibility = 804;
  const std::string file = fs::path(driver.path).filename();
  const std::string library =
      driver_version_in(file.substr(std::min(file.size(), std::size("libcuda.so"))));
  const bool differ = !module.empty() && !library.empty() && module != library;
  if (!differ && driver.fault.code != mismatch &&
      driver.fault.code != unsupported_forward_compatibility)
    return;
  findings.push_back(
      {"nvidia-version-mismatch", Severity::error,
       "NVIDIA's kernel module and libcuda differ in version",
       fmt::format("the module's version is {}, and the library is {}; {}",
                   module.empty() ? "not known" : module, driver.path, driver.fault.message),
       detail::contains(driver.path, "/compat")
           ? "unset LD_LIBRARY_PATH  # or remove the cuda-compat package, so that the host's "
             "libcuda loads"
           : as_root() + "reboot  # loads the module that was installed with this libcuda"});
}

void check_nvidia_module(const Examination& machine, Findings& findings) {
  const detail::DriverReport* driver = machine.cuda_driver();
  if (driver == nullptr || !driver->devices.empty()) return;
  const std::string module =
      driver_version_in(first_line_of(machine.root / "proc/driver/nvidia/version"));
  check_versions(*driver, module, findings);
  if (module.empty()) return;

  // A container sees the host's module even when it was given no GPU, which is no fault.
  const bool has_control_node = is_there(machine.root / "dev/nvidiactl");
  const bool has_library = driver->fault.kind != Fault::Kind::unloadable;
  if (!has_library) {
    findings.push_back(
        {"libcuda-missing", has_control_node ? Severity::error : Severity::warning,
         "NVIDIA's kernel module is loaded, but libcuda is not there",
         fmt::format("the module's version is {}; {}", module, driver->fault.message),
         as_root() + "apt-get install libcuda1  # on Ubuntu, libnvidia-compute-" +
             module.substr(0, module.find('.')) +
             "; for a container: docker run --gpus all, or apptainer run --nv"});
  }
  std::vector<std::string> absent;
  for (const char* node : {"dev/nvidiactl", "dev/nvidia-uvm"}) {
    if (!is_there(machine.root / node)) absent.push_back(machine.root / node);
  }
  if (absent.empty() || (!has_library && !has_control_node)) return;
  findings.push_back(
      {"device-node-missing", Severity::error,
       "CUDA lacks a device node, so it fails, or works only after root has used it",
       fmt::format("absent: {}", fmt::join(absent, ", ")),
       as_root() + "nvidia-modprobe -c 0 -u  # for a container: docker run --gpus all"});
}

bool is_compute_node(const fs::path& node) {
  const std::string name = node.filename();
  const bool is_nvidia_gpu = name.starts_with("nvidia") && detail::parse_unsigned(name.substr(6));
  return is_nvidia_gpu || name == "nvidiactl" || name == "nvidia-uvm" || name == "kfd" ||
         name.starts_with("renderD");
}

void check_permissions(const Examination& machine, Findings& findings) {
  std::vector<fs::path> nodes = entries_of(machine.root / "dev");
  std::ranges::copy(entries_of(machine.root / "dev/dri"), std::back_inserter(nodes));
  for (const fs::path& node : nodes) {
    struct stat status {};
    if (!is_compute_node(node) || stat(node.c_str(), &status) != 0 ||
        access(node.c_str(), R_OK | W_OK) == 0)
      continue;
    const group* owners = getgrgid(status.st_gid);
    const std::string group_name =
        owners != nullptr ? owners->gr_name : std::to_string(status.st_gid);
    const bool group_may = (status.st_mode & 060) == 060 && status.st_gid != 0;
    findings.push_back(
        {"device-node-permission", machine.has_usable_gpu() ? Severity::warning : Severity::error,
         "This user may not open a GPU's device node",
         fmt::format("{} has mode {:o} and the group {}", node.string(), status.st_mode & 0777,
                     group_name),
         as_root() + (group_may ? fmt::format("usermod -aG {} \"$(id -un)\"  # then log in again",
                                              shell_word(group_name))
                                : "chmod a+rw " + shell_word(node.string()))});
  }
}

}  // namespace

void check_system(const Examination& machine, Findings& findings) {
  check_cards(machine, findings);
  check_nvidia_module(machine, findings);
  check_permissions(machine, findings);
}

}  // namespace kernwell::diagnose
