#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "runtime/discovery/driver_report.hpp"

namespace kernwell::detail::opencl {

constexpr std::string_view system_vendors = "/etc/OpenCL/vendors";
constexpr std::string_view nvidia_library = "libnvidia-opencl.so.1";

// Where drivers are registered unless OCL_ICD_VENDORS is set: $OPENCL_VENDOR_PATH, or the system's.
std::filesystem::path vendors_folder();

std::vector<std::filesystem::path> icd_files_in(const std::filesystem::path& folder);
// The .icd files that an OpenCL loader would read, in a stable order.
std::vector<std::filesystem::path> icd_files();
// Empty if the file cannot be read. Unlike the loaders, this ignores blanks around the name.
std::string library_named_in(const std::filesystem::path& icd_file);

// The libraries in those files and in the loaders' variables.
std::vector<DriverSource> registered_drivers();

}  // namespace kernwell::detail::opencl
