#pragma once

#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/host_array.hpp"
#include "image/levels.hpp"
#include "image/metadata.hpp"

namespace kernwell::image {

constexpr std::uint64_t max_pixels = std::uint64_t{1} << 30;
constexpr std::uint64_t longest_file_side = std::uint64_t{1} << 24;

std::string_view to_string(SampleType type);

// An image without its pixels.
struct Header {
  [[nodiscard]] bool has_alpha() const { return metadata.has_alpha; }
  [[nodiscard]] unsigned colour_channels() const;
  // Those that are neither colours nor alpha.
  [[nodiscard]] unsigned other_channels() const {
    return layout.channels - colour_channels() - (has_alpha() ? 1 : 0);
  }
  [[nodiscard]] double full_scale() const;
  [[nodiscard]] std::size_t sample_bytes() const { return image::sample_bytes(type); }
  [[nodiscard]] std::size_t row_bytes() const {
    return layout.width * layout.channels * sample_bytes();
  }

  ImageLayout layout;
  SampleType type = SampleType::uint8;
  Metadata metadata{};
};

// Packed rows from the top.
struct Image : Header {
  Image() = default;
  // Both fill the image with zeros, and throw Error, before allocating, for a size past the limits.
  explicit Image(Header header);
  // Of grey, grey and alpha, RGB or RGBA.
  Image(std::uint64_t width, std::uint64_t height, unsigned channels, SampleType sample_type);

  // T must be the image's type.
  template <Sample T>
  std::span<T> samples() {
    return {reinterpret_cast<T*>(bytes.data()), bytes.size() / sizeof(T)};
  }
  template <Sample T>
  [[nodiscard]] std::span<const T> samples() const {
    return {reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
  }
  [[nodiscard]] const unsigned char* row(std::size_t y) const { return &bytes[y * row_bytes()]; }
  unsigned char* row(std::size_t y) { return &bytes[y * row_bytes()]; }

  detail::HostArray<unsigned char> bytes;
  std::vector<std::string> notes;  // What reading left out.
};

// Throws Error for a size that is past the limits.
void check_size(std::uint64_t width, std::uint64_t height);

// Adds "left out a, b and c", if there is anything.
void note_left_out(const std::vector<std::string>& things, std::vector<std::string>& notes);

// Whether a reader follows an EXIF orientation. Texture coordinates refer to the stored rows.
enum class Orientation { upright, as_stored };

// Rotates and flips the image as its orientation says.
Image upright(Image image);

// Sample `index` of an array, in its own units. Storing rounds and saturates.
double sample_at(const void* samples, SampleType type, std::size_t index);
void store_sample(double value, void* samples, SampleType type, std::size_t index);

// Converts to grey or RGB with any alpha, in the whole range of a type, or from 0 to 1 in floats.
// Colours go through the sRGB curve if one of the two transfers is sRGB and the other linear.
Image converted(const Image& image, SampleType type, bool is_premultiplied,
                Transfer transfer = Transfer::none);

}  // namespace kernwell::image
