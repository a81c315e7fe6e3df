#pragma once

#include <ostream>
#include <string_view>

#include "image/image.hpp"

// A reader throws Error with a reason but no file name. A writer takes only what its format holds.
namespace kernwell::image {

Image read_png(std::string_view bytes);
bool png_keeps_profile(const Header& image);
void write_png(std::ostream& out, const Image& image);
// The contents of the IDAT chunks, made on the caller's threads.
std::vector<std::string> png_pixel_chunks(const Image& image);

Image read_jpeg(std::string_view bytes);
void write_jpeg(std::ostream& out, const Image& image, unsigned quality);

// PBM, PGM, PPM, PAM and PFM.
Image read_netpbm(std::string_view bytes);
void write_pnm(std::ostream& out, const Image& image);
void write_pam(std::ostream& out, const Image& image);
void write_pfm(std::ostream& out, const Image& image);

Image read_radiance(std::string_view bytes);

Image read_webp(std::string_view bytes);
void write_webp(std::ostream& out, const Image& image, unsigned quality);

// Only the first page; tiff/reader.hpp and tiff/writer.hpp take all.
Image read_tiff(std::string_view bytes);
void write_tiff(std::ostream& out, const Image& image);

// As an EXR has them.
std::vector<std::string> channel_names(const Header& header);
Image read_exr(std::string_view bytes);
void write_exr(std::ostream& out, const Image& image);

// Throws Error unless each chunk unpacks to the size that the header implies. OpenEXR 3.1's C++
// reader takes a shorter one, and makes up the rest from whatever is in its memory.
void check_exr_chunks(std::string_view bytes);

}  // namespace kernwell::image
