#include <fmt/format.h>
#include <png.h>

#include <array>
#include <bit>
#include <kernwell/error.hpp>

#include "base/text.hpp"
#include "image/codecs.hpp"
#include "image/photo_metadata.hpp"

namespace kernwell::image {
namespace {

// libpng is told to treat these chunks as unknown, so it copies them and applies none.
constexpr std::string_view kept_chunks{"gAMA\0cHRM\0sRGB\0cICP\0acTL\0", 25};

constexpr std::array<std::pair<Credit, const char*>, 5> text_keys{
    {{Credit::title, "Title"},
     {Credit::artist, "Author"},
     {Credit::copyright, "Copyright"},
     {Credit::description, "Description"},
     {Credit::comment, "Comment"}}};

const unsigned char* as_bytes(const char* text) {
  return reinterpret_cast<const unsigned char*>(text);
}

// Owns libpng's state, and turns its long jumps into exceptions.
class Png {
 public:
  explicit Png(bool writes)
      : png((writes ? png_create_write_struct : png_create_read_struct)(PNG_LIBPNG_VER_STRING, this,
                                                                        fail, warn)),
        info(png_create_info_struct(png)),
        writes_(writes) {
    if (info == nullptr) throw std::bad_alloc();
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_option(png, PNG_SKIP_sRGB_CHECK_PROFILE, PNG_OPTION_ON);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_ALWAYS, as_bytes(kept_chunks.data()),
                                kept_chunks.size() / 5);
  }
  Png(const Png&) = delete;
  Png& operator=(const Png&) = delete;
  ~Png() {
    writes_ ? png_destroy_write_struct(&png, &info) : png_destroy_read_struct(&png, &info, nullptr);
  }

  // `calls` must own nothing that has a destructor.
  template <class Calls>
  void run(const Calls& calls) {
    if (setjmp(png_jmpbuf(png)) != 0)
      throw Error((writes_ ? "libpng: " : "it is a damaged PNG: ") + message_);
    calls();
  }

  std::string profile_fault;
  png_structp png;
  png_infop info;

 private:
  static void fail(png_structp png, png_const_charp message) {
    static_cast<Png*>(png_get_error_ptr(png))->message_ = message;
    png_longjmp(png, 1);
  }
  static void warn(png_structp png, png_const_charp message) {
    if (std::string_view(message).starts_with("iCCP"))
      static_cast<Png*>(png_get_error_ptr(png))->profile_fault = message;
  }

