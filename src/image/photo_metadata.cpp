#include "image/photo_metadata.hpp"

#include <libexif/exif-data.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <span>

#include "base/text.hpp"
#include "image/image.hpp"
#include "image/xml.hpp"

namespace kernwell::image {
namespace {

using Exif = std::unique_ptr<ExifData, decltype(&exif_data_unref)>;

constexpr std::array<std::pair<Credit, ExifTag>, 4> exif_credits{
    {{Credit::title, EXIF_TAG_DOCUMENT_NAME},
     {Credit::artist, EXIF_TAG_ARTIST},
     {Credit::copyright, EXIF_TAG_COPYRIGHT},
     {Credit::description, EXIF_TAG_IMAGE_DESCRIPTION}}};

// Texts in other encodings, which libexif converts. Windows writes the first three.
constexpr std::array<std::pair<Credit, ExifTag>, 4> encoded_credits{
    {{Credit::title, EXIF_TAG_XP_TITLE},
     {Credit::artist, EXIF_TAG_XP_AUTHOR},
     {Credit::comment, EXIF_TAG_XP_COMMENT},
     {Credit::comment, EXIF_TAG_USER_COMMENT}}};

Exif new_exif() {
  Exif exif(exif_data_new(), exif_data_unref);
  if (!exif) throw std::bad_alloc();
  // Or it would make up tags that the standard demands, such as 72 dots an inch.
  exif_data_unset_option(exif.get(), EXIF_DATA_OPTION_FOLLOW_SPECIFICATION);
  return exif;
}

double number_in(ExifData* exif, ExifTag tag, double otherwise) {
  const ExifEntry* entry = exif_content_get_entry(exif->ifd[EXIF_IFD_0], tag);
  if (entry == nullptr || entry->size < std::max<unsigned>(exif_format_get_size(entry->format), 2))
    return otherwise;
  const ExifByteOrder order = exif_data_get_byte_order(exif);
  if (entry->format == EXIF_FORMAT_LONG) return exif_get_long(entry->data, order);
  if (entry->format != EXIF_FORMAT_RATIONAL) return exif_get_short(entry->data, order);
  const ExifRational ratio = exif_get_rational(entry->data, order);
  return ratio.denominator != 0 ? 1.0 * ratio.numerator / ratio.denominator : otherwise;
}

// A copyright may name the photographer and, after a null, the editor.
std::string text_in(const ExifEntry& entry) {
  std::string text;
  for (const std::string& part :
       detail::split({reinterpret_cast<const char*>(entry.data), entry.size}, {"\0", 1})) {
    if (!detail::trimmed(part).empty()) text += (text.empty() ? "" : "; ") + part;
    if (entry.tag != EXIF_TAG_COPYRIGHT) break;
  }
  return text;
}

unsigned char* add_entry(ExifContent* content, ExifTag tag, ExifFormat format, std::size_t count) {
  const std::unique_ptr<ExifEntry, decltype(&exif_entry_unref)> entry(exif_entry_new(),
                                                                      exif_entry_unref);
  if (!entry) throw std::bad_alloc();
  entry->tag = tag;
  entry->format = format;
  entry->components = count;
  entry->size = static_cast<unsigned>(count * exif_format_get_size(format));
  entry->data = static_cast<unsigned char*>(std::calloc(entry->size, 1));
  if (entry->data == nullptr) throw std::bad_alloc();
  exif_content_add_entry(content, entry.get());
  return entry->data;
}

void add_resolution(ExifData* exif, const Resolution& resolution) {
  ExifContent* const main = exif->ifd[EXIF_IFD_0];
  const ExifByteOrder order = exif_data_get_byte_order(exif);
  for (const auto& [tag, pixels] :
       {std::pair(EXIF_TAG_X_RESOLUTION, resolution.x), {EXIF_TAG_Y_RESOLUTION, resolution.y}}) {
    const ExifLong divisor = pixels < 4e5 && pixels != std::round(pixels) ? 10000 : 1;
    exif_set_rational(add_entry(main, tag, EXIF_FORMAT_RATIONAL, 1), order,
                      {static_cast<ExifLong>(std::llround(pixels * divisor)), divisor});
  }
  exif_set_short(add_entry(main, EXIF_TAG_RESOLUTION_UNIT, EXIF_FORMAT_SHORT, 1), order,
                 static_cast<ExifShort>(static_cast<int>(resolution.unit) + 1));
}

// Removes a big-endian number from the front, which must be long enough.
std::size_t take_number(std::string_view& bytes, std::size_t size) {
  std::size_t number = 0;
  for (const char byte : bytes.substr(0, size))
    number = number << 8 | static_cast<unsigned char>(byte);
  bytes.remove_prefix(std::min(size, bytes.size()));
  return number;
}

std::string_view take_bytes(std::string_view& bytes, std::size_t size) {
  const std::string_view taken = bytes.substr(0, size);
  bytes.remove_prefix(taken.size());
  return taken;
}

void join_to(std::string& list, std::string_view item) {
  item = detail::trimmed(item);
  if (!item.empty()) list.append(list.empty() ? "" : "; ").append(item);
}

}  // namespace

void PhotoMetadata::read_exif(std::string_view block) {
  const std::string whole =
      std::string(block.starts_with(exif_prefix) ? "" : exif_prefix).append(block);
  const Exif exif = new_exif();
  exif_data_load_data(exif.get(), reinterpret_cast<const unsigned char*>(whole.data()),
                      static_cast<unsigned>(whole.size()));
  ExifContent* const main = exif->ifd[EXIF_IFD_0];
  ExifContent* const camera = exif->ifd[EXIF_IFD_EXIF];
  for (const auto& [credit, tag] : exif_credits) {
    if (const ExifEntry* entry = exif_content_get_entry(main, tag))
      metadata_.add(credit, text_in(*entry));
  }
  for (const auto& [credit, tag] : encoded_credits) {
    ExifEntry* const entry =
        exif_content_get_entry(tag == EXIF_TAG_USER_COMMENT ? camera : main, tag);
    if (entry == nullptr) continue;
    if (tag == EXIF_TAG_USER_COMMENT && entry->size != 0 && *entry->data != 'A' &&
        *entry->data != 0) {
      leave_out("a comment in UTF-16 or JIS");
      continue;
    }
    std::string text(2 * std::size_t{entry->size} + 1, '\0');
    metadata_.add(credit,
                  exif_entry_get_value(entry, text.data(), static_cast<unsigned>(text.size())));
  }
  metadata_.orientation = static_cast<unsigned>(number_in(exif.get(), EXIF_TAG_ORIENTATION, 1));
  const auto unit =
      static_cast<int>(std::min(number_in(exif.get(), EXIF_TAG_RESOLUTION_UNIT, 2), 4.0));
  const Resolution resolution{number_in(exif.get(), EXIF_TAG_X_RESOLUTION, 0),
                              number_in(exif.get(), EXIF_TAG_Y_RESOLUTION, 0),
                              static_cast<Resolution::Unit>(unit == 2 || unit == 3 ? unit - 1 : 0)};
  if (resolution.is_known() && metadata_.resolution.unit == Resolution::Unit::none)
    metadata_.resolution = resolution;
  if (exif->ifd[EXIF_IFD_GPS]->count > 1) leave_out("the GPS position");
  if (exif->size != 0 || exif->ifd[EXIF_IFD_1]->count != 0) leave_out("the preview");
  if (exif_content_get_entry(main, EXIF_TAG_MODEL) != nullptr ||
      exif_content_get_entry(camera, EXIF_TAG_DATE_TIME_ORIGINAL) != nullptr)
    leave_out("the camera's data");
}

void PhotoMetadata::read_xmp(std::string_view packet) {
  const std::map<std::string, Credit> dublin_core{{"title", Credit::title},
                                                  {"creator", Credit::artist},
                                                  {"rights", Credit::copyright},
                                                  {"description", Credit::description}};
  const std::vector<XmlElement> elements = xml_elements(packet);
  Credits found;
  for (const XmlElement& element : elements) {
    // A text is the property's own, or that of an item in its list.
    const XmlElement& property =
        element.name == "li" ? elements[elements[element.parent].parent] : element;
    if (property.prefix != "dc:" || !dublin_core.contains(property.name)) continue;
    const Credit credit = dublin_core.at(property.name);
    if (credit == Credit::artist || found[credit].empty()) join_to(found[credit], element.text);
  }
  // Editors write XMP, and may leave a camera's stock text in the EXIF block.
  for (const auto& [credit, text] : found) {
    if (!text.empty()) metadata_.credits[credit] = text;
  }
  if (detail::contains(packet, "GPSL")) leave_out("the GPS position");
  if (detail::contains(packet, "Thumbnails")) leave_out("the preview");
  leave_out("the rest of the XMP data");
}

void PhotoMetadata::read_iptc(std::string_view records) {
  // The numbers of the record and of the data set.
  const std::map<std::size_t, Credit> data_sets{{0x0205, Credit::title},
                                                {0x0250, Credit::artist},
                                                {0x0274, Credit::copyright},
                                                {0x0278, Credit::description}};
  Credits found;
  while (take_number(records, 1) == 0x1C) {
    const std::size_t data_set = take_number(records, 2);
    const std::string_view text = take_bytes(records, take_number(records, 2));
    if (data_sets.contains(data_set)) join_to(found[data_sets.at(data_set)], text);
  }
  for (const auto& [credit, text] : found) metadata_.add(credit, text);
  leave_out("the rest of the IPTC data");
}

void PhotoMetadata::read_photoshop(std::string_view resources) {
  constexpr std::size_t iptc = 0x0404;
  constexpr std::size_t thumbnail = 0x040C;
  while (take_bytes(resources, 4) == "8BIM") {
    const std::size_t kind = take_number(resources, 2);
    take_bytes(resources, take_number(resources, 1) | 1);  // A name, padded as the data is.
    const std::size_t size = take_number(resources, 4);
    const std::string_view data = take_bytes(resources, size + size % 2);
    if (kind == iptc) read_iptc(data);
    if (kind == thumbnail) leave_out("the preview");
  }
}

void PhotoMetadata::leave_out(const std::string& thing) {
  if (std::ranges::count(left_out_, thing) == 0) left_out_.push_back(thing);
}

void PhotoMetadata::add_notes(std::vector<std::string>& notes) const {
  note_left_out(left_out_, notes);
}

std::string xmp_packet(std::string_view description) {
  if (description.empty()) return "";
  std::string escaped;
  for (const char letter : detail::printable(description, "\n\t"))
    escaped += detail::contains("<>&", {&letter, 1}) ? "&#" + std::to_string(letter) + ";"
                                                     : std::string(1, letter);
  return R"(<x:xmpmeta xmlns:x="adobe:ns:meta/">)"
         R"(<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">)"
         R"(<rdf:Description rdf:about="" xmlns:dc="http://purl.org/dc/elements/1.1/">)"
         R"(<dc:description><rdf:Alt><rdf:li xml:lang="x-default">)" +
         escaped + "</rdf:li></rdf:Alt></dc:description></rdf:Description></rdf:RDF></x:xmpmeta>";
}

