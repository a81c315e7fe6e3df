#include "runtime/program/disk_cache.hpp"

#include <fmt/format.h>

#include <cstdint>
#include <fstream>
#include <random>
#include <sstream>
#include <string_view>

#include "base/text.hpp"

namespace kernwell::detail {
namespace {

namespace fs = std::filesystem;

// An entry is this line, the whole key (so that no hash collision can serve a wrong entry), and
// the value.
std::string first_line(const std::string& key, std::string_view value) {
  return fmt::format("kernwell-cache 1 {} {} {:016x}", key.size(), value.size(), fnv1a(value));
}

}  // namespace

std::uint64_t fnv1a(std::string_view bytes) {
  std::uint64_t hash = 0xCBF29CE484222325;
  for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001B3;
  return hash;
}

DiskCache DiskCache::named(const std::string& name) {
  // The XDG specification says to ignore a relative path.
  const fs::path cache_home = environment("XDG_CACHE_HOME");
  if (cache_home.is_absolute()) return DiskCache(cache_home / "kernwell" / name);
  const fs::path home = environment("HOME");
  return DiskCache(home.empty() ? home : home / ".cache/kernwell" / name);
}

void DiskCache::erase(const std::string& key) {
  std::error_code ignored;
  if (!folder_.empty()) fs::remove(file_for(key), ignored);
}

fs::path DiskCache::file_for(const std::string& key) const {
  return folder_ / fmt::format("{:016x}.entry", fnv1a(key));
}

std::optional<std::string> DiskCache::find(const std::string& key) const {
  if (folder_.empty()) return std::nullopt;
  std::ifstream in(file_for(key), std::ios::binary);
  std::string line;
  std::ostringstream rest;
  if (!getline(in, line) || !(rest << in.rdbuf()) || !rest.view().starts_with(key)) {
    return std::nullopt;
  }
  const std::string_view value = rest.view().substr(key.size());
  if (line != first_line(key, value)) return std::nullopt;
  return std::string(value);
}

bool DiskCache::may_hold(const std::string& key) const {
  std::error_code error;
  return !folder_.empty() && exists(file_for(key), error);
}

bool DiskCache::store(const std::string& key, const std::string& value) {
  if (folder_.empty()) return false;
  std::error_code error;
  fs::create_directories(folder_, error);
  // A process id would not be unique among the nodes that share a home folder.
  std::random_device random;
  const fs::path draft = folder_ / fmt::format("{:08x}{:08x}.draft", random(), random());
  std::ofstream out(draft, std::ios::binary);
  out << first_line(key, value) << '\n' << key << value;
  out.close();
  if (out) fs::rename(draft, file_for(key), error);
  const bool stored = out && !error;
  if (!stored) fs::remove(draft, error);
  return stored;
}

}  // namespace kernwell::detail
