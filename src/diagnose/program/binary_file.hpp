#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "diagnose/program/fat_binary.hpp"

namespace kernwell::diagnose {

// What an ELF file, or an archive of them, holds and needs.
struct BinaryFile {
  unsigned machine = 0;
  bool is_linked = false;
  std::vector<Module> modules;
  std::vector<std::string> needed;
  std::string rpath;
  std::string runpath;
};

// Both throw Error, with a reason but no name, for a file that is cut off or of another kind.
BinaryFile read_binary(std::span<char> bytes);
BinaryFile read_binary(const std::filesystem::path& path);

}  // namespace kernwell::diagnose
