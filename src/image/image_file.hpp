#pragma once

#include <optional>
#include <ostream>
#include <string>
#include <string_view>

#include "image/image.hpp"

namespace kernwell::image {

enum class Format { png, jpeg, pgm, pnm, pam, pfm, exr, tiff, webp };

// The format for a file name's extension, without its dot and in any letter case.
std::optional<Format> format_named(std::string_view extension);

struct ImageFile {
  Image image;
  Format format;
};

// Whether the bytes start as a format that decode_image() reads, other than TIFF and WebP.
bool has_known_signature(std::string_view bytes);
bool is_tiff(std::string_view bytes);
bool is_webp(std::string_view bytes);

// The content tells the format. Throws FileError, with `name` in the message.
ImageFile decode_image(std::string_view bytes, const std::string& name,
                       Orientation orientation = Orientation::upright);

// Throws UsageError if the format cannot hold the image. Otherwise returns what writing would lose.
std::vector<std::string> check_writable(const Header& image, Format format);

// Converts the samples to a type that the format has. `quality` is JPEG's and WebP's. Throws Error.
void encode_image(std::ostream& out, const Image& image, Format format, unsigned quality);

}  // namespace kernwell::image
