#include "image/tiff/tags.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "base/text.hpp"
#include "image/tiff/axes.hpp"
#include "image/xml.hpp"

namespace kernwell::image {
namespace {

constexpr std::array<std::pair<Credit, std::uint32_t>, 3> credit_tags{
    {{Credit::title, TIFFTAG_DOCUMENTNAME},
     {Credit::artist, TIFFTAG_ARTIST},
     {Credit::copyright, TIFFTAG_COPYRIGHT}}};

// GeoTIFF's pixel scale, tie points, transformation and keys, and the coefficients of an RPC model.
constexpr std::array geometry_tags{33550U, 33922U, 34264U, 34735U, 34736U, 34737U, 50844U};
constexpr std::uint32_t gdal_metadata = 42112;
constexpr std::uint32_t gdal_no_data = 42113;
constexpr std::uint32_t imagej_counts = 50838;
constexpr std::uint32_t imagej_metadata = 50839;
constexpr std::array other_kept_tags{std::uint32_t{TIFFTAG_PAGENAME}, gdal_metadata, imagej_counts,
                                     imagej_metadata};

// For a text or a list of any length. How libtiff passes one depends on whether it knows the tag.
std::optional<TiffDetails::Tag> tag_in(const TiffHandle& file, std::uint32_t number) {
  const TIFFField* const field = TIFFFindField(file.get(), number, TIFF_ANY);
  if (field == nullptr) return std::nullopt;
  const TIFFDataType type = TIFFFieldDataType(field);
  const char* values = nullptr;
  std::uint32_t count = 0;
  if (TIFFFieldPassCount(field) == 0) {
    if (type == TIFF_ASCII && TIFFGetField(file.get(), number, &values) != 0 && values != nullptr)
      count = static_cast<std::uint32_t>(std::strlen(values) + 1);
  } else if (TIFFFieldReadCount(field) == TIFF_VARIABLE2) {
    TIFFGetField(file.get(), number, &count, &values);
  } else if (std::uint16_t few = 0; TIFFGetField(file.get(), number, &few, &values) != 0) {
    count = few;
  }
  if (count == 0 || values == nullptr) return std::nullopt;
  const auto size = static_cast<std::size_t>(std::max(TIFFFieldSetGetSize(field), 1));
  return TiffDetails::Tag{number, type, count, std::string(values, count * size)};
}

std::string bytes_of_tag(const TiffHandle& file, std::uint32_t number) {
  std::optional<TiffDetails::Tag> tag = tag_in(file, number);
  return tag ? std::move(tag->values) : "";
}

std::string text_of_tag(const TiffHandle& file, std::uint32_t number) {
  const std::string bytes = bytes_of_tag(file, number);
  return bytes.substr(0, bytes.find('\0'));
}

void set_tag(TiffHandle& file, const TiffDetails::Tag& tag) {
  const auto type = static_cast<TIFFDataType>(tag.type);
  if (TIFFFindField(file.get(), tag.number, TIFF_ANY) == nullptr) {
    const TIFFFieldInfo info{
        tag.number, TIFF_VARIABLE2,           TIFF_VARIABLE2, type, FIELD_CUSTOM, 1,
        1,          const_cast<char*>("kept")};
    file.check(TIFFMergeFieldInfo(file.get(), &info, 1) == 0);
  }
  const TIFFField* const field = TIFFFindField(file.get(), tag.number, TIFF_ANY);
  if (TIFFFieldDataType(field) != type) return;  // An earlier page gave it another.
  file.check((TIFFFieldPassCount(field) != 0
                  ? TIFFSetField(file.get(), tag.number, tag.count, tag.values.data())
                  : TIFFSetField(file.get(), tag.number, tag.values.c_str())) != 0);
}

void set_text(TiffHandle& file, std::uint32_t number, const std::string& text) {
  if (!text.empty())
    set_tag(file, {number, TIFF_ASCII, static_cast<std::uint32_t>(text.size() + 1), text});
}

// Microscopes and scanners put their settings in private tags, some of which hold offsets.
void note_other_tags(const TiffHandle& file, const TiffDetails& details, PhotoMetadata& photo) {
  constexpr std::array handled{TIFFTAG_COPYRIGHT, TIFFTAG_ICCPROFILE, TIFFTAG_RICHTIFFIPTC,
                               TIFFTAG_PHOTOSHOP, int{gdal_no_data}};
  std::vector<std::uint32_t> others;
  for (int i = 0; i < TIFFGetTagListCount(file.get()); ++i) {
    const std::uint32_t number = TIFFGetTagListEntry(file.get(), i);
    if (number == TIFFTAG_GPSIFD)
      photo.leave_out("the GPS position");
    else if (number == TIFFTAG_EXIFIFD || number == TIFFTAG_MODEL)
      photo.leave_out("the camera's data");
    else if (number >= 32768 && std::ranges::count(handled, static_cast<int>(number)) == 0 &&
             std::ranges::count(details.tags, number, &TiffDetails::Tag::number) == 0)
      others.push_back(number);
  }
  if (!others.empty())
    photo.leave_out(fmt::format("private tags ({:.60})", fmt::to_string(fmt::join(others, ", "))));
}

// Returns whether there were any.
bool drop_gdal_items(TiffDetails& details, bool (*is_unwanted)(const XmlElement&)) {
  const auto tag = std::ranges::find(details.tags, gdal_metadata, &TiffDetails::Tag::number);
  if (tag == details.tags.end()) return false;
  std::string kept;
  std::size_t copied = 0;
  for (const XmlElement& item : xml_elements(tag->values)) {
    if (item.begin < copied || !is_unwanted(item)) continue;
    kept.append(tag->values, copied, item.begin - copied);
    copied = item.end;
  }
  tag->values = kept.append(tag->values, copied);
  tag->count = static_cast<std::uint32_t>(tag->values.size());
  return copied != 0;
}

// GDAL and ImageJ copy a photograph's EXIF data into their own tags, ImageJ in UTF-16.
bool drop_gps_position(TiffDetails& details) {
  const auto imagej = std::ranges::find(details.tags, imagej_metadata, &TiffDetails::Tag::number);
  const bool is_in_imagejs =
      imagej != details.tags.end() && detail::contains(imagej->values, {"G\0P\0S", 5});
  std::erase_if(details.tags, [&](const TiffDetails::Tag& tag) {
    return is_in_imagejs && (tag.number == imagej_counts || tag.number == imagej_metadata);
  });
  return drop_gdal_items(details,
                         [](const XmlElement& item) {
                           return detail::contains(item.attribute("name"), "GPS");
                         }) ||
         is_in_imagejs;
}

}  // namespace

void drop_stale_tags(TiffDetails& details, bool keeps_values) {
  drop_gdal_items(details, [](const XmlElement& item) {
    return item.attribute("name").starts_with("STATISTICS_");
  });
  if (keeps_values) return;
  drop_gdal_items(details,
                  [](const XmlElement& item) { return item.attribute("role") == "offset"; });
  details.no_data.clear();
}

void read_tags(const TiffHandle& file, Metadata& metadata, TiffDetails& details,
               std::vector<std::string>& notes) {
  for (const auto& [credit, number] : credit_tags) metadata.add(credit, text_of_tag(file, number));
  for (const std::string& text :
       {text_of_tag(file, TIFFTAG_IMAGEDESCRIPTION), std::string(file.second_description())}) {
    if (!describes_axes(text))
      metadata.add(Credit::description, text);
    else if (!details.has_axes())
      details.description = text;
  }
  metadata.icc_profile = bytes_of_tag(file, TIFFTAG_ICCPROFILE);
  metadata.orientation = file.field<std::uint16_t>(TIFFTAG_ORIENTATION, 1);
  const auto unit = file.field<std::uint16_t>(TIFFTAG_RESOLUTIONUNIT);
  metadata.resolution = {file.field<float>(TIFFTAG_XRESOLUTION),
                         file.field<float>(TIFFTAG_YRESOLUTION),
                         static_cast<Resolution::Unit>(unit == 2 || unit == 3 ? unit - 1 : 0)};
  const auto keep = [&](std::uint32_t number) {
    if (auto tag = tag_in(file, number)) details.tags.push_back(std::move(*tag));
  };
  std::ranges::for_each(geometry_tags, keep);
  details.is_georeferenced = !details.tags.empty();
  std::ranges::for_each(other_kept_tags, keep);
  details.no_data = text_of_tag(file, gdal_no_data);

  PhotoMetadata photo(metadata);
  if (const std::string xmp = bytes_of_tag(file, TIFFTAG_XMLPACKET); !xmp.empty())
    photo.read_xmp(xmp);
  if (const std::string iptc = bytes_of_tag(file, TIFFTAG_RICHTIFFIPTC); !iptc.empty())
    photo.read_iptc(iptc);
  photo.read_photoshop(bytes_of_tag(file, TIFFTAG_PHOTOSHOP));
  note_other_tags(file, details, photo);
  if (drop_gps_position(details)) photo.leave_out("the GPS position");
  photo.add_notes(notes);
}

void write_tags(TiffHandle& file, const Metadata& metadata) {
  const auto credit = [&](Credit kind) {
    return metadata.credits.contains(kind) ? metadata.credits.at(kind) : "";
  };
  for (const auto& [kind, number] : credit_tags) set_text(file, number, credit(kind));
  // TIFF has no tag for a comment.
  std::string description(
      detail::trimmed(credit(Credit::description) + "\n" + credit(Credit::comment)));
  if (metadata.tiff && metadata.tiff->has_axes()) {
    const std::string xmp = xmp_packet(std::exchange(description, metadata.tiff->description));
    if (!xmp.empty())
      set_tag(file, {TIFFTAG_XMLPACKET, TIFF_BYTE, static_cast<std::uint32_t>(xmp.size()), xmp});
  }
  set_text(file, TIFFTAG_IMAGEDESCRIPTION, description);
  if (const std::string& profile = metadata.icc_profile; !profile.empty())
    set_tag(file, {TIFFTAG_ICCPROFILE, TIFF_UNDEFINED, static_cast<std::uint32_t>(profile.size()),
                   profile});
  if (metadata.orientation > 1) TIFFSetField(file.get(), TIFFTAG_ORIENTATION, metadata.orientation);
  const Resolution resolution =
      metadata.resolution.is_known() ? metadata.resolution : Resolution{1, 1};
  TIFFSetField(file.get(), TIFFTAG_XRESOLUTION, resolution.x);
  TIFFSetField(file.get(), TIFFTAG_YRESOLUTION, resolution.y);
  TIFFSetField(file.get(), TIFFTAG_RESOLUTIONUNIT, static_cast<int>(resolution.unit) + 1);
  if (!metadata.tiff) return;
  for (const TiffDetails::Tag& tag : metadata.tiff->tags) set_tag(file, tag);
  set_text(file, gdal_no_data, metadata.tiff->no_data);
}

bool depends_on_byte_order(const TiffDetails& details) {
  return std::ranges::count(details.tags, imagej_metadata, &TiffDetails::Tag::number) != 0;
}

std::uint32_t count_of_values(const TiffHandle& file, std::uint32_t tag) {
  const std::optional<TiffDetails::Tag> found = tag_in(file, tag);
  return found ? found->count : 0;
}

}  // namespace kernwell::image
