#pragma once

#include "image/image.hpp"
#include "image/tiff/handle.hpp"

namespace kernwell::image {

// How a page's samples are stored. A chunk is a strip or a tile.
struct TiffStorage {
  std::uint64_t directory = 0;  // Its offset.
  std::size_t chunk_width = 0;
  std::size_t chunk_height = 0;
  bool is_tiled = false;
  unsigned bits = 8;
  unsigned planes = 1;
  unsigned samples = 1;  // Of a pixel, in each plane.
  bool is_jpeg_ycbcr = false;
  bool needs_rgba_reader = false;        // libtiff converts its colours, a whole page at a time.
  std::vector<std::uint16_t> palette{};  // All reds, then greens, then blues, in the header's type.
  std::uint64_t raw_offset = 0;          // If not 0, the page lies there as it does in memory.
  bool swaps_bytes = false;              // Of such a page.
};

struct TiffPage {
  Header header;
  TiffStorage storage;
};

// Describes the handle's current directory. `is_scientific` says that the file is ImageJ's or
// OME's, whose palettes only say how to show counts. Throws Error for samples that cannot be read.
TiffPage describe_page(const TiffHandle& file, bool is_scientific, std::vector<std::string>& notes);

// Decodes chunk `index` of the current directory, and writes its part of the rows from `first` to
// `end` into `rows`, which starts at row `first`.
void read_chunk(TiffHandle& file, const Header& header, const TiffStorage& storage,
                std::size_t index, std::size_t first, std::size_t end, unsigned char* rows);

// Reverses the bytes of each sample.
void swap_bytes(std::span<unsigned char> samples, std::size_t sample_bytes);

}  // namespace kernwell::image
