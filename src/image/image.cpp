#include "image/image.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>
#include <cstring>
#include <kernwell/error.hpp>

#include "base/host.hpp"
#include "base/text.hpp"

namespace kernwell::image {

namespace {

bool is_utf8(std::string_view text) {
  int awaited = 0;
  for (const char letter : text) {
    const int ones = std::countl_one(static_cast<unsigned char>(letter));
    if ((ones == 1) != (awaited != 0) || ones > 4) return false;
    awaited = ones == 1 ? awaited - 1 : std::max(ones - 1, 0);
  }
  return awaited == 0;
}

// PNG's older chunks hold Latin-1, and EXIF and IPTC hold that or UTF-8 without saying which.
std::string as_utf8(std::string_view text) {
  if (is_utf8(text)) return std::string(text);
  std::string utf8;
  for (const char letter : text) {
    const auto code = static_cast<unsigned char>(letter);
    if (code >= 0x80) utf8 += static_cast<char>(0xC0 | code >> 6);
    utf8 += static_cast<char>(code >= 0x80 ? code & 0xBF : code);
  }
  return utf8;
}

}  // namespace

void Metadata::add(Credit credit, std::string_view text) {
  text = detail::trimmed(text.substr(0, text.find('\0')));
  if (!text.empty()) credits.try_emplace(credit, as_utf8(text));
}

std::string_view to_string(SampleType type) {
  if (type == SampleType::uint8) return "8-bit";
  if (type == SampleType::uint16) return "16-bit";
  return type == SampleType::float32 ? "float"
                                     : sample_type_names.at(static_cast<std::size_t>(type));
}

unsigned Header::colour_channels() const {
  if (metadata.colours == Colours::cmyk) return 4;
  return metadata.colours == Colours::rgb ? 3 : 1;
}

double Header::full_scale() const {
  if (metadata.maxval != 0) return metadata.maxval;
  return is_integer(type) ? range_of(type).second : 1;
}

void check_size(std::uint64_t width, std::uint64_t height) {
  if (width == 0 || height == 0) throw Error("it has no pixels");
  if (std::max(width, height) <= longest_file_side && width * height <= max_pixels) return;
  throw Error(fmt::format("it has {} x {} pixels; the limit is {} in all, and {} a side", width,
                          height, max_pixels, longest_file_side));
}

Image::Image(Header header) : Header(std::move(header)) {
  check_size(layout.width, layout.height);
  const std::size_t size = layout.height * row_bytes();
  detail::require_memory(2 * size,  // Source and result.
                         fmt::format("its {} x {} pixels need", layout.width, layout.height));
  bytes = detail::HostArray<unsigned char>(size);
}

Image::Image(std::uint64_t width, std::uint64_t height, unsigned channels, SampleType sample_type)
    : Image(Header{{width, height, channels}, sample_type}) {
  metadata.colours = channels >= 3 ? Colours::rgb : Colours::grey;
  metadata.has_alpha = channels == 2 || channels == 4;
}

void note_left_out(const std::vector<std::string>& things, std::vector<std::string>& notes) {
  if (things.empty()) return;
  notes.push_back(detail::printable(fmt::format("left out {}{}{}",
                                                fmt::join(things.begin(), things.end() - 1, ", "),
                                                things.size() > 1 ? " and " : "", things.back())));
}

Image upright(Image image) {
  const unsigned orientation = std::exchange(image.metadata.orientation, 1);
  if (orientation < 2 || orientation > 8) return image;
  const bool is_transposed = orientation >= 5;
  const bool reverses_x = orientation == 2 || orientation == 3 || orientation >= 7;
  const bool reverses_y =
      orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  const std::size_t width = image.layout.width;
  const std::size_t height = image.layout.height;
  Image turned(is_transposed ? height : width, is_transposed ? width : height,
               image.layout.channels, image.type);
  const std::size_t pixel_bytes = image.layout.channels * image.sample_bytes();
  for (std::size_t y = 0; y < height; ++y) {
    for (std::size_t x = 0; x < width; ++x) {
      std::pair to(reverses_x ? width - 1 - x : x, reverses_y ? height - 1 - y : y);
      if (is_transposed) std::swap(to.first, to.second);
      std::memcpy(turned.row(to.second) + to.first * pixel_bytes, image.row(y) + x * pixel_bytes,
                  pixel_bytes);
    }
  }
  turned.metadata = std::move(image.metadata);
  turned.notes = std::move(image.notes);
  if (is_transposed) std::swap(turned.metadata.resolution.x, turned.metadata.resolution.y);
  return turned;
}

}  // namespace kernwell::image
