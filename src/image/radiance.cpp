
#include <cmath>
#include <kernwell/error.hpp>

#include "base/text.hpp"
#include "image/codecs.hpp"

// Greg Ward's RGBE pictures: three mantissas and an exponent for each pixel.
namespace kernwell::image {
namespace {

class RadianceReader {
 public:
  explicit RadianceReader(std::string_view bytes) : rest_(bytes) {}

  Image read() {
    const float exposure = read_header();
    const std::vector<std::string> size = detail::split(take_line(), " ");
    const auto side = [&](std::size_t i) { return detail::parse_unsigned(size[i]).value_or(0); };
    if (size.size() != 4 || (size[0] != "-Y" && size[0] != "+Y") || size[2] != "+X")
      throw Error("it is a Radiance picture whose rows do not run from left to right");
    check_size(side(3), side(1));
    // Two bytes of run-length code give one channel of at most 127 pixels, so 16 pixels per byte.
    if (side(3) * side(1) > rest_.size() * 16) cut_off();
    Image image(side(3), side(1), 3, SampleType::float32);
    const std::size_t height = image.layout.height;
    std::vector<std::uint8_t> row(4 * image.layout.width);
    for (std::size_t y = 0; y < height; ++y) {
      read_row(row);
      float* to =
          &image.samples<float>()[(size[0] == "-Y" ? y : height - 1 - y) * row.size() / 4 * 3];
      for (std::size_t i = 0; i < row.size(); i += 4) {
        const float unit = row[i + 3] != 0 ? std::ldexp(1.0F, row[i + 3] - 136) / exposure : 0;
        for (std::size_t part = i; part < i + 3; ++part)
          *to++ = static_cast<float>(row[part]) * unit;
      }
    }
    return image;
  }

 private:
  [[noreturn]] static void cut_off() { throw Error("the file is cut off"); }

  std::string_view take(std::size_t count) {
    if (rest_.size() < count) cut_off();
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  std::string_view take_line() {
    return detail::trimmed(take(std::min(rest_.find('\n'), rest_.size()) + 1));
  }

  // Returns the factor that the stored values have been multiplied by.
  float read_header() {
    float exposure = 1;
    for (std::string_view line = take_line(); !line.empty(); line = take_line()) {
      const std::string_view value = detail::trimmed(line.substr(line.find('=') + 1));
      if (line.starts_with("FORMAT=") && value != "32-bit_rle_rgbe")
        throw Error("its format is not RGBE");
      if (!line.starts_with("EXPOSURE=")) continue;
      float factor = 0;
      std::from_chars(value.begin(), value.end(), factor);
      // Some writers put a 0 there, and mean none.
      if (std::isnormal(factor) && factor > 0) exposure *= factor;
    }
    return exposure;
  }

  void read_row(std::vector<std::uint8_t>& row) {
    const std::size_t width = row.size() / 4;
    const std::string marker{2, 2, static_cast<char>(width >> 8), static_cast<char>(width)};
    if (width < 8 || width > 0x7FFF || !rest_.starts_with(marker)) {
      std::ranges::copy(take(row.size()), row.begin());
      return;
    }
    take(marker.size());
    for (std::size_t part = 0; part < 4; ++part) {
      for (std::size_t x = 0; x < width;) {
        const std::size_t code = static_cast<std::uint8_t>(take(1)[0]);
        const bool is_run = code > 128;
        const std::size_t count = is_run ? code - 128 : code;
        if (count == 0 || count > width - x) throw Error("it is a damaged Radiance picture");
        const std::string_view bytes = take(is_run ? 1 : count);
        for (std::size_t i = 0; i < count; ++i)
          row[4 * x++ + part] = static_cast<std::uint8_t>(bytes[is_run ? 0 : i]);
      }
    }
  }

  std::string_view rest_;
};

}  // namespace

Image read_radiance(std::string_view bytes) {
  Image image = RadianceReader(bytes).read();
  image.metadata.transfer = Transfer::linear;
  return image;
}

}  // namespace kernwell::image
