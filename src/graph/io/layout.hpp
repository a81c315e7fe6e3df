#pragma once

#include <cstdint>
#include <kernwell/graph_file.hpp>
#include <optional>
#include <string>
#include <vector>

#include "graph/io/fields.hpp"
#include "graph/io/sample.hpp"
#include "graph/io/text_file.hpp"

namespace kernwell::graph {

// How to read a file's rows, as its first lines tell.
struct Layout {
  char separator = blanks;
  std::size_t least_fields = 2;
  std::size_t most_fields = 2;
  std::size_t source = 0;
  std::size_t target = 1;
  std::optional<std::size_t> weight;
  bool weight_is_assumed = false;
  bool ends_are_assumed = false;  // Neither an option nor their names said so.
  std::vector<std::string> header;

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

  std::vector<std::string> notes;
};

// Throws FileError for a format that is known, and would be misread as an edge list.
void refuse_other_formats(const TextFile& file);

// The same for tables whose first two columns are no edge's ends.
void refuse_other_tables(const TextFile& file, const Sample& sample);

bool is_matrix_market(const TextFile& file);

// The columns of a table that is not a file, as they would be chosen in one. Throws Error.
Layout table_layout(std::vector<std::string> header, const ReadOptions& options);

// Each consumes the lines before the first row.
Layout matrix_market_layout(TextFile& file, const ReadOptions& options);
Layout edge_list_layout(TextFile& file, const ReadOptions& options);

}  // namespace kernwell::graph
