#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "graph/io/sample.hpp"
#include "graph/io/text_file.hpp"

namespace kernwell::graph {

// What stands above an edge list's first edge.
struct Preamble {
  std::size_t titles = 0;  // The sample's first rows.
  std::optional<SampleRow> header;
  std::size_t first_edge = 0;  // Among the sample's rows.
};

// `has_header` is the user's word, if given. Throws FileError for a row that could be either.
Preamble find_preamble(const Sample& sample, std::optional<bool> has_header, const TextFile& file);

// The columns whose names say that they hold an edge's ends.
std::optional<std::pair<std::size_t, std::size_t>> named_ends(
    const std::vector<std::string>& names);

}  // namespace kernwell::graph
