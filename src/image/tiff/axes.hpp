#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "image/image.hpp"

// What the descriptions of ImageJ, OME and tifffile say about a TIFF's pages.
namespace kernwell::image {

struct PageAxis {
  char name;  // 'Z', 'T', 'C' for channels, or another letter.
  std::size_t length;

  bool operator==(const PageAxis&) const = default;
};

// Pages that follow each other and make up one array. The last axis changes fastest.
struct Series {
  std::size_t first_page = 0;
  std::vector<PageAxis> axes{};  // None has a length of 1.

  [[nodiscard]] std::size_t pages() const;
};

bool describes_axes(std::string_view description);

// Whether it is ImageJ's or OME's, in whose files a palette only says how to show counts.
bool is_from_microscope(std::string_view description);
// Whether the file is one of a set, whose files find each other by their names.
bool names_other_files(const Header& first);

// How many pages the first one's description promises to follow it, itself included; or 0. ImageJ
// and tifffile may store those without directories of their own.
std::size_t promised_pages(const Header& first);

// Pages that nothing describes lie along Z. Throws Error if a description does not fit the pages.
std::vector<Series> series_of(const std::vector<Header>& pages);

// Mends the TIFF's details of `result`, which was a copy of `source`, for another file of another
// type. Unless it `keeps_values`, whatever says how to show or to read those is dropped.
void describe_again(const Header& source, Header& result, bool keeps_values);

}  // namespace kernwell::image
