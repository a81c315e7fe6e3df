#pragma once

#include "image/photo_metadata.hpp"
#include "image/tiff/details.hpp"
#include "image/tiff/handle.hpp"

// The tags that say nothing about how a page's samples are stored.
namespace kernwell::image {

// Both are for the handle's current directory.
void read_tags(const TiffHandle& file, Metadata& metadata, TiffDetails& details,
               std::vector<std::string>& notes);
void write_tags(TiffHandle& file, const Metadata& metadata);

// GDAL's statistics no longer hold after a filter. For a derivative, nor do its offset and its mark
// of missing data.
void drop_stale_tags(TiffDetails& details, bool keeps_values);

// ImageJ's labels and lookup tables are bytes to libtiff, but numbers in the file's byte order.
bool depends_on_byte_order(const TiffDetails& details);

// The count of a tag's values, or 0 if it is absent.
std::uint32_t count_of_values(const TiffHandle& file, std::uint32_t tag);

}  // namespace kernwell::image
