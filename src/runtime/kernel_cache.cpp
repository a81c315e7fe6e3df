#include "runtime/kernel_cache.hpp"

#include <fmt/core.h>

#include <cstdint>
#include <fstream>
#include <random>
#include <sstream>
#include <string_view>

#include "runtime/text.hpp"

namespace kernwell::detail {
namespace {

namespace fs = std::filesystem;

std::uint64_t fnv1a(std::string_view bytes) {
  std::uint64_t hash = 0xCBF29CE484222325;
  for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001B3;
  return hash;
}

// An entry is this line, the whole key (so that no hash collision can serve a wrong kernel), and
// the binary.
std::string first_line(const std::string& key, std::string_view binary) {
  return fmt::format("kernwell-kernel 1 {} {} {:016x}", key.size(), binary.size(), fnv1a(binary));
}

}  // namespace

fs::path KernelCache::default_folder() {
  // The XDG specification says to ignore a relative path.
  const fs::path cache_home = environment("XDG_CACHE_HOME");
  if (cache_home.is_absolute()) return cache_home / "kernwell";
  const fs::path home = environment("HOME");
  return home.empty() ? home : home / ".cache/kernwell";
}

fs::path KernelCache::file_for(const std::string& key) const {
  return folder_ / fmt::format("{:016x}.kernel", fnv1a(key));
}

std::optional<std::string> KernelCache::find(const std::string& key) const {
  if (folder_.empty()) return std::nullopt;
  std::ifstream in(file_for(key), std::ios::binary);
  std::string line;
  std::ostringstream rest;
  if (!getline(in, line) || !(rest << in.rdbuf()) || !rest.view().starts_with(key)) {
    return std::nullopt;
  }
  const std::string_view binary = rest.view().substr(key.size());
  if (line != first_line(key, binary)) return std::nullopt;
  return std::string(binary);
}

bool KernelCache::store(const std::string& key, const std::string& binary) const {
  if (folder_.empty()) return false;
  std::error_code error;
  fs::create_directories(folder_, error);
  // A process id would not be unique among the nodes that share a home folder.
  std::random_device random;
  const fs::path draft = folder_ / fmt::format("{:08x}{:08x}.draft", random(), random());
  std::ofstream out(draft, std::ios::binary);
  out << first_line(key, binary) << '\n' << key << binary;
  out.close();
  if (out) fs::rename(draft, file_for(key), error);
  const bool stored = out && !error;
  if (!stored) fs::remove(draft, error);
  return stored;
}

}  // namespace kernwell::detail
