#include <fmt/format.h>

#include <array>
#include <bit>

#include "image/codecs.hpp"

namespace kernwell::image {
namespace {

unsigned maxval_of(const Image& image) { return static_cast<unsigned>(image.full_scale()); }

std::string_view row_of(const Image& image, std::size_t y) {
  return {reinterpret_cast<const char*>(image.row(y)), image.row_bytes()};
}

void write_big_endian(std::ostream& out, const Image& image) {
  const bool swaps = image.type == SampleType::uint16 && std::endian::native == std::endian::little;
  std::string row;
  for (std::size_t y = 0; y < image.layout.height; ++y) {
    row = row_of(image, y);
    for (std::size_t i = 0; swaps && i < row.size(); i += 2) std::swap(row[i], row[i + 1]);
    out << row;
  }
}

}  // namespace

void write_pnm(std::ostream& out, const Image& image) {
  const ImageLayout& layout = image.layout;
  out << fmt::format("P{}\n{} {}\n{}\n", layout.channels == 1 ? 5 : 6, layout.width, layout.height,
                     maxval_of(image));
  write_big_endian(out, image);
}

void write_pam(std::ostream& out, const Image& image) {
  constexpr std::array tuple_types{"GRAYSCALE", "GRAYSCALE_ALPHA", "RGB", "RGB_ALPHA"};
  const ImageLayout& layout = image.layout;
  out << fmt::format("P7\nWIDTH {}\nHEIGHT {}\nDEPTH {}\nMAXVAL {}\nTUPLTYPE {}\nENDHDR\n",
                     layout.width, layout.height, layout.channels, maxval_of(image),
                     tuple_types.at(layout.channels - 1));
  write_big_endian(out, image);
}

void write_pfm(std::ostream& out, const Image& image) {
  const ImageLayout& layout = image.layout;
  out << fmt::format("P{}\n{} {}\n{}\n", layout.channels == 1 ? 'f' : 'F', layout.width,
                     layout.height, std::endian::native == std::endian::little ? "-1.0" : "1.0");
  for (std::size_t y = layout.height; y-- > 0;) out << row_of(image, y);
}

}  // namespace kernwell::image
