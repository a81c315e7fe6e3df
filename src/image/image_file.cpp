#include "image/image_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <kernwell/error.hpp>
#include <map>

#include "base/text.hpp"
#include "image/codecs.hpp"
#include "image/photo_metadata.hpp"
#include "image/tiff/details.hpp"

namespace kernwell::image {
namespace {

ImageFile taken_as_srgb(ImageFile file) {
  file.image.metadata.transfer = Transfer::srgb;
  return file;
}

Transfer transfer_of(Format format) {
  if (format == Format::png || format == Format::jpeg || format == Format::webp)
    return Transfer::srgb;
  return format == Format::exr ? Transfer::linear : Transfer::none;
}

// From the signature on, or empty.
std::string_view netpbm_in(std::string_view bytes) {
  std::string_view text = detail::without_byte_order_mark(bytes);
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
  const bool is_netpbm = text.size() >= 2 && (text[0] == 'P' || text[0] == 'p') &&
                         detail::contains("1234567fF", text.substr(1, 1));
  return is_netpbm ? text : "";
}

constexpr std::string_view png_signature = "\x89PNG";
constexpr std::string_view jpeg_signature = "\xFF\xD8";
constexpr std::string_view exr_signature = "\x76\x2F\x31\x01";
constexpr std::string_view radiance_signature = "#?";

ImageFile decode(std::string_view bytes) {
  if (bytes.empty()) throw Error("the file is empty");
  if (bytes.starts_with(png_signature)) return taken_as_srgb({read_png(bytes), Format::png});
  if (bytes.starts_with(jpeg_signature)) return taken_as_srgb({read_jpeg(bytes), Format::jpeg});
  if (is_webp(bytes)) return taken_as_srgb({read_webp(bytes), Format::webp});
  if (is_tiff(bytes)) return {read_tiff(bytes), Format::tiff};
  if (bytes.starts_with(exr_signature)) return {read_exr(bytes), Format::exr};
  if (bytes.starts_with(radiance_signature)) return {read_radiance(bytes), Format::pfm};
  const std::string_view text = netpbm_in(bytes);
  if (text.empty())
    throw Error("it is not a PNG, JPEG, TIFF, WebP, PNM, PFM, EXR or Radiance HDR image");
  Image image = read_netpbm(text);
  if (image.type == SampleType::float32) return {std::move(image), Format::pfm};
  return {std::move(image), text[1] == '7' ? Format::pam : Format::pnm};
}

bool is_pnm(Format format) {
  return format == Format::pgm || format == Format::pnm || format == Format::pam;
}

SampleType stored_type(SampleType type, Format format) {
  if (format == Format::tiff || (format == Format::exr && type == SampleType::float16)) return type;
  if (format == Format::pfm || format == Format::exr) return SampleType::float32;
  const bool is_narrow =
      format == Format::jpeg || format == Format::webp || sample_bytes(type) == 1;
  return is_narrow ? SampleType::uint8 : SampleType::uint16;
}

bool keeps_colours(const Header& image, Format format) {
  const Colours colours = image.metadata.colours;
  if (format == Format::tiff || colours == Colours::grey || colours == Colours::rgb) return true;
  return format == Format::jpeg && colours == Colours::cmyk && image.type == SampleType::uint8 &&
         image.layout.channels == 4;
}

// Whether the format takes the samples as they are.
bool fits(const Header& image, Format format) {
  if (format == Format::tiff) return true;
  const bool keeps_scale =
      image.metadata.maxval == 0 ||
      (is_pnm(format) && (image.metadata.maxval > 255) == (image.sample_bytes() > 1));
  return stored_type(image.type, format) == image.type && keeps_scale &&
         keeps_colours(image, format) && (image.other_channels() == 0 || format == Format::exr) &&
         (!image.has_alpha() || image.metadata.is_premultiplied == (format == Format::exr));
}

std::string lost_precision(const Header& image, Format format) {
  const SampleType type = stored_type(image.type, format);
  const bool is_exact = is_integer(type) ? top_level(image.type) != 0 && image.type <= type
                                         : image.sample_bytes() <= 2 || image.type == type;
  if (type == image.type || is_exact) return "";
  std::string limits;
  if (is_integer(type) && top_level(image.type) == 0)
    limits = fmt::format(", cut off at 0 and {}", image.full_scale());
  return fmt::format("{} samples are written as {}{}", to_string(image.type), to_string(type),
                     limits);
}

bool loses_colour_space(const Header& image, Format format) {
  const Metadata& metadata = image.metadata;
  // A file that says nothing is taken for sRGB.
  const bool is_srgb = std::ranges::count(metadata.png_chunks, "sRGB", &Metadata::Chunk::name) != 0;
  if (metadata.icc_profile.empty())
    return (!metadata.png_chunks.empty() && !is_srgb && format != Format::png) ||
           (metadata.has_exr_colours && format != Format::exr);
  if (metadata.colours == Colours::cmyk && !keeps_colours(image, format)) return true;
  if (format == Format::webp) return image.colour_channels() == 1;
  if (format != Format::png) return format != Format::jpeg && format != Format::tiff;
  Header stored = image;
  stored.layout.channels -= image.other_channels();
  return !png_keeps_profile(stored);
}

std::vector<std::string> lost_metadata(const Header& image, Format format) {
  constexpr std::array names{"the title", "the artist", "the copyright", "the description",
                             "the comment"};
  const Metadata& metadata = image.metadata;
  const bool has_none = is_pnm(format) || format == Format::pfm;
  const bool has_exif = format == Format::jpeg || format == Format::webp;
  std::vector<std::string> lost;
  for (const auto& [credit, text] : metadata.credits) {
    if (has_none || (has_exif && text.size() > longest_credit))
      lost.emplace_back(names.at(static_cast<std::size_t>(credit)));
  }
  if (has_none && metadata.resolution.is_known() &&
      metadata.resolution.unit != Resolution::Unit::none)
    lost.emplace_back("the resolution");
  if (loses_colour_space(image, format)) lost.emplace_back("the colour profile");
  if (format != Format::tiff && metadata.tiff && metadata.tiff->has_geometry())
    lost.emplace_back("the axes and the geometry");
  if (format != Format::tiff && metadata.tiff && !metadata.tiff->lookup_table.empty())
    lost.emplace_back("the colours of the lookup table");
  return lost;
}

}  // namespace

std::optional<Format> format_named(std::string_view extension) {
  const std::map<std::string, Format> formats{
      {"png", Format::png},  {"jpg", Format::jpeg}, {"jpeg", Format::jpeg}, {"pgm", Format::pgm},
      {"ppm", Format::pnm},  {"pnm", Format::pnm},  {"pam", Format::pam},   {"pfm", Format::pfm},
      {"exr", Format::exr},  {"tif", Format::tiff}, {"tiff", Format::tiff}, {"btf", Format::tiff},
      {"webp", Format::webp}};
  const auto found = formats.find(detail::lower_case(extension));
  return found != formats.end() ? std::optional(found->second) : std::nullopt;
}

bool has_known_signature(std::string_view bytes) {
  return bytes.starts_with(png_signature) || bytes.starts_with(jpeg_signature) ||
         bytes.starts_with(exr_signature) || bytes.starts_with(radiance_signature) ||
         !netpbm_in(bytes).empty();
}

bool is_tiff(std::string_view bytes) {
  using namespace std::string_view_literals;
  return detail::is_one_of(bytes.substr(0, 4), {"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv});
}

bool is_webp(std::string_view bytes) {
  return bytes.size() >= 12 && bytes.starts_with("RIFF") && bytes.substr(8, 4) == "WEBP";
}

ImageFile decode_image(std::string_view bytes, const std::string& name, Orientation orientation) {
  try {
    ImageFile file = decode(bytes);
    if (orientation == Orientation::upright) file.image = upright(std::move(file.image));
    return file;
  } catch (const Error& error) {
    throw FileError(fmt::format("{}: {}", name, error.what()));
  }
}

std::vector<std::string> check_writable(const Header& image, Format format) {
  const bool lacks_alpha = format == Format::jpeg || format == Format::pgm ||
                           format == Format::pnm || format == Format::pfm;
  if (image.has_alpha() && lacks_alpha)
    throw UsageError("that format has no alpha channel; write PNG, TIFF, WebP, PAM or EXR");
  if (format == Format::pgm && image.colour_channels() != 1)
    throw UsageError("PGM has no colours; write PPM");
  const std::size_t side = std::max(image.layout.width, image.layout.height);
  if (format == Format::jpeg && side > 65500)
    throw UsageError("a JPEG's sides have at most 65500 pixels; write PNG");
  if (format == Format::webp && side > 16383)
    throw UsageError("a WebP's sides have at most 16383 pixels; write PNG");
  std::vector<std::string> losses;
  if (std::string precision = lost_precision(image, format); !precision.empty())
    losses.push_back(std::move(precision));
  if (image.metadata.colours == Colours::cmyk && !keeps_colours(image, format))
    losses.emplace_back("CMYK is written as RGB, without regard to any profile");
  std::vector<std::string> lost = lost_metadata(image, format);
  if (const unsigned others = image.other_channels(); others != 0 && !fits(image, format)) {
    const std::vector<std::string> names = channel_names(image);
    lost.insert(
        lost.begin(),
        image.metadata.exr
            ? fmt::format("the channels {:.200}",
                          fmt::to_string(fmt::join(names.end() - others, names.end(), ", ")))
            : fmt::format("{} of the {} channels", others, image.layout.channels));
  }
  note_left_out(lost, losses);
  return losses;
}

void encode_image(std::ostream& out, const Image& image, Format format, unsigned quality) {
  const Image changed = fits(image, format) ? Image()
                                            : converted(image, stored_type(image.type, format),
                                                        format == Format::exr, transfer_of(format));
  const Image& stored = fits(image, format) ? image : changed;
  switch (format) {
    case Format::png: return write_png(out, stored);
    case Format::jpeg: return write_jpeg(out, stored, quality);
    case Format::pgm:
    case Format::pnm: return write_pnm(out, stored);
    case Format::pam: return write_pam(out, stored);
    case Format::pfm: return write_pfm(out, stored);
    case Format::exr: return write_exr(out, stored);
    case Format::tiff: return write_tiff(out, stored);
    case Format::webp: return write_webp(out, stored, quality);
  }
}

}  // namespace kernwell::image
