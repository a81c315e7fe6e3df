#pragma once

#include <kernwell/graph_file.hpp>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "graph/io/sample.hpp"
#include "graph/io/text_file.hpp"

namespace kernwell::graph {

constexpr std::size_t most_titles = 20;

// What stands above an edge list's first edge.
struct Preamble {
  std::size_t titles = 0;  // The sample's first rows.
  std::optional<SampleRow> header;
  std::size_t first_edge = 0;  // Among the sample's rows.
};

// Throws FileError for a row that could be a header or an edge, where the options do not tell.
Preamble find_preamble(const Sample& sample, const ReadOptions& options, const TextFile& file);

// By its name in any letter case, or by its number from 1, which may be out of range.
std::optional<std::size_t> find_column(const std::vector<std::string>& header,
                                       const std::string& name);

// 1 if a data frame's row labels come first, in a column without a name; else 0.
std::size_t first_data_column(const std::vector<std::string>& header);

struct NamedEnds {
  std::size_t source = 0;
  std::size_t target = 0;
  bool is_certain = false;  // Not for "score1" and "score2" behind other columns.
};

// The columns whose names say that they hold an edge's ends.
std::optional<NamedEnds> named_ends(const std::vector<std::string>& names);

// R's write.table gives the column of row labels no field in the header; this adds an empty one.
// Throws FileError if that header could be a title.
void restore_unnamed_column(Sample& sample, bool has_header, const TextFile& file);

}  // namespace kernwell::graph
