#pragma once

#include "cli/blur/pixel_filter.hpp"
#include "io/file_bytes.hpp"

namespace kernwell::cli {

// Filters all pages of a TIFF into another, a slab at a time, on the caller's threads. An empty
// `output` is for --verify alone.
BlurOutcome stream_tiff(const detail::FileBytes& input, const std::string& output,
                        PixelFilter& filter);

}  // namespace kernwell::cli
