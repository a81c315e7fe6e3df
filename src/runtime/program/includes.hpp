#pragma once

#include <kernwell/program.hpp>
#include <string>

namespace kernwell::detail {

constexpr std::size_t max_source_bytes = std::size_t{64} << 20;

// Replaces the characters of a file name that would break a #line directive.
std::string marker_name(std::string_view name);
// Prefixes a #line directive, so that a compiler's messages cite the file's own name and lines.
std::string with_line_marker(const SourceFile& file);

// The files as one text, with each header that can be found in place of its #include. The cache's
// key, the translation for CUDA and the search for divisions then all see the headers too.
std::string with_includes_expanded(const std::vector<SourceFile>& files,
                                   const std::vector<std::string>& folders);

}  // namespace kernwell::detail
