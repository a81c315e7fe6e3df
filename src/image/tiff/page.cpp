#include "image/tiff/page.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <kernwell/error.hpp>

#include "base/host.hpp"
#include "image/tiff/axes.hpp"
#include "image/tiff/tags.hpp"

namespace kernwell::image {
namespace {

using Short = std::uint16_t;

SampleType type_for(unsigned format, unsigned bits) {
  const bool is_unsigned = format == SAMPLEFORMAT_UINT || format == SAMPLEFORMAT_VOID;
  if (is_unsigned && bits >= 1 && bits <= 16)
    return bits <= 8 ? SampleType::uint8 : SampleType::uint16;
  for (std::size_t i = 0; i < sample_type_names.size(); ++i) {
    const auto type = static_cast<SampleType>(i);
    const bool has_format =
        is_integer(type) ? (range_of(type).first < 0 ? format == SAMPLEFORMAT_INT : is_unsigned)
                         : format == SAMPLEFORMAT_IEEEFP;
    if (has_format && 8 * sample_bytes(type) == bits) return type;
  }
  throw Error(format > SAMPLEFORMAT_VOID
                  ? "it holds complex numbers"
                  : fmt::format("its samples have {} bits; save it with 8, 16, 32 or 64", bits));
}

std::vector<Short> colour_map_in(const TiffHandle& file, unsigned bits) {
  std::array<const Short*, 3> colours{};
  if (bits > 16 ||
      TIFFGetField(file.get(), TIFFTAG_COLORMAP, colours.data(), &colours[1], &colours[2]) == 0)
    throw Error("its palette is missing");
  std::vector<Short> map;
  for (const Short* levels : colours)
    map.insert(map.end(), levels, levels + (std::size_t{1} << bits));
  return map;
}

void use_palette(std::vector<Short> map, TiffPage& page) {
  // Programs widen 8 bits in three ways: not at all, by a shift, or by repeating them.
  const bool is_narrow = std::ranges::max(map) < 256;
  const bool is_widened =
      std::ranges::all_of(map, [](Short level) { return level % 256 == 0 || level % 257 == 0; });
  if (!is_narrow && is_widened) {
    for (Short& level : map) level >>= 8;
  }
  page.header.type = is_narrow || is_widened ? SampleType::uint8 : SampleType::uint16;
  page.header.layout.channels += 2;
  page.header.metadata.colours = Colours::rgb;
  page.storage.palette = std::move(map);
}

void read_storage(const TiffHandle& file, TiffPage& page, TiffDetails& details) {
  const ImageLayout& layout = page.header.layout;
  TiffStorage& storage = page.storage;
  storage.directory = TIFFCurrentDirOffset(file.get());
  storage.is_tiled = TIFFIsTiled(file.get()) != 0;
  storage.chunk_width =
      storage.is_tiled ? file.field<std::uint32_t>(TIFFTAG_TILEWIDTH) : layout.width;
  storage.chunk_height =
      storage.is_tiled
          ? file.field<std::uint32_t>(TIFFTAG_TILELENGTH)
          : std::min<std::size_t>(file.field<std::uint32_t>(TIFFTAG_ROWSPERSTRIP), layout.height);
  if (std::min(storage.chunk_width, storage.chunk_height) == 0 ||
      std::max(storage.chunk_width, storage.chunk_height) > longest_file_side)
    throw Error("it is a damaged TIFF: its strips or tiles have no valid size");
  details.is_planar =
      file.field<Short>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE && layout.channels > 1;
  (details.is_planar ? storage.planes : storage.samples) = layout.channels;
  details.is_compressed = file.field<Short>(TIFFTAG_COMPRESSION) != COMPRESSION_NONE;
  details.is_big_tiff = TIFFIsBigTIFF(file.get()) != 0;
  details.is_big_endian = TIFFIsBigEndian(file.get()) != 0;
  if (storage.is_tiled) {
    details.tile_width = static_cast<std::uint32_t>(storage.chunk_width);
    details.tile_height = static_cast<std::uint32_t>(storage.chunk_height);
  }
}

void read_colours(const TiffHandle& file, bool is_scientific, TiffPage& page, TiffDetails& details,
                  std::vector<std::string>& notes) {
  Metadata& metadata = page.header.metadata;
  TiffStorage& storage = page.storage;
  const auto compression = file.field<Short>(TIFFTAG_COMPRESSION);
  const auto photometric = file.field<Short>(TIFFTAG_PHOTOMETRIC, page.header.layout.channels == 3
                                                                      ? PHOTOMETRIC_RGB
                                                                      : PHOTOMETRIC_MINISBLACK);
  storage.is_jpeg_ycbcr =
      photometric == PHOTOMETRIC_YCBCR && compression == COMPRESSION_JPEG && !details.is_planar;
  if (photometric == PHOTOMETRIC_MINISWHITE) {
    metadata.colours = Colours::white_is_zero;
  } else if (photometric == PHOTOMETRIC_PALETTE && is_scientific && storage.bits % 8 == 0) {
    details.lookup_table = colour_map_in(file, storage.bits);
  } else if (photometric == PHOTOMETRIC_PALETTE) {
    if (page.header.layout.channels != 1)
      throw Error("it has a palette and further channels; save it as RGBA");
    use_palette(colour_map_in(file, storage.bits), page);
  } else if (photometric == PHOTOMETRIC_RGB || storage.is_jpeg_ycbcr) {
    metadata.colours = Colours::rgb;
  } else if (photometric == PHOTOMETRIC_SEPARATED && page.header.layout.channels >= 4) {
    metadata.colours = Colours::cmyk;
  } else if (photometric != PHOTOMETRIC_MINISBLACK) {
    std::array<char, 1024> reason{};
    if (TIFFRGBAImageOK(file.get(), reason.data()) == 0)
      throw Error(fmt::format("libtiff cannot convert its colours: {}", reason.data()));
    storage.needs_rgba_reader = true;
    if (photometric != PHOTOMETRIC_YCBCR) {
      notes.emplace_back("its colours are converted to 8-bit RGB");
      metadata.icc_profile.clear();
    }
    check_size(page.header.layout.width, page.header.layout.height);
    page.header.layout.channels = 3;
    page.header.type = SampleType::uint8;
    metadata.colours = Colours::rgb;
    storage.chunk_width = page.header.layout.width;
    storage.chunk_height = page.header.layout.height;
    storage.planes = 1;
  }
}

void read_extra_samples(const TiffHandle& file, Header& header, TiffDetails& details) {
  if (header.layout.channels < header.colour_channels())
    throw Error("it is a damaged TIFF: it has fewer channels than its colours need");
  Short count = 0;
  const Short* kinds = nullptr;
  if (TIFFGetField(file.get(), TIFFTAG_EXTRASAMPLES, &count, &kinds) != 0)
    details.extra_samples.assign(kinds, kinds + count);
  details.extra_samples.resize(header.layout.channels - header.colour_channels(),
                               EXTRASAMPLE_UNSPECIFIED);
  if (details.extra_samples.empty()) return;
  header.metadata.has_alpha = details.extra_samples.front() != EXTRASAMPLE_UNSPECIFIED;
  header.metadata.is_premultiplied = details.extra_samples.front() == EXTRASAMPLE_ASSOCALPHA;
}

}  // namespace

TiffPage describe_page(const TiffHandle& file, bool is_scientific,
                       std::vector<std::string>& notes) {
  TiffPage page;
  Header& header = page.header;
  header.layout = {file.field<std::uint32_t>(TIFFTAG_IMAGEWIDTH),
                   file.field<std::uint32_t>(TIFFTAG_IMAGELENGTH),
                   file.field<Short>(TIFFTAG_SAMPLESPERPIXEL)};
  // A page is streamed, so only its sides are limited.
  check_size(header.layout.width, 1);
  check_size(1, header.layout.height);
  if (file.field<std::uint32_t>(TIFFTAG_IMAGEDEPTH) > 1)
    throw Error("it has tiles in three dimensions; save it as pages");
  if (const auto scheme = file.field<Short>(TIFFTAG_COMPRESSION);
      TIFFIsCODECConfigured(scheme) == 0)
    throw Error(fmt::format("this system's libtiff lacks its compression, number {}", scheme));
  const unsigned bits = page.storage.bits = file.field<Short>(TIFFTAG_BITSPERSAMPLE);
  header.type = type_for(file.field<Short>(TIFFTAG_SAMPLEFORMAT), bits);
  auto details = std::make_shared<TiffDetails>();
  read_storage(file, page, *details);
  read_tags(file, header.metadata, *details, notes);
  read_colours(file, is_scientific || is_from_microscope(details->description), page, *details,
               notes);
  read_extra_samples(file, header, *details);
  if (bits > 8 && bits < 16 && page.storage.palette.empty())
    header.metadata.maxval = (1U << bits) - 1;
  if (bits > 1 && bits < 8 && page.storage.palette.empty())
    notes.push_back(fmt::format("its {}-bit samples are stretched to 8 bits", bits));
  // tifffile's description gives the shape of the indices.
  if (!page.storage.palette.empty() && !is_from_microscope(details->description))
    details->description.clear();
  // Deep or grey integers are mostly counts.
  if (header.type == SampleType::uint8 && header.colour_channels() > 1)
    header.metadata.transfer = Transfer::srgb;
  header.metadata.tiff = std::move(details);
  return page;
}

}  // namespace kernwell::image
