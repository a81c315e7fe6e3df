#include <algorithm>
#include <filesystem>
#include <fstream>

#include "runtime/opencl/api.hpp"
#include "runtime/text.hpp"

namespace kernwell::detail::opencl {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view system_vendors = "/etc/OpenCL/vendors";

std::vector<fs::path> icd_files_in(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(folder, error)) {
    if (entry.path().extension() == ".icd") files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

}  // namespace

std::vector<std::string> registered_libraries() {
  std::vector<std::string> libraries = split(environment("OCL_ICD_FILENAMES"), ":");
  const auto add_named_in = [&](const fs::path& icd_file) {
    std::ifstream in(icd_file);
    std::string line;
    if (getline(in, line) && !trimmed(line).empty()) libraries.emplace_back(trimmed(line));
  };
  // As in Debian's loader, OCL_ICD_VENDORS is a folder, an .icd file or a library.
  const fs::path vendors = environment("OCL_ICD_VENDORS");
  std::error_code error;
  if (vendors.empty() || is_directory(vendors, error)) {
    std::ranges::for_each(icd_files_in(vendors.empty() ? system_vendors : vendors), add_named_in);
  } else if (vendors.extension() == ".icd") {
    const fs::path installed = system_vendors / vendors;
    add_named_in(!vendors.has_parent_path() && exists(installed, error) ? installed : vendors);
  } else {
    libraries.push_back(vendors);
  }
  return libraries;
}

}  // namespace kernwell::detail::opencl
