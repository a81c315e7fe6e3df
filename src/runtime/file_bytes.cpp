#include "runtime/file_bytes.hpp"

#include <sys/mman.h>
#include <sys/stat.h>

#include <array>
#include <cstdio>
#include <kernwell/error.hpp>
#include <system_error>

#include "runtime/text.hpp"

namespace kernwell::detail {

std::shared_ptr<std::FILE> open_to_read(const std::string& path) {
  if (path == "-" && !environment("PRTE_LAUNCHED").empty()) {
    throw FileError(
        "Open MPI 5's mpirun can damage standard input; name a file or a named pipe, or /dev/stdin "
        "for a pipe that the rank itself sets up");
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

FileBytes::FileBytes(const std::string& path) : name_(path == "-" ? "standard input" : path) {
  const auto failure = [&] {
    return FileError("cannot read " + name_ + ": " + std::generic_category().message(errno));
  };
  const std::shared_ptr<std::FILE> file = open_to_read(path);
  struct stat status {};
  if (!file || fstat(fileno(file.get()), &status) != 0) throw failure();
  const auto size = static_cast<std::size_t>(status.st_size);
  owner_ = map_whole(file.get(), size);
  if (owner_) {
    view_ = {static_cast<const char*>(owner_.get()), size};
    return;
  }
  const auto text = std::make_shared<std::string>();
  std::array<char, 65536> piece{};
  while (const std::size_t count = std::fread(piece.data(), 1, piece.size(), file.get()))
    text->append(piece.data(), count);
  if (std::ferror(file.get()) != 0) throw failure();
  view_ = *text;
  owner_ = text;
}

}  // namespace kernwell::detail
