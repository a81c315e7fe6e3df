#include "image/tiff/writer.hpp"

#include <fcntl.h>
#include <libdeflate.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <kernwell/error.hpp>

#include "base/arithmetic.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "image/codecs.hpp"
#include "image/tiff/page.hpp"
#include "image/tiff/tags.hpp"

namespace kernwell::image {
namespace {

using detail::divide_up;

// How a page is cut into strips or tiles.
struct ChunkGrid {
  explicit ChunkGrid(const Header& page) {
    const TiffDetails plain;
    const TiffDetails& details = page.metadata.tiff ? *page.metadata.tiff : plain;
    const auto valid_side = [](std::size_t side) {
      return std::min<std::size_t>(detail::round_up(side, 16), 4096);
    };
    is_deflated = details.is_compressed;
    is_tiled = details.tile_width != 0;
    planes = details.is_planar ? page.layout.channels : 1;
    width = is_tiled ? valid_side(details.tile_width) : page.layout.width;
    row_bytes = width * page.layout.channels / planes * page.sample_bytes();
    height = is_tiled ? valid_side(details.tile_height)
                      : std::min(divide_up(1 << 18, row_bytes), page.layout.height);
    across = divide_up(page.layout.width, width);
    down = divide_up(page.layout.height, height);
    // Differences of 64 bits are too new for many readers.
    has_predictor = is_deflated && is_integer(page.type) && page.sample_bytes() <= 4;
  }

  [[nodiscard]] std::uint64_t raw_bytes(const Header& page) const {
    return planes * across * row_bytes * (is_tiled ? down * height : page.layout.height);
  }

