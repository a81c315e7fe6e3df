#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace kernwell::graph {

struct SampleRow {
  std::uint64_t line = 0;
  std::vector<std::string> fields;
  bool starts_quoted = false;

  // Whether the first two fields are numbers.
  [[nodiscard]] bool is_numeric() const;
};

// The first rows of an edge list, split by the separator that suits them.
struct Sample {
  explicit Sample(std::string_view head);

  char separator = 0;
  std::vector<SampleRow> comments;  // Before the first row, without their marks.
  std::vector<SampleRow> rows;      // Not empty, not comments; titles and header included.
  std::size_t usual_fields = 2;
};

}  // namespace kernwell::graph
