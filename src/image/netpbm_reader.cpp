#include <fmt/format.h>

#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>
#include <kernwell/error.hpp>

#include "base/text.hpp"
#include "image/codecs.hpp"
#include "image/levels.hpp"

namespace kernwell::image {
namespace {

constexpr std::string_view blanks = " \t\r\n\v\f";

[[noreturn]] void cut_off() { throw Error("the file is cut off"); }

// The words of a header or of a plain raster, without comments.
class Words {
 public:
  explicit Words(std::string_view text) : text_(text), rest_(text) {}

  // Empty at the end.
  std::string_view next(std::size_t max_length = 64) {
    skip(rest_.find_first_not_of(blanks));
    while (rest_.starts_with('#')) {
      skip(rest_.find_first_of("\r\n"));
      skip(rest_.find_first_not_of(blanks));
    }
    const std::string_view start = rest_.substr(0, max_length);
    const std::string_view word = start.substr(0, start.find_first_of(" \t\r\n\v\f#"));
    skip(word.size());
    return word;
  }

  std::uint64_t number(const char* meaning, std::size_t max_length = 64) {
    const std::string_view word = next(max_length);
    if (word.empty()) cut_off();
    if (const auto value = detail::parse_unsigned(word)) return *value;
    // Until its header has been read, the file may be anything, and is not quoted.
    const bool may_quote = meaning == std::string_view("sample");
    throw Error(fmt::format("its {}{} is no whole number", meaning,
                            may_quote ? " " + detail::in_quotes(word) : ""));
  }

  void skip_line() { skip(rest_.find_first_of("\r\n")); }

  // The raster follows one blank, which some programs on Windows write as two.
  std::string_view raster(std::uint64_t bytes) {
    if (rest_.starts_with('#')) skip_line();
    const bool has_windows_lines =
        detail::contains(text_.substr(0, text_.size() - rest_.size()), "\r\n");
    skip(rest_.starts_with("\r\n") && (has_windows_lines || rest_.size() - 2 >= bytes) ? 2 : 1);
    if (rest_.size() < bytes) cut_off();
    const std::string_view surplus = rest_.substr(bytes);
    if (surplus.empty() || surplus == "\n" || surplus == "\r\n") return rest_;
    throw Error(
        fmt::format("it has {} more than its header promises; if it holds several images, split it",
                    detail::counted(surplus.size(), "byte")));
  }

  [[nodiscard]] std::size_t bytes_left() const { return rest_.size(); }

 private:
  void skip(std::size_t count) { rest_.remove_prefix(std::min(count, rest_.size())); }

