#pragma once

#include <algorithm>
#include <filesystem>
#include <kernwell/doctor.hpp>
#include <string>
#include <vector>

#include "base/text.hpp"
#include "diagnose/library_search.hpp"
#include "runtime/discovery/catalogue.hpp"

namespace kernwell::diagnose {

// Everything that the doctor has gathered from the drivers; the input of every check.
struct Examination {
  std::filesystem::path root;
  LibrarySearch libraries{};
  detail::Discovery cuda{};
  detail::Discovery opencl{};
  detail::Discovery unregistered{};  // OpenCL drivers that are installed but not registered.
  std::vector<detail::CatalogueEntry> devices{};

  // Null if KERNWELL_BACKENDS leaves CUDA out.
  [[nodiscard]] const detail::DriverReport* cuda_driver() const {
    return cuda.drivers.empty() ? nullptr : &cuda.drivers.front();
  }
  [[nodiscard]] bool has_usable_gpu() const {
    return std::ranges::any_of(devices, [](const detail::CatalogueEntry& entry) {
      return entry.device->info.type == DeviceType::gpu && entry.info().usable;
    });
  }
};

using Findings = std::vector<Finding>;

// Each appends its findings. check_system runs first, so check_cuda can skip what it explained.
void check_system(const Examination& machine, Findings& findings);
void check_cuda(const Examination& machine, Findings& findings);
void check_versions(const Examination& machine, Findings& findings);
void check_registration(const Examination& machine, Findings& findings);
void check_opencl_drivers(const Examination& machine, Findings& findings);
void check_devices(const Examination& machine, Findings& findings);

std::vector<detail::DriverSource> unregistered_drivers(const LibrarySearch& libraries);

// For a driver that was still working when its time ran out. `who` starts the summary.
Finding slowness_finding(const std::string& who, const std::string& evidence);

// For fixes: "sudo " unless this is root.
std::string as_root();
using detail::shell_word;

}  // namespace kernwell::diagnose
