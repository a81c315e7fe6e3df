#pragma once

#include "image/tiff/axes.hpp"

// The XML in the description of an OME-TIFF.
namespace kernwell::image {

bool is_ome(std::string_view description);

bool ome_spans_files(std::string_view xml);

// One for each image. Throws Error unless their planes are this file's pages, in order.
std::vector<Series> ome_series(std::string_view xml, const std::vector<Header>& pages);

// Without thumbnails, and without the file's own name, which would lead readers to the original.
std::string ome_for_another_file(std::string_view xml, SampleType type, bool changes_type);

}  // namespace kernwell::image