  bool is_deflated;
  bool is_tiled;
  bool has_predictor;
  std::size_t planes;
  std::size_t width;
  std::size_t height;
  std::size_t row_bytes;
  std::size_t across;
  std::size_t down;
};

int photometric_of(const Metadata& metadata) {
  constexpr std::array kinds{PHOTOMETRIC_MINISBLACK, PHOTOMETRIC_MINISWHITE, PHOTOMETRIC_RGB,
                             PHOTOMETRIC_SEPARATED};
  if (metadata.tiff && !metadata.tiff->lookup_table.empty()) return PHOTOMETRIC_PALETTE;
  return kinds.at(static_cast<std::size_t>(metadata.colours));
}

void start_page(TiffHandle& file, const Header& page) {
  const ChunkGrid grid(page);
  const Metadata& metadata = page.metadata;
  const auto set = [&](std::uint32_t tag, auto value) {
    file.check(TIFFSetField(file.get(), tag, static_cast<std::uint32_t>(value)) != 0);
  };
  set(TIFFTAG_IMAGEWIDTH, page.layout.width);
  set(TIFFTAG_IMAGELENGTH, page.layout.height);
  set(TIFFTAG_SAMPLESPERPIXEL, page.layout.channels);
  set(TIFFTAG_BITSPERSAMPLE, 8 * page.sample_bytes());
  const int integers = range_of(page.type).first < 0 ? SAMPLEFORMAT_INT : SAMPLEFORMAT_UINT;
  set(TIFFTAG_SAMPLEFORMAT, is_integer(page.type) ? integers : SAMPLEFORMAT_IEEEFP);
  set(TIFFTAG_PHOTOMETRIC, photometric_of(metadata));
  set(TIFFTAG_PLANARCONFIG, grid.planes > 1 ? PLANARCONFIG_SEPARATE : PLANARCONFIG_CONTIG);
  set(TIFFTAG_COMPRESSION, grid.is_deflated ? COMPRESSION_ADOBE_DEFLATE : COMPRESSION_NONE);
  if (grid.has_predictor) set(TIFFTAG_PREDICTOR, PREDICTOR_HORIZONTAL);
  if (grid.is_tiled) set(TIFFTAG_TILEWIDTH, grid.width);
  set(grid.is_tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, grid.height);
  if (metadata.maxval != 0 && top_level(page.type) != 0)
    set(TIFFTAG_MAXSAMPLEVALUE, metadata.maxval);
  std::vector<std::uint16_t> extras =
      metadata.tiff ? metadata.tiff->extra_samples : std::vector<std::uint16_t>();
  extras.resize(page.layout.channels - page.colour_channels(), EXTRASAMPLE_UNSPECIFIED);
  if (page.has_alpha())
    extras.front() = metadata.is_premultiplied ? EXTRASAMPLE_ASSOCALPHA : EXTRASAMPLE_UNASSALPHA;
  if (!extras.empty())
    TIFFSetField(file.get(), TIFFTAG_EXTRASAMPLES, static_cast<int>(extras.size()), extras.data());
  if (photometric_of(metadata) == PHOTOMETRIC_PALETTE) {
    const std::vector<std::uint16_t>& table = metadata.tiff->lookup_table;
    TIFFSetField(file.get(), TIFFTAG_COLORMAP, table.data(), &table[table.size() / 3],
                 &table[table.size() / 3 * 2]);
  }
  write_tags(file, metadata);
}

// Copies a chunk's part of one row, as differences from the left if there is a predictor.
template <class T>
void gather_row(const ChunkGrid& grid, const T* __restrict from, std::size_t pixels,
                std::size_t channels, T* __restrict to) {
  const std::size_t own = channels / grid.planes;
  if (grid.planes == 1) std::copy_n(from, pixels * own, to);
  for (std::size_t i = 0; grid.planes > 1 && i < pixels; ++i) to[i] = from[i * channels];
  for (std::size_t i = own; grid.has_predictor && i < pixels * own; ++i)
    to[i] = static_cast<T>(to[i] - from[(i - own) * grid.planes]);
}

std::vector<unsigned char> deflated_chunk(const std::vector<unsigned char>& bytes) {
  const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> compressor(
      libdeflate_alloc_compressor(1), libdeflate_free_compressor);
  if (!compressor) throw std::bad_alloc();
  std::vector<unsigned char> packed(libdeflate_zlib_compress_bound(compressor.get(), bytes.size()));
  packed.resize(libdeflate_zlib_compress(compressor.get(), bytes.data(), bytes.size(),
                                         packed.data(), packed.size()));
  return packed;
}

}  // namespace

// libtiff would encode on one thread, so it gets each chunk as it is to be stored.
struct TiffWriter::Chunk {
  void encode(const Header& header, bool swaps) {
    const ChunkGrid grid(header);
    const std::size_t top = index / grid.across % grid.down * grid.height;
    const std::size_t rows = std::min(grid.height, header.layout.height - top);
    stored = {first_row, rows * grid.row_bytes};
    if (!grid.is_tiled && grid.planes == 1 && !grid.is_deflated && !swaps) return;
    const std::size_t left = index % grid.across * grid.width;
    const std::size_t channels = header.layout.channels;
    own.resize((grid.is_tiled ? grid.height : rows) * grid.row_bytes);
    const auto gather = [&]<class T>(T /*sample*/) {
      for (std::size_t y = 0; y < rows && sizeof(T) == header.sample_bytes(); ++y) {
        const T* const row = reinterpret_cast<const T*>(first_row + y * header.row_bytes());
        gather_row(grid, row + left * channels + index / (grid.across * grid.down),
                   std::min(grid.width, header.layout.width - left), channels,
                   reinterpret_cast<T*>(&own[y * grid.row_bytes]));
      }
    };
    gather(std::uint8_t{}), gather(std::uint16_t{}), gather(std::uint32_t{}),
        gather(std::uint64_t{});
    if (swaps) swap_bytes(own, header.sample_bytes());
    if (grid.is_deflated) own = deflated_chunk(own);
    stored = own;
  }

