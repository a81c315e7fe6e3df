#include "io/file_bytes.hpp"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <fstream>
#include <kernwell/error.hpp>
#include <system_error>

#include "base/host.hpp"
#include "base/text.hpp"

namespace kernwell::detail {

std::shared_ptr<std::FILE> open_to_read(const std::string& path) {
  for (const auto& [sign, fault] :
       {std::pair("PRTE_LAUNCHED", "Open MPI 5's mpirun can damage standard input"),
        {"MPI_LOCALNRANKS", "MPICH's mpiexec aborts on more than 64 KiB of standard input"}}) {
    if (path != "-" || environment(sign).empty()) continue;
    throw FileError(
        std::string(fault) +
        "; name a file or a named pipe, or /dev/stdin for a pipe that the rank itself sets up");
  }
  const auto close_file = [](std::FILE* file) {
    if (file != nullptr && file != stdin) std::fclose(file);
  };
  return {path == "-" ? stdin : std::fopen(path.c_str(), "rbe"), close_file};
}

std::shared_ptr<const void> map_whole(std::FILE* file, std::size_t size) {
  if (file == stdin) return nullptr;
  void* const start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, fileno(file), 0);
  if (start == MAP_FAILED) return nullptr;
  return std::shared_ptr<void>(start, [size](void* done) { munmap(done, size); });
}

std::optional<std::string> why_mapping_failed(const siginfo_t& fault) {
  if (fault.si_code != BUS_ADRERR) return std::nullopt;
  const auto address = reinterpret_cast<std::uintptr_t>(fault.si_addr);
  // Each line starts with a range of addresses, and ends with the path of any file behind it.
  std::ifstream maps("/proc/self/maps");
  for (std::string line; getline(maps, line);) {
    std::size_t length = 0;
    if (address < std::stoull(line, &length, 16) ||
        address >= std::stoull(line.substr(length + 1), nullptr, 16) || !contains(line, "/"))
      continue;
    return printable(line.substr(line.find('/'))) +
           " was cut short, or its disk failed, while it was being read; let whatever writes it "
           "finish first";
  }
  return std::nullopt;
}

FileBytes::FileBytes(const std::string& path)
    : name_(path == "-" ? "standard input" : printable(path)) {
  const auto failure = [&] {
    return FileError("cannot read " + name_ + ": " + std::generic_category().message(errno));
  };
  const std::shared_ptr<std::FILE> file = open_to_read(path);
  struct stat status {};
  if (!file || fstat(fileno(file.get()), &status) != 0) throw failure();
  const auto size = static_cast<std::size_t>(status.st_size);
  owner_ = map_whole(file.get(), size);
  is_mapped_ = owner_ != nullptr;
  if (is_mapped_) {
    view_ = {static_cast<const char*>(owner_.get()), size};
    return;
  }
  const auto text = std::make_shared<std::string>();
  std::array<char, 65536> piece{};
  while (const std::size_t count = std::fread(piece.data(), 1, piece.size(), file.get())) {
    if (S_ISCHR(status.st_mode) && isatty(fileno(file.get())) == 0)
      throw FileError("cannot read " + name_ + ": it is a device, which may never end");
    // While a string reallocates, it holds both its old bytes and a buffer twice as large.
    require_memory(std::max(size, 3 * text->size()), "reading " + name_ + " needs at least");
    text->append(piece.data(), count);
  }
  if (std::ferror(file.get()) != 0) throw failure();
  view_ = *text;
  owner_ = text;
}

void FileBytes::release_pages() const {
  if (is_mapped_) madvise(const_cast<char*>(view_.data()), view_.size(), MADV_DONTNEED);
}

}  // namespace kernwell::detail