  bool writes_;
  std::string message_;
};

void take_bytes(png_structp png, png_bytep to, std::size_t count) {
  std::string_view& rest = *static_cast<std::string_view*>(png_get_io_ptr(png));
  if (rest.size() < count) png_error(png, "the file is cut off");
  rest.remove_prefix(rest.copy(reinterpret_cast<char*>(to), count));
}

void put_bytes(png_structp png, png_bytep from, std::size_t count) {
  static_cast<std::ostream*>(png_get_io_ptr(png))
      ->write(reinterpret_cast<const char*>(from), static_cast<std::streamsize>(count));
}

void read_texts(const Png& file, PhotoMetadata& photo, Metadata& metadata) {
  png_textp texts = nullptr;
  const auto count = static_cast<std::size_t>(png_get_text(file.png, file.info, &texts, nullptr));
  for (const png_text& text : std::span(texts, count)) {
    const std::string key = detail::lower_case(text.key);
    const auto* known =
        std::ranges::find(text_keys, key == "artist" ? "author" : key,
                          [](const auto& entry) { return detail::lower_case(entry.second); });
    if (known != text_keys.end())
      metadata.add(known->first, text.text);
    else if (key == "xml:com.adobe.xmp")
      photo.read_xmp(text.text);
    else if (key != "software" && !key.starts_with("date:"))
      photo.leave_out("other texts");
  }
}

void read_metadata(const Png& file, Image& image) {
  Metadata& metadata = image.metadata;
  PhotoMetadata photo(metadata);
  png_charp name = nullptr;
  png_bytep bytes = nullptr;
  png_uint_32 size = 0;
  int kind = 0;
  if (png_get_iCCP(file.png, file.info, &name, &kind, &bytes, &size) != 0)
    metadata.icc_profile.assign(bytes, bytes + size);
  if (png_uint_32 y = 0; png_get_pHYs(file.png, file.info, &size, &y, &kind) != 0) {
    metadata.resolution = kind == PNG_RESOLUTION_METER
                              ? Resolution{size / 100.0, y / 100.0, Resolution::Unit::centimetre}
                              : Resolution{1.0 * size, 1.0 * y};
  }
  png_unknown_chunkp chunks = nullptr;
  const auto count = static_cast<std::size_t>(png_get_unknown_chunks(file.png, file.info, &chunks));
  for (const png_unknown_chunk& chunk : std::span(chunks, count)) {
    const std::string type(chunk.name, chunk.name + 4);
    if (type != "acTL")
      metadata.png_chunks.push_back({type, {chunk.data, chunk.data + chunk.size}});
    else if (chunk.size >= 4 && png_get_uint_32(chunk.data) > 1)
      photo.leave_out(
          fmt::format("all but the first of its {} frames", png_get_uint_32(chunk.data)));
  }
  read_texts(file, photo, metadata);
  if (png_get_eXIf_1(file.png, file.info, &size, &bytes) != 0)
    photo.read_exif({reinterpret_cast<const char*>(bytes), size});
  photo.add_notes(image.notes);
}

void set_metadata(const Png& file, const Metadata& metadata) {
  for (const auto& [credit, key] : text_keys) {
    const auto found = metadata.credits.find(credit);
    if (found == metadata.credits.end()) continue;
    const bool is_ascii =
        std::ranges::all_of(found->second, [](char c) { return (c & 0x80) == 0; });
    png_text text{};
    text.compression = is_ascii ? PNG_TEXT_COMPRESSION_NONE : PNG_ITXT_COMPRESSION_NONE;
    text.key = const_cast<char*>(key);
    text.text = const_cast<char*>(found->second.c_str());
    png_set_text(file.png, file.info, &text, 1);
  }
  const Resolution& resolution = metadata.resolution;
  if (!resolution.is_known()) return;
  const auto per_metre = [&](double pixels) {
    constexpr std::array units_in_a_metre{1.0, 100 / 2.54, 100.0};
    const double exact = pixels * units_in_a_metre.at(static_cast<std::size_t>(resolution.unit));
    return static_cast<png_uint_32>(std::clamp<double>(std::round(exact), 1, PNG_UINT_31_MAX));
  };
  png_set_pHYs(
      file.png, file.info, per_metre(resolution.x), per_metre(resolution.y),
      resolution.unit == Resolution::Unit::none ? PNG_RESOLUTION_UNKNOWN : PNG_RESOLUTION_METER);
}

// libpng leaves out a profile that does not suit the pixels.
void describe(const Png& file, const Header& image) {
  constexpr std::array colour_types{PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA,
                                    PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGB_ALPHA};
  png_set_IHDR(file.png, file.info, static_cast<png_uint_32>(image.layout.width),
               static_cast<png_uint_32>(image.layout.height),
               image.type == SampleType::uint8 ? 8 : 16, colour_types.at(image.layout.channels - 1),
               PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
  const std::string& profile = image.metadata.icc_profile;
  if (profile.size() < 4) return;
  // An ICC profile starts with its own size, and may be padded beyond that.
  const auto size =
      std::min(png_get_uint_32(as_bytes(profile.data())), static_cast<png_uint_32>(profile.size()));
  png_set_benign_errors(file.png, 1);
  png_set_iCCP(file.png, file.info, "ICC profile", 0, as_bytes(profile.data()), size);
}

}  // namespace

Image read_png(std::string_view bytes) {
  // Deflate expands at most 1032-fold, so a file too short for its pixels fails before decoding.
  const std::uint64_t max_raw_bits = std::uint64_t{8} * 1032 * bytes.size();
  Png file(false);
  file.run([&] {
    png_set_read_fn(file.png, &bytes, take_bytes);
    png_set_crc_action(file.png, PNG_CRC_ERROR_QUIT, PNG_CRC_ERROR_QUIT);
    png_read_info(file.png, file.info);
  });
  const std::uint64_t width = png_get_image_width(file.png, file.info);
  const std::uint64_t height = png_get_image_height(file.png, file.info);
  check_size(width, height);
  int passes = 0;
  file.run([&] {
    if (8 * png_get_rowbytes(file.png, file.info) * height > max_raw_bits)
      png_error(file.png, "the file is cut off");
    png_set_expand(file.png);
    if (std::endian::native == std::endian::little) png_set_swap(file.png);
    passes = png_set_interlace_handling(file.png);
    png_read_update_info(file.png, file.info);
  });
  Image image(
      width, height, png_get_channels(file.png, file.info),
      png_get_bit_depth(file.png, file.info) == 16 ? SampleType::uint16 : SampleType::uint8);
  file.run([&] {
    png_set_benign_errors(file.png, 0);  // Makes a wrong checksum of the pixels fatal.
    for (int pass = 0; pass < passes; ++pass) {
      for (std::size_t y = 0; y < height; ++y) png_read_row(file.png, image.row(y), nullptr);
    }
    png_set_benign_errors(file.png, 1);
    png_read_end(file.png, file.info);
  });
  read_metadata(file, image);
  if (image.metadata.icc_profile.empty() && !file.profile_fault.empty())
    image.notes.push_back("left out a faulty colour profile: " + file.profile_fault);
  return image;
}

bool png_keeps_profile(const Header& image) {
  Png file(true);
  file.run([&] { describe(file, image); });
  return png_get_valid(file.png, file.info, PNG_INFO_iCCP) != 0;
}

void write_png(std::ostream& out, const Image& image) {
  const std::vector<std::string> pixels = png_pixel_chunks(image);
  Png file(true);
  file.run([&] {
    png_set_write_fn(file.png, &out, put_bytes, [](png_structp) {});
    describe(file, image);
    set_metadata(file, image.metadata);
    png_write_info_before_PLTE(file.png, file.info);
    for (const auto& [name, data] : image.metadata.png_chunks)
      png_write_chunk(file.png, as_bytes(name.c_str()), as_bytes(data.data()), data.size());
    png_write_info(file.png, file.info);
    for (const std::string& data : pixels)
      png_write_chunk(file.png, as_bytes("IDAT"), as_bytes(data.data()), data.size());
    png_write_chunk(file.png, as_bytes("IEND"), nullptr, 0);
  });
}

}  // namespace kernwell::image
