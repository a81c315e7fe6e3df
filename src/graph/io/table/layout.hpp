#pragma once

#include <cstdint>
#include <kernwell/graph_file.hpp>
#include <optional>
#include <string>
#include <vector>

#include "graph/io/directions.hpp"
#include "graph/io/table/fields.hpp"
#include "graph/io/table/sample.hpp"
#include "graph/io/text_file.hpp"

namespace kernwell::graph {

// How to read a file's rows, as its first lines tell.
struct Layout {
  char separator = blanks;
  std::size_t min_fields = 2;
  std::size_t max_fields = 2;
  std::size_t source = 0;
  std::size_t target = 1;
  std::optional<std::size_t> weight;
  std::string weight_key;         // Set if that column holds NetworkX's dictionaries.
  bool ends_are_assumed = false;  // Neither an option nor the header named the ends.
  bool starts_with_numbers = true;
  std::vector<std::string> header;
  // The ends in a first row that could be a header or an edge; the whole file settles which.
  std::optional<SampleRow> ambiguous_row;

  // Set for a matrix, whose ids run from 1 to this.
  std::optional<std::uint32_t> matrix_size;
  struct Array {
    std::size_t values_per_entry = 1;
    bool is_triangle = false;
    bool has_diagonal = true;
  };
  std::optional<Array> array;  // Set for a dense matrix, which has no rows of fields.
  // A count of rows that the file states, and the line that states it.
  std::optional<std::uint64_t> promised_rows;
  std::uint64_t promise_line = 0;

  Stated stated = Stated::nothing;
  std::vector<std::string> notes;
  std::vector<std::string> warnings;  // About guesses that may well be wrong.
};

// Throws FileError for a format that is known, and would be misread as an edge list.
void refuse_other_formats(const TextFile& file);

bool is_matrix_market(const TextFile& file);

// Chooses the columns of a file or a data frame from its header and its first edges. Throws Error.
Layout table_layout(std::vector<std::string> header, Rows edges, const ReadOptions& options);

// Each consumes the lines before the first row.
Layout matrix_market_layout(TextFile& file, const ReadOptions& options);
Layout edge_list_layout(TextFile& file, const ReadOptions& options);

}  // namespace kernwell::graph
