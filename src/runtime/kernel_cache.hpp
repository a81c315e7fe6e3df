#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace kernwell::detail {

// Compiled kernels on disk, a file each. Whatever goes wrong here only costs a compilation.
class KernelCache {
 public:
  // $XDG_CACHE_HOME/kernwell or ~/.cache/kernwell; empty if there is no home.
  static std::filesystem::path default_folder();

  explicit KernelCache(std::filesystem::path folder = default_folder())
      : folder_(std::move(folder)) {}

  // Unset if the entry is absent, damaged or of another format version.
  [[nodiscard]] std::optional<std::string> find(const std::string& key) const;
  // Whether it could be stored. Readers see a whole entry or none.
  [[nodiscard]] bool store(const std::string& key, const std::string& binary) const;

 private:
  [[nodiscard]] std::filesystem::path file_for(const std::string& key) const;

  std::filesystem::path folder_;
};

}  // namespace kernwell::detail
