// From a strip or a tile, as libtiff decodes it, to packed rows.
#include <algorithm>
#include <cstring>
#include <kernwell/error.hpp>

#include "base/arithmetic.hpp"
#include "base/host.hpp"
#include "image/tiff/page.hpp"

namespace kernwell::image {
namespace {

// Samples of up to 16 bits. libtiff has swapped whole ones; others start at a byte's highest bit.
unsigned packed_sample(const unsigned char* row, std::size_t index, unsigned bits) {
  if (bits == 16) return reinterpret_cast<const std::uint16_t*>(row)[index];
  const std::size_t end = (index + 1) * bits;
  unsigned window = 0;
  for (std::size_t byte = index * bits / 8; 8 * byte < end; ++byte)
    window = window << 8 | row[byte];
  return window >> (-end % 8) & ((1U << bits) - 1);
}

template <std::size_t Bytes>
void spread(const unsigned char* from, std::size_t count, std::size_t step, unsigned char* to) {
  for (std::size_t i = 0; i < count; ++i)
    std::memcpy(to + i * step * Bytes, from + i * Bytes, Bytes);
}

// `to` is the plane's first sample among the pixels.
void unpack_row(const TiffStorage& storage, SampleType type, const unsigned char* from,
                std::size_t pixels, unsigned char* to) {
  const std::size_t count = pixels * storage.samples;
  if (!storage.palette.empty()) {
    for (std::size_t i = 0; i < 3 * pixels; ++i) {
      const std::size_t colour = packed_sample(from, i / 3, storage.bits);
      store_sample(storage.palette[(i % 3 << storage.bits) + colour], to, type, i);
    }
  } else if (storage.bits % 8 != 0) {
    // Fewer than 8 bits are stretched, since their blur has levels in between.
    const double scale = storage.bits < 8 ? 255.0 / ((1U << storage.bits) - 1) : 1;
    for (std::size_t i = 0; i < count; ++i)
      store_sample(scale * packed_sample(from, i, storage.bits), to, type, i * storage.planes);
  } else if (storage.planes == 1) {
    std::memcpy(to, from, count * sample_bytes(type));
  } else {
    with_sample_type(type,
                     [&](auto sample) { spread<sizeof sample>(from, count, storage.planes, to); });
  }
}

void read_as_rgba(TiffHandle& file, const ImageLayout& layout, std::size_t first, std::size_t end,
                  unsigned char* rows) {
  detail::require_memory(4 * layout.width * layout.height, "a page needs");
  detail::HostArray<std::uint32_t> pixels(layout.width * layout.height);
  // Asked for its own orientation, libtiff leaves the rows as they are stored.
  file.check(TIFFReadRGBAImageOriented(file.get(), static_cast<std::uint32_t>(layout.width),
                                       static_cast<std::uint32_t>(layout.height), pixels.data(),
                                       file.field<std::uint16_t>(TIFFTAG_ORIENTATION), 1) != 0 &&
             file.complaint().empty());
  for (std::size_t i = first * layout.width; i < end * layout.width; ++i) {
    for (const unsigned shift : {0U, 8U, 16U})
      *rows++ = static_cast<unsigned char>(pixels[i] >> shift);
  }
}

}  // namespace

void read_chunk(TiffHandle& file, const Header& header, const TiffStorage& storage,
                std::size_t index, std::size_t first, std::size_t end, unsigned char* rows) {
  file.forget_complaints();
  if (storage.needs_rgba_reader) return read_as_rgba(file, header.layout, first, end, rows);
  const std::size_t across = detail::divide_up(header.layout.width, storage.chunk_width);
  const std::size_t per_plane =
      across * detail::divide_up(header.layout.height, storage.chunk_height);
  const std::size_t left = index % across * storage.chunk_width;
  const std::size_t top = index % per_plane / across * storage.chunk_height;
  const std::size_t height = std::min(storage.chunk_height, header.layout.height - top);
  const std::size_t row_bytes =
      detail::divide_up(storage.chunk_width * storage.samples * storage.bits, 8);
  const std::size_t size = row_bytes * (storage.is_tiled ? storage.chunk_height : height);

  const bool is_direct = !storage.is_tiled && storage.planes == 1 && storage.palette.empty() &&
                         storage.bits % 8 == 0 && top >= first && top + height <= end;
  detail::HostArray<unsigned char> decoded(is_direct ? 0 : size);
  unsigned char* const to = is_direct ? rows + (top - first) * row_bytes : decoded.data();
  const auto read = storage.is_tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip;
  const auto number = static_cast<std::uint32_t>(index);
  // libtiff would take the file's own header for an uncompressed chunk that is missing.
  if (TIFFGetStrileOffset(file.get(), number) == 0)
    throw Error("it is a sparse or unfinished TIFF, in which some strips or tiles are missing");
  file.check(read(file.get(), number, to, static_cast<tmsize_t>(size)) ==
                 static_cast<tmsize_t>(size) &&
             file.complaint().empty());
  const std::size_t offset =
      (left * header.layout.channels + index / per_plane) * header.sample_bytes();
  for (std::size_t y = std::max(top, first); !is_direct && y < std::min(top + height, end); ++y) {
    unpack_row(storage, header.type, to + (y - top) * row_bytes,
               std::min(storage.chunk_width, header.layout.width - left),
               rows + (y - first) * header.row_bytes() + offset);
  }
}

void swap_bytes(std::span<unsigned char> samples, std::size_t sample_bytes) {
  const auto count = static_cast<tmsize_t>(samples.size() / sample_bytes);
  if (sample_bytes == 2)
    TIFFSwabArrayOfShort(reinterpret_cast<std::uint16_t*>(samples.data()), count);
  if (sample_bytes == 4)
    TIFFSwabArrayOfLong(reinterpret_cast<std::uint32_t*>(samples.data()), count);
  if (sample_bytes == 8)
    TIFFSwabArrayOfLong8(reinterpret_cast<std::uint64_t*>(samples.data()), count);
}

}  // namespace kernwell::image
