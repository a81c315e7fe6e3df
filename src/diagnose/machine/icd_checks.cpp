// Whether other programs can find the OpenCL drivers: the loader, and the .icd files.
#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <fstream>

#include "base/text.hpp"
#include "diagnose/machine/checks.hpp"
#include "runtime/opencl/vendors.hpp"

namespace kernwell::diagnose {
namespace {

namespace fs = std::filesystem;
namespace opencl = detail::opencl;

struct Vendor {
  std::string_view name;
  std::string_view library;
};

constexpr auto vendors = std::to_array<Vendor>({
    {"nvidia", opencl::nvidia_library},
    {"amd", "libamdocl64.so"},
    {"amd", "/opt/rocm/lib/libamdocl64.so"},
    {"intel", "/usr/lib/x86_64-linux-gnu/intel-opencl/libigdrcl.so"},
    {"intel", "/usr/lib64/intel-opencl/libigdrcl.so"},
    {"intel-cpu", "libintelocl.so"},
    {"mesa", "libMesaOpenCL.so.1"},
    {"rusticl", "libRusticlOpenCL.so.1"},
    {"mali", "libmali.so"},
    {"pocl", "libpocl.so.2"},
});

std::string write_line(std::string_view line, const fs::path& file) {
  return fmt::format("echo {} | {}tee {}", shell_word(line), as_root(), shell_word(file.string()));
}

// Of the two variables that move the folder of .icd files, the one that counts.
const char* vendors_variable() {
  return detail::environment("OCL_ICD_VENDORS").empty() ? "OPENCL_VENDOR_PATH" : "OCL_ICD_VENDORS";
}

std::string registration_fix(const std::string& library) {
  const char* const variable = vendors_variable();
  const fs::path chosen = detail::environment(variable);
  const bool system_has_it =
      std::ranges::any_of(opencl::icd_files_in(opencl::system_vendors), [&](const fs::path& file) {
        return detail::contains(opencl::library_named_in(file), library);
      });
  if (!chosen.empty() && system_has_it) return fmt::format("unset {}", variable);
  std::error_code error;
  const bool is_folder = is_directory(chosen, error);
  const fs::path folder = is_folder ? chosen : opencl::system_vendors;
  const auto* vendor =
      std::ranges::find(vendors, fs::path(library).filename(),
                        [](const Vendor& known) { return fs::path(known.library).filename(); });
  const std::string name =
      vendor != vendors.end() ? std::string(vendor->name) : fs::path(library).stem().string();
  return fmt::format("{}{}mkdir -p {} && {}",
                     chosen.empty() || is_folder ? "" : fmt::format("unset {}; ", variable),
                     as_root(), shell_word(folder.string()),
                     write_line(library, folder / (name + ".icd")));
}

void check_unregistered(const Examination& machine, Findings& findings) {
  const auto is_registered = [](const detail::DriverReport& driver) {
    return !driver.source.icd_file.empty();
  };
  const bool others_see_devices = std::ranges::any_of(
      machine.opencl.drivers,
      [&](const auto& driver) { return is_registered(driver) && !driver.devices.empty(); });
  std::vector<detail::DriverReport> drivers = machine.opencl.drivers;
  for (const detail::DriverReport& driver : machine.unregistered.drivers) {
    if (std::ranges::count(drivers, driver.path, &detail::DriverReport::path) == 0)
      drivers.push_back(driver);
  }
  const std::string chosen = detail::environment(vendors_variable());
  for (const detail::DriverReport& driver : drivers) {
    if (is_registered(driver) || driver.devices.empty()) continue;
    const DeviceInfo& device = driver.devices.front().info;
    // Setting that variable to some drivers leaves the others out on purpose.
    const bool is_missed =
        !others_see_devices || (chosen.empty() && device.type == DeviceType::gpu);
    findings.push_back(
        {"icd-missing", is_missed ? Severity::error : Severity::info,
         fmt::format(
             "The OpenCL library {} has no .icd file, so clinfo and other programs do not see {}",
             driver.source.library, device.name),
         fmt::format("{} lists that device, and nothing in {} names it", driver.path,
                     chosen.empty() ? opencl::system_vendors : chosen),
         registration_fix(driver.source.library)});
  }
}

// Containers often name a driver only in OCL_ICD_FILENAMES.
void check_named_by_variable(const Examination& machine, Findings& findings) {
  std::string named_in_files;
  for (const fs::path& file : opencl::icd_files())
    named_in_files += opencl::library_named_in(file) + "\n";
  for (const detail::DriverReport& driver : machine.opencl.drivers) {
    const fs::path library = driver.source.library;
    if (driver.source.icd_file != "OCL_ICD_FILENAMES" || driver.devices.empty() ||
        detail::contains(named_in_files, library.filename().string()))
      continue;
    findings.push_back(
        {"icd-missing", Severity::warning,
         fmt::format("The OpenCL library {} has no .icd file, so some programs do not see {}",
                     library.string(), driver.devices.front().info.name),
         "only OCL_ICD_FILENAMES names it, which some loaders ignore, and sudo and ssh drop",
         registration_fix(library)});
  }
}

void check_icd_file(const fs::path& file, Findings& findings) {
  std::ifstream in(file);
  std::string line;
  getline(in, line);
  const std::string library = opencl::library_named_in(file);
  if (!library.empty() && line == library) return;
  const std::string path = shell_word(file.string());
  std::error_code error;
  if (!in.is_open() && exists(file, error)) {
    findings.push_back({"icd-unreadable", Severity::error, "This user may not read an .icd file",
                        file.string(), as_root() + "chmod a+r " + path});
  } else if (library.empty()) {
    findings.push_back(
        {"icd-malformed", Severity::error, "An .icd file names no library",
         file.string() + (in.is_open() ? " is empty" : " is absent, or a link to nothing"),
         as_root() + "rm -f " + path + "  # or reinstall its driver"});
  } else {
    findings.push_back(
        {"icd-malformed", Severity::error,
         "An .icd file has stray characters that OpenCL loaders take as part of the name",
         file.string() + " has blanks, a carriage return or a byte-order mark round " + library,
         write_line(library, file)});
  }
}

void check_loader(const Examination& machine, Findings& findings) {
  if (machine.opencl.devices.empty() || !machine.libraries.find("libOpenCL.so.1").empty()) return;
  findings.push_back({"opencl-loader-missing", Severity::warning,
                      "Other OpenCL programs cannot start; Kernwell needs no loader",
                      "libOpenCL.so.1 is not on the library path",
                      as_root() + "apt-get install ocl-icd-libopencl1"});
}

}  // namespace

std::vector<detail::DriverSource> unregistered_drivers(const LibrarySearch& libraries) {
  std::vector<detail::DriverSource> sources;
  if (!detail::is_enabled(Backend::opencl)) return sources;
  const std::vector<detail::DriverSource> registered = opencl::registered_drivers();
  for (const Vendor& vendor : vendors) {
    const std::string library(vendor.library);
    const auto names_it = [&](const detail::DriverSource& source) {
      return detail::contains(source.library, library);
    };
    // Discovery always tries NVIDIA's library, registered or not.
    if (library == opencl::nvidia_library || std::ranges::any_of(registered, names_it)) continue;
    if (!libraries.find(library).empty()) sources.push_back({Backend::opencl, library});
  }
  return sources;
}

void check_registration(const Examination& machine, Findings& findings) {
  if (!detail::is_enabled(Backend::opencl)) return;
  check_unregistered(machine, findings);
  check_named_by_variable(machine, findings);
  for (const fs::path& file : opencl::icd_files()) check_icd_file(file, findings);
  check_loader(machine, findings);
}

}  // namespace kernwell::diagnose