  std::string_view text_;
  std::string_view rest_;
};

struct NetpbmHeader {
  std::uint64_t width = 0;
  std::uint64_t height = 0;
  std::uint64_t channels = 0;
  std::uint64_t top = 1;
};

NetpbmHeader pam_header(Words& words) {
  NetpbmHeader header{.top = 0};
  for (std::string key; (key = detail::lower_case(words.next())) != "endhdr";) {
    if (key.empty()) cut_off();
    if (key == "width")
      header.width = words.number("width");
    else if (key == "height")
      header.height = words.number("height");
    else if (key == "depth")
      header.channels = words.number("depth");
    else if (key == "maxval")
      header.top = words.number("maxval");
    else if (key != "tupltype")
      throw Error("its header has a word that PAM does not");
    else if (words.next().starts_with("CMYK"))
      throw Error("it is CMYK; convert it to RGB first");
    else
      words.skip_line();
  }
  return header;
}

// `next` gives each sample. Black and white become 0 and 255, since their blur has greys.
template <class T, class Next>
void fill(std::span<T> samples, std::uint64_t top, const Next& next) {
  for (T& sample : samples) {
    const std::uint64_t value = next();
    if (value > top)
      throw Error(fmt::format("it has a sample of {}, above its maxval of {}", value, top));
    sample = static_cast<T>(top == 1 ? 255 * value : value);
  }
}

template <class Next>
Image image_from(const NetpbmHeader& header, const Next& next) {
  const bool is_wide = header.top > 255;
  Image image(header.width, header.height, static_cast<unsigned>(header.channels),
              is_wide ? SampleType::uint16 : SampleType::uint8);
  if (is_wide)
    fill(image.samples<std::uint16_t>(), header.top, next);
  else
    fill(image.samples<std::uint8_t>(), header.top, next);
  if (header.top != 1 && header.top != top_level(image.type))
    image.metadata.maxval = static_cast<double>(header.top);
  return image;
}

// In a bitmap, 1 is black.
Image read_plain(Words& words, const NetpbmHeader& header, bool is_bitmap) {
  if (words.bytes_left() < header.width * header.height * header.channels) cut_off();
  Image image = image_from(
      header, [&] { return is_bitmap ? words.number("bit", 1) ^ 1 : words.number("sample"); });
  if (!words.next().empty()) throw Error("it has more samples than its header promises");
  return image;
}

Image read_packed_bits(Words& words, const NetpbmHeader& header) {
  const std::size_t row_bytes = (header.width + 7) / 8;
  const std::string_view raster = words.raster(row_bytes * header.height);
  std::size_t bit = 0;
  return image_from(header, [&] {
    if (bit % (8 * row_bytes) == header.width) bit += 8 * row_bytes - header.width;
    const unsigned byte = static_cast<unsigned char>(raster[bit / 8]);
    return ~byte >> (7 - bit++ % 8) & 1;
  });
}

Image read_raw(Words& words, const NetpbmHeader& header) {
  const std::size_t size = header.top > 255 ? 2 : 1;
  const auto* byte = reinterpret_cast<const unsigned char*>(
      words.raster(header.width * header.height * header.channels * size).data());
  return image_from(header, [&] {
    const unsigned first = *byte++;
    return size == 1 ? first : first << 8 | *byte++;
  });
}

// Reads PFM, whose rows go from the bottom up. The sign of its scale gives the byte order.
Image read_floats(Words& words, const NetpbmHeader& header) {
  const std::string_view word = words.next();
  double scale = 0;
  const char* const end = word.data() + word.size();
  if (std::from_chars(word.data() + (word.starts_with('+') ? 1 : 0), end, scale).ptr != end ||
      !(std::abs(scale) > 0))
    throw Error("its scale must be a number other than 0, such as -1.0");
  const std::string_view raster =
      words.raster(header.width * header.height * header.channels * sizeof(float));
  Image image(header.width, header.height, static_cast<unsigned>(header.channels),
              SampleType::float32);
  for (std::size_t y = 0; y < header.height; ++y)
    std::memcpy(image.row(header.height - 1 - y), &raster[y * image.row_bytes()],
                image.row_bytes());
  if ((scale < 0) != (std::endian::native == std::endian::little)) {
    for (float& sample : image.samples<float>())
      sample = std::bit_cast<float>(__builtin_bswap32(std::bit_cast<std::uint32_t>(sample)));
  }
  if (std::abs(scale) != 1)
    image.notes.push_back(fmt::format("ignored the scale of {}", std::abs(scale)));
  return image;
}

}  // namespace

Image read_netpbm(std::string_view bytes) {
  Words words(bytes);
  const char kind = words.next(2).back();
  const bool is_float = kind == 'f' || kind == 'F';
  const bool is_bitmap = kind == '1' || kind == '4';
  NetpbmHeader header = kind == '7'
                            ? pam_header(words)
                            : NetpbmHeader{words.number("width"), words.number("height"),
                                           kind == '3' || kind == '6' || kind == 'F' ? 3U : 1U};
  check_size(header.width, header.height);
  if (is_float) return read_floats(words, header);
  if (kind != '7' && !is_bitmap) header.top = words.number("maxval");
  if (header.top < 1 || header.top > 65535) throw Error("its maxval must lie from 1 to 65535");
  if (header.channels < 1 || header.channels > 4) throw Error("its depth must lie from 1 to 4");
  if (kind <= '3') return read_plain(words, header, is_bitmap);
  return is_bitmap ? read_packed_bits(words, header) : read_raw(words, header);
}

}  // namespace kernwell::image
