#include <fmt/format.h>

#include "base/text.hpp"
#include "graph/io/loaded_graph.hpp"
#include "graph/io/table/layout.hpp"

namespace kernwell::graph {
namespace {

using detail::is_one_of;
using LineWords = std::vector<std::string>;

LineWords words_of(std::string_view line) { return detail::split(detail::lower_case(line), " \t"); }

// Advances past the banner, which must come before all but comments. Empty if there is none.
LineWords find_banner(Lines& lines) {
  while (!lines.done()) {
    const std::string_view line = lines.take();
    LineWords words = words_of(detail::trimmed(line, " \t%"));
    if (is_comment(line) && !words.empty() && words.front() == "matrixmarket") return words;
    if (!is_comment(line) && !words.empty()) break;
  }
  return {};
}

void read_banner(const LineWords& banner, const ReadOptions& options, Layout& layout) {
  if (banner.size() != 5 || banner[1] != "matrix" ||
      !is_one_of(banner[2], {"coordinate", "array"}) ||
      (banner[2] == "array" && banner[3] == "pattern") ||
      !is_one_of(banner[3], {"pattern", "integer", "real", "double", "complex"}) ||
      !is_one_of(banner[4], {"general", "symmetric", "skew-symmetric", "hermitian"})) {
    throw Error(
        "expected '%%MatrixMarket matrix', then coordinate or array, a field and a symmetry");
  }
  const std::string& field = banner[3];
  if (!options.unweighted && (field == "complex" || banner[4] == "skew-symmetric")) {
    throw Error(
        "complex or skew-symmetric values cannot be weights; ignore them with --unweighted");
  }
  layout.stated = banner[4] == "general" ? Stated::directed : Stated::symmetric;
  layout.min_fields = layout.max_fields = field == "pattern" ? 2 : field == "complex" ? 4 : 3;
  if (banner[2] == "array")
    layout.array = {layout.max_fields - 2, banner[4] != "general", banner[4] != "skew-symmetric"};
  if (field != "pattern" && !options.unweighted) layout.weight = 2;
  if (!options.weight_column.empty() && (!layout.weight || options.weight_column != "3")) {
    throw Error("--weight chooses a column of an edge list; this matrix has no such column");
  }
}

void read_size(const LineWords& words, Layout& layout) {
  std::vector<std::uint64_t> counts;
  for (const std::string& word : words) {
    if (const auto count = detail::parse_unsigned(word)) counts.push_back(*count);
  }
  if (counts.size() != words.size() || counts.size() != (layout.array ? 2 : 3)) {
    throw Error(layout.array ? "expected the numbers of rows and columns"
                             : "expected the numbers of rows, columns and entries");
  }
  const std::uint64_t size = counts[0];
  if (size != counts[1]) {
    throw Error(
        fmt::format("the matrix is {} x {}, and a graph's must be square", size, counts[1]));
  }
  layout.matrix_size = checked_vertex_count(size);
  if (!layout.array) layout.promised_rows = counts[2];
}

LineWords next_content(Lines& lines) {
  while (!lines.done()) {
    const std::string_view line = lines.take();
    if (LineWords words = words_of(line); !is_comment(line) && !words.empty()) return words;
  }
  throw Error("the file ends before the numbers of rows, columns and entries");
}

// Gunrock takes files without a banner. Their first entry shows whether they have values.
LineWords assumed_banner(Lines lines) {
  next_content(lines);
  LineWords entry;
  while (!lines.done() && entry.empty()) {
    if (const std::string_view line = lines.take(); !is_comment(line)) entry = words_of(line);
  }
  return {"matrixmarket", "matrix", "coordinate", entry.size() > 2 ? "real" : "pattern", "general"};
}

}  // namespace

bool is_matrix_market(const TextFile& file) {
  Lines lines(file.head());
  return !find_banner(lines).empty();
}

Layout matrix_market_layout(TextFile& file, const ReadOptions& options) {
  Lines lines(file.head());
  Layout layout;
  try {
    read_banner(is_matrix_market(file) ? find_banner(lines) : assumed_banner(lines), options,
                layout);
    if (!is_matrix_market(file)) layout.stated = Stated::nothing;
    read_size(next_content(lines), layout);
  } catch (const Error& error) {
    throw file.error(lines.taken(), error.what());
  }
  layout.promise_line = lines.taken();
  file.consume(lines);
  return layout;
}

}  // namespace kernwell::graph
