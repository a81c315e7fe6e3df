#include "runtime/opencl/vendors.hpp"

#include <algorithm>
#include <fstream>

#include "base/text.hpp"

namespace kernwell::detail::opencl {

namespace fs = std::filesystem;

std::vector<fs::path> icd_files_in(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(folder, error)) {
    if (entry.path().extension() == ".icd") files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

fs::path vendors_folder() {
  const std::string chosen = environment("OPENCL_VENDOR_PATH");
  return chosen.empty() ? system_vendors : chosen;
}

// As in ocl-icd, the loader of Debian and conda-forge, OCL_ICD_VENDORS is a folder, an .icd file or
// a library. conda-forge's build of it looks under the environment's own prefix.
std::vector<fs::path> icd_files() {
  const fs::path vendors = environment("OCL_ICD_VENDORS");
  std::error_code error;
  if (vendors.empty()) {
    std::vector<fs::path> files = icd_files_in(vendors_folder());
    const fs::path conda = environment("CONDA_PREFIX");
    if (conda.empty() || !environment("OPENCL_VENDOR_PATH").empty()) return files;
    for (const fs::path& file : icd_files_in(conda / "etc/OpenCL/vendors")) files.push_back(file);
    return files;
  }
  if (vendors.extension() != ".icd" || is_directory(vendors, error)) return icd_files_in(vendors);
  const fs::path installed = vendors_folder() / vendors;
  return {!vendors.has_parent_path() && exists(installed, error) ? installed : vendors};
}

std::string library_named_in(const fs::path& icd_file) {
  std::ifstream in(icd_file);
  std::string line;
  while (getline(in, line) && trimmed(line).empty()) {
  }
  return std::string(trimmed(without_byte_order_mark(line)));
}

std::vector<DriverSource> registered_drivers() {
  std::vector<DriverSource> sources;
  for (const std::string& library : split(environment("OCL_ICD_FILENAMES"), ":")) {
    sources.push_back({Backend::opencl, library, "OCL_ICD_FILENAMES"});
  }
  for (const fs::path& file : icd_files()) {
    if (std::string library = library_named_in(file); !library.empty())
      sources.push_back({Backend::opencl, library, file});
  }
  const fs::path vendors = environment("OCL_ICD_VENDORS");
  std::error_code error;
  if (!vendors.empty() && vendors.extension() != ".icd" && !is_directory(vendors, error)) {
    sources.push_back({Backend::opencl, vendors, "OCL_ICD_VENDORS"});
  }
  return sources;
}

}  // namespace kernwell::detail::opencl
