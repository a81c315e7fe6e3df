#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace kernwell::image {

// What only another TIFF can keep of a page.
struct TiffDetails {
  // A tag that libtiff may not know, with its values in this machine's byte order.
  struct Tag {
    std::uint32_t number;
    int type;
    std::uint32_t count;
    std::string values;
  };

  [[nodiscard]] bool has_axes() const { return !description.empty(); }
  [[nodiscard]] bool has_geometry() const { return is_georeferenced || has_axes(); }

  bool is_big_tiff = false;
  bool is_big_endian = false;
  bool is_compressed = false;
  bool is_planar = false;
  std::uint32_t tile_width = 0;  // 0 for strips.
  std::uint32_t tile_height = 0;
  std::vector<std::uint16_t> extra_samples;
  std::vector<std::uint16_t> lookup_table;  // ImageJ's colours for counts, in a palette's layout.

  std::string description;  // Only one that is for programs: ImageJ's, OME's or tifffile's.
  bool is_georeferenced = false;
  std::string no_data;  // GDAL's mark of a missing value, as text.
  std::vector<Tag> tags;
};

}  // namespace kernwell::image