  std::size_t page;
  std::size_t index;
  const unsigned char* first_row;
  bool starts_page;
  bool ends_page;
  std::vector<unsigned char> own{};
  std::span<const unsigned char> stored{};
};

TiffWriter::TiffWriter(int descriptor, std::vector<Header> pages) : pages_(std::move(pages)) {
  std::uint64_t raw_bytes = 0;
  std::uint64_t most_bytes = 0;
  for (const Header& page : pages_) {
    const ChunkGrid grid(page);
    if (!grid.is_deflated) raw_bytes += grid.raw_bytes(page);
    most_bytes += grid.raw_bytes(page) / 100 * 101 + page.metadata.icc_profile.size() + 4096;
  }
  const TiffDetails* const source = pages_.front().metadata.tiff.get();
  // Descriptions and other tags may be long.
  const bool is_big =
      most_bytes > std::uint64_t{3900} << 20 || (source != nullptr && source->is_big_tiff);
  const bool is_big_endian =
      source != nullptr && depends_on_byte_order(*source) && source->is_big_endian;
  file_ = std::make_unique<TiffHandle>(
      descriptor, (std::string(is_big_endian ? "wb" : "wl") + (is_big ? "8" : "")).c_str());
  // ImageJ reads only a stack's first directory, and takes the pages to follow each other without
  // a gap. So all directories go after the samples.
  next_raw_offset_ = file_->size();
  file_->leave_room(raw_bytes);
}

TiffWriter::~TiffWriter() = default;

std::size_t TiffWriter::chunk_rows(const Header& page) { return ChunkGrid(page).height; }

void TiffWriter::write(const unsigned char* samples, std::size_t rows) {
  std::vector<Chunk> chunks;
  while (rows != 0) {
    const Header& page = pages_.at(page_);
    const ChunkGrid grid(page);
    const std::size_t taken = std::min(grid.height, page.layout.height - row_);
    if (taken > rows) throw std::logic_error("the rows end within a TIFF's chunk");
    for (std::size_t i = 0; i < grid.planes * grid.across; ++i) {
      const std::size_t index =
          (i / grid.across * grid.down + row_ / grid.height) * grid.across + i % grid.across;
      chunks.push_back(
          {page_, index, samples, index == 0, index + 1 == grid.planes * grid.down * grid.across});
    }
    samples += taken * page.row_bytes();
    rows -= taken;
    row_ = (row_ + taken) % page.layout.height;
    if (row_ == 0) ++page_;
  }
  const bool swaps = TIFFIsByteSwapped(file_->get()) != 0;
  constexpr std::size_t at_once = 128;
  for (std::size_t first = 0; first < chunks.size(); first += at_once) {
    const auto some = std::span(chunks).subspan(first, std::min(at_once, chunks.size() - first));
    detail::parallel_each(some.size(), 1,
                          [&](std::size_t i) { some[i].encode(pages_[some[i].page], swaps); });
    for (Chunk& chunk : some) {
      write_chunk(chunk);
      std::vector<unsigned char>().swap(chunk.own);
    }
  }
}

void TiffWriter::write_chunk(const Chunk& chunk) {
  const ChunkGrid grid(pages_[chunk.page]);
  if (chunk.starts_page) start_page(*file_, pages_[chunk.page]);
  if (!grid.is_deflated) {
    file_->append_at(next_raw_offset_);
    next_raw_offset_ += chunk.stored.size();
  }
  const auto write_raw = grid.is_tiled ? TIFFWriteRawTile : TIFFWriteRawStrip;
  file_->check(write_raw(file_->get(), static_cast<std::uint32_t>(chunk.index),
                         const_cast<unsigned char*>(chunk.stored.data()),
                         std::ssize(chunk.stored)) == std::ssize(chunk.stored));
  file_->append_at(std::nullopt);
  if (chunk.ends_page) file_->check(TIFFWriteDirectory(file_->get()) != 0);
}

void through_temporary_file(std::ostream& out, const std::function<bool(int descriptor)>& fill) {
  const std::string folder =
      detail::environment("TMPDIR").empty() ? "/tmp" : detail::environment("TMPDIR");
  std::string path = folder + "/kernwell-XXXXXX";
  int descriptor = mkostemp(path.data(), O_CLOEXEC);
  if (descriptor < 0) throw Error("cannot make a temporary file in " + detail::printable(folder));
  const std::unique_ptr<int, void (*)(const int*)> closer(&descriptor,
                                                          [](const int* file) { close(*file); });
  unlink(path.c_str());
  if (!fill(descriptor)) return;
  std::vector<char> piece(std::size_t{1} << 20);
  while (const ssize_t count = read(descriptor, piece.data(), piece.size())) {
    if (count < 0) throw Error("cannot read a temporary file again");
    out.write(piece.data(), count);
  }
}

void write_tiff(std::ostream& out, const Image& image) {
  through_temporary_file(out, [&](int descriptor) {
    TiffWriter(descriptor, {static_cast<const Header&>(image)})
        .write(image.bytes.data(), image.layout.height);
    return true;
  });
}

}  // namespace kernwell::image
