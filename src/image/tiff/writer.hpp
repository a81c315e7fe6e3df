#pragma once

#include <functional>
#include <memory>
#include <ostream>
#include <vector>

#include "image/image.hpp"

namespace kernwell::image {

class TiffHandle;

// Writes a TIFF's pages from the top down. A page that came from a TIFF keeps its tiles and planes,
// and is deflated if that one was compressed in any way. Throws Error.
class TiffWriter {
 public:
  // `descriptor` is of an empty file that can be read and written.
  TiffWriter(int descriptor, std::vector<Header> pages);
  TiffWriter(const TiffWriter&) = delete;
  TiffWriter& operator=(const TiffWriter&) = delete;
  ~TiffWriter();

  // How many rows are encoded together.
  static std::size_t chunk_rows(const Header& page);

  // The next rows, which may go on into later pages. They must end with a chunk or a page. Encodes
  // on the caller's threads. The file is complete after the last.
  void write(const unsigned char* samples, std::size_t rows);

 private:
  struct Chunk;
  void write_chunk(const Chunk& chunk);

  std::vector<Header> pages_;
  std::unique_ptr<TiffHandle> file_;
  std::size_t page_ = 0;
  std::size_t row_ = 0;
  std::uint64_t next_raw_offset_ = 0;
};

// For an output that cannot seek: `fill` gets a temporary file, which is copied if it returns true.
void through_temporary_file(std::ostream& out, const std::function<bool(int descriptor)>& fill);

}  // namespace kernwell::image
