#pragma once

#include <kernwell/monitor.hpp>

#include "mapper/index/index.hpp"

namespace kernwell::mapper {

// Throws FileError, which names the line.
Reference read_reference(const std::string& path, const Monitor& monitor = {});

// A reference of one contig.
Reference reference_of(std::string_view name, std::string_view letters);

// The first word after a header line's '>' or '@'. Throws Error if lines end in CR alone.
std::string_view name_in_header(std::string_view line);

}  // namespace kernwell::mapper