std::string exif_block(const Metadata& metadata) {
  if (metadata.credits.empty() && !metadata.resolution.is_known()) return "";
  const Exif exif = new_exif();
  for (const auto& [credit, text] : metadata.credits) {
    if (text.size() > longest_credit) continue;
    if (credit == Credit::comment) {
      const std::string coded = std::string("ASCII\0\0\0", 8) + text;
      std::ranges::copy(coded, add_entry(exif->ifd[EXIF_IFD_EXIF], EXIF_TAG_USER_COMMENT,
                                         EXIF_FORMAT_UNDEFINED, coded.size()));
      continue;
    }
    const ExifTag tag =
        std::ranges::find(exif_credits, credit, &std::pair<Credit, ExifTag>::first)->second;
    std::ranges::copy(text,
                      add_entry(exif->ifd[EXIF_IFD_0], tag, EXIF_FORMAT_ASCII, text.size() + 1));
  }
  if (metadata.resolution.is_known()) add_resolution(exif.get(), metadata.resolution);
  unsigned char* bytes = nullptr;
  unsigned size = 0;
  exif_data_save_data(exif.get(), &bytes, &size);
  const std::unique_ptr<unsigned char, decltype(&std::free)> owned(bytes, std::free);
  return {bytes, bytes + size};
}

}  // namespace kernwell::image
