#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "image/image.hpp"

namespace kernwell::image {

// Reads any rows of any pages of a TIFF, so that the whole need never be in memory. Previews,
// reduced copies and masks do not count as pages. Throws Error, with a reason but no file name.
class TiffReader {
 public:
  explicit TiffReader(std::string_view bytes);
  TiffReader(const TiffReader&) = delete;
  TiffReader& operator=(const TiffReader&) = delete;
  ~TiffReader();

  [[nodiscard]] const std::vector<Header>& pages() const;
  [[nodiscard]] const std::vector<std::string>& notes() const;  // What reading leaves out.
  // How many rows are decoded together.
  [[nodiscard]] std::size_t chunk_rows(std::size_t page) const;

  // Rows are counted from the top of `page`, and go on into the next pages, which must be like it.
  // Decodes on the caller's threads.
  void read(std::size_t page, std::size_t first_row, std::size_t rows, unsigned char* to);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace kernwell::image
