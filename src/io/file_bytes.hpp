#pragma once

#include <csignal>
#include <cstdio>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace kernwell::detail {

// Returns null, with errno set, on failure. "-" is standard input, which stays open; it throws
// FileError under Open MPI 5's launcher, which duplicates data, and MPICH's, which aborts.
std::shared_ptr<std::FILE> open_to_read(const std::string& path);

// Maps a file. Returns null if that fails, and for standard input, which may be partly read.
std::shared_ptr<const void> map_whole(std::FILE* file, std::size_t size);

// For a handler of SIGBUS: a message, if the fault lies in a mapped file.
std::optional<std::string> why_mapping_failed(const siginfo_t& fault);

// The whole contents of a file, or of standard input ("-"). A regular file is memory-mapped, so
// pages that are never read take no memory.
class FileBytes {
 public:
  // Throws FileError.
  explicit FileBytes(const std::string& path);

  [[nodiscard]] std::string_view view() const { return view_; }
  [[nodiscard]] const std::string& name() const { return name_; }
  // Lets the system take back the pages that were read. They can be read again.
  void release_pages() const;

 private:
  bool is_mapped_ = false;
  std::string name_;
  std::string_view view_;
  std::shared_ptr<const void> owner_;
};

}  // namespace kernwell::detail
