#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

namespace kernwell::detail {

std::uint64_t fnv1a(std::string_view bytes);

// A key-value store with one file per entry. A failure here never throws; it is only a cache miss.
class DiskCache {
 public:
  // A folder in $XDG_CACHE_HOME/kernwell or ~/.cache/kernwell. Without a home it stores nothing.
  static DiskCache named(const std::string& name);

  explicit DiskCache(std::filesystem::path folder) : folder_(std::move(folder)) {}

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
  // Unset if the entry is absent, damaged or of another format version.
  [[nodiscard]] std::optional<std::string> find(const std::string& key) const;
  // Does not read the entry, which may yet be damaged.
  [[nodiscard]] bool may_hold(const std::string& key) const;
  // Returns whether the entry was stored. Readers see a whole entry or none.
  bool store(const std::string& key, const std::string& value);
  void erase(const std::string& key);

 private:
  [[nodiscard]] std::filesystem::path file_for(const std::string& key) const;

  std::filesystem::path folder_;
};

}  // namespace kernwell::detail
