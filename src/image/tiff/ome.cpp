#include "image/tiff/ome.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <kernwell/error.hpp>
#include <set>

#include "base/text.hpp"
#include "image/xml.hpp"

namespace kernwell::image {
namespace {

std::size_t count_in(const XmlElement& element, const std::string& key, std::size_t otherwise) {
  return detail::parse_unsigned(element.attribute(key)).value_or(otherwise);
}

// Whether the planes lie in other files too.
bool spans_files(const std::vector<XmlElement>& elements) {
  std::set<std::string_view> files;
  for (const XmlElement& element : elements) {
    if (element.name == "BinaryOnly") return true;
    if (element.name == "UUID") files.insert(detail::trimmed(element.text));
  }
  return files.size() > 1;
}

std::vector<PageAxis> axes_in(const XmlElement& pixels, unsigned samples_per_pixel) {
  const std::string order = pixels.attribute("DimensionOrder");
  if (!order.starts_with("XY") || !std::ranges::is_permutation(order, std::string_view("XYZCT")))
    throw Error("its OME-XML has no valid DimensionOrder");
  std::vector<PageAxis> axes;
  for (const char name : {order[4], order[3], order[2]}) {
    const std::size_t length = count_in(pixels, std::string("Size") + name, 1);
    axes.push_back(
        {name, name == 'C' ? std::max<std::size_t>(length / samples_per_pixel, 1) : length});
  }
  return axes;
}

// The page that a TiffData's first plane has if the planes are in order.
std::size_t page_in_order(const XmlElement& data, const Series& series) {
  std::size_t plane = 0;
  for (const PageAxis& axis : series.axes)
    plane = plane * axis.length + count_in(data, std::string("First") + axis.name, 0);
  return series.first_page + plane;
}

std::string ome_type(SampleType type) {
  if (type == SampleType::float32) return "float";
  if (type == SampleType::float64) return "double";
  if (type == SampleType::float16 || sample_bytes(type) == 8)
    throw Error(fmt::format("an OME-TIFF cannot hold {}", to_string(type)));
  return std::string(sample_type_names.at(static_cast<std::size_t>(type)));
}

// Sets an attribute that the start tag has.
void set_attribute(std::string& tag, const std::string& name, const std::string& value) {
  for (std::size_t place = 1; (place = tag.find(name + "=", place)) != std::string::npos; ++place) {
    if (!detail::contains(" \t\r\n", {&tag[place - 1], 1})) continue;
    const std::size_t quote = tag.find_first_of("\"'", place);
    if (quote != std::string::npos)
      tag.replace(quote + 1, tag.find(tag[quote], quote + 1) - quote - 1, value);
    return;
  }
}

}  // namespace

bool is_ome(std::string_view description) { return detail::trimmed(description).ends_with("OME>"); }

bool ome_spans_files(std::string_view xml) { return spans_files(xml_elements(xml)); }

std::vector<Series> ome_series(std::string_view xml, const std::vector<Header>& pages) {
  const std::vector<XmlElement> elements = xml_elements(xml);
  if (elements.empty()) throw Error("its OME-XML is not well-formed");
  if (spans_files(elements)) throw Error("its planes lie in several files; join those first");
  std::vector<Series> all;
  for (const XmlElement& element : elements) {
    if (element.name == "Pixels" && !element.attribute("SizeX").empty()) {
      const std::size_t first = all.empty() ? 0 : all.back().first_page + all.back().pages();
      all.push_back(
          {first, axes_in(element, pages[std::min(first, pages.size() - 1)].layout.channels)});
    } else if (element.name == "TiffData" && !all.empty() &&
               count_in(element, "IFD", 0) != page_in_order(element, all.back())) {
      throw Error("its pages are not in the order of its OME-XML's DimensionOrder");
    }
  }
  return all;
}

std::string ome_for_another_file(std::string_view xml, SampleType type, bool changes_type) {
  const std::vector<XmlElement> elements = xml_elements(xml);
  if (elements.empty() && changes_type)
    throw Error("its OME-XML is not well-formed, so cannot name another type");
  const bool is_alone = !spans_files(elements);
  std::string edited;
  std::size_t copied = 0;
  const auto replace = [&](std::size_t begin, std::size_t end, std::string_view text) {
    edited.append(xml.substr(copied, begin - copied)).append(text);
    copied = end;
  };
  for (const XmlElement& element : elements) {
    if (element.begin < copied) continue;
    if (element.name == "Thumbnail" || (element.name == "UUID" && is_alone)) {
      replace(element.begin, element.end, "");
    } else if (element.name == "Pixels" && (changes_type || element.attribute("Type") == "bit")) {
      std::string tag(xml.substr(element.begin, element.content - element.begin));
      for (const char* name : {"Type", "PixelType"}) set_attribute(tag, name, ome_type(type));
      set_attribute(tag, "SignificantBits", std::to_string(8 * sample_bytes(type)));
      replace(element.begin, element.content, tag);
    }
  }
  return edited.append(xml.substr(copied));
}

}  // namespace kernwell::image
