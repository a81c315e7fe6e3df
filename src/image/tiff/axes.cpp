#include "image/tiff/axes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <kernwell/error.hpp>

#include "base/text.hpp"
#include "image/tiff/details.hpp"
#include "image/tiff/ome.hpp"
#include "image/tiff/tags.hpp"

namespace kernwell::image {
namespace {

bool is_imagej(std::string_view text) {
  return text.starts_with("ImageJ=") || text.starts_with("SCIFIO=");
}

// tifffile's is JSON, as in {"shape": [5, 64, 64], "axes": "ZYX"}.
bool is_shaped(std::string_view text) {
  return text.starts_with('{') && detail::contains(text, "\"shape\":");
}

// What lies between `key` and the next `end`.
std::string_view value_after(std::string_view text, std::string_view key, char end) {
  const std::size_t place = text.find(key);
  if (place == std::string_view::npos) return {};
  text.remove_prefix(place + key.size());
  return text.substr(0, text.find(end));
}

std::size_t imagej_count(std::string_view text, const std::string& key) {
  return detail::parse_unsigned(detail::trimmed(value_after(text, "\n" + key + "=", '\n')))
      .value_or(1);
}

std::vector<PageAxis> imagej_axes(std::string_view text) {
  std::vector<PageAxis> axes{{'T', imagej_count(text, "frames")},
                             {'Z', imagej_count(text, "slices")},
                             {'C', imagej_count(text, "channels")}};
  if (Series{0, axes}.pages() == 1) axes[1].length = imagej_count(text, "images");
  return axes;
}

// The shape's axes before those of a page. Unnamed ones are '?'.
std::vector<PageAxis> shaped_axes(std::string_view text, const ImageLayout& page) {
  const std::string_view letters = detail::trimmed(value_after(text, "\"axes\":", ','), " \"}");
  std::vector<PageAxis> axes;
  for (const std::string& word : detail::split(value_after(text, "\"shape\":", ']'), " [,"))
    axes.push_back({axes.size() < letters.size() ? letters[axes.size()] : '?',
                    detail::parse_unsigned(word).value_or(0)});
  for (std::size_t samples = 1; !axes.empty() && samples < page.width * page.height * page.channels;
       axes.pop_back())
    samples *= axes.back().length;
  std::erase_if(axes, [](const PageAxis& axis) { return axis.length == 1; });
  // 'Q' and 'I' are tifffile's own letters for an axis of unknown meaning.
  if (axes.size() == 1 && detail::contains("?QI", {&axes[0].name, 1})) axes[0].name = 'Z';
  return axes;
}

std::string_view description_of(const Header& page) {
  return page.metadata.tiff ? std::string_view(page.metadata.tiff->description) : "";
}

std::vector<Series> described_series(const std::vector<Header>& pages) {
  const std::string_view text = description_of(pages.front());
  if (is_ome(text)) return ome_series(text, pages);
  if (is_imagej(text)) return {{0, imagej_axes(text)}};
  // tifffile describes each array that was appended. Those of one page each are a stack together.
  std::vector<Series> all;
  for (std::size_t first = 0; first < pages.size() && is_shaped(description_of(pages[first]));) {
    all.push_back({first, shaped_axes(description_of(pages[first]), pages[first].layout)});
    first += std::max<std::size_t>(all.back().pages(), 1);
  }
  if (all.empty() || all.size() == pages.size()) return {{0, {{'Z', pages.size()}}}};
  return all;
}

std::string without_imagej_scales(std::string_view text) {
  std::string kept;
  for (const std::string& line : detail::split(text, "\n")) {
    if (!detail::is_one_of(line.substr(0, line.find('=')),
                           {"min", "max", "cf", "c0", "c1", "c2", "c3", "c4", "vunit"}))
      kept += line + "\n";
  }
  return kept;
}

}  // namespace

std::size_t Series::pages() const {
  std::size_t product = 1;
  for (const PageAxis& axis : axes) {
    if (__builtin_mul_overflow(product, axis.length, &product)) return 0;
  }
  return product;
}

bool describes_axes(std::string_view description) {
  return is_imagej(description) || is_shaped(description) || is_ome(description);
}

bool is_from_microscope(std::string_view description) {
  return is_imagej(description) || is_ome(description);
}

bool names_other_files(const Header& first) {
  return is_ome(description_of(first)) && ome_spans_files(description_of(first));
}

std::size_t promised_pages(const Header& first) {
  const std::string_view text = description_of(first);
  if (is_imagej(text)) return imagej_count(text, "images");
  const bool is_truncated = is_shaped(text) && detail::contains(text, "\"truncated\": true");
  return is_truncated ? Series{0, shaped_axes(text, first.layout)}.pages() : 0;
}

std::vector<Series> series_of(const std::vector<Header>& pages) {
  std::vector<Series> all = described_series(pages);
  std::size_t described = 0;
  for (Series& series : all) {
    if (series.pages() == 0 || series.pages() > pages.size() - described)
      throw Error(fmt::format("its description promises other than its {}",
                              detail::counted(pages.size(), "page")));
    described += series.pages();
    std::erase_if(series.axes, [](const PageAxis& axis) { return axis.length == 1; });
  }
  if (described < pages.size())
    throw Error(fmt::format("its description names the axes of only {} of its {} pages", described,
                            pages.size()));
  return all;
}

void describe_again(const Header& source, Header& result, bool keeps_values) {
  if (!source.metadata.tiff) return;
  auto details = std::make_shared<TiffDetails>(*source.metadata.tiff);
  std::string& text = details->description;
  if (is_ome(text)) text = ome_for_another_file(text, result.type, result.type != source.type);
  if (is_imagej(text) && !keeps_values) text = without_imagej_scales(text);
  constexpr std::string_view truncated = ", \"truncated\": true";
  if (is_shaped(text) && detail::contains(text, truncated))
    text.erase(text.find(truncated), truncated.size());
  drop_stale_tags(*details, keeps_values);
  if (result.type != source.type) details->lookup_table.clear();
  result.metadata.tiff = std::move(details);
}

}  // namespace kernwell::image
