// Infers how to read a delimited edge list (CSV, TSV, SNAP, KONECT, or the output of NetworkX, R or
// pandas) from its first 1000 rows. sample.cpp picks the separator, header.cpp tells titles and a
// header from edges, and columns.cpp chooses the source, target and weight columns. This file
// combines them into a Layout, with which rows.cpp parses the rest in parallel blocks. The user's
// options override every guess. Skipped titles and ignored data columns are reported, and where two
// readings are both plausible, the reader throws an error that says how to settle it.
// docs/graph-files.md gives the rules.
#include <fmt/ranges.h>

#include "graph/io/table/header.hpp"
#include "graph/io/table/layout.hpp"

namespace kernwell::graph {
namespace {

// The metadata in a file's leading comments. SNAP writes "Directed graph" or "Undirected graph",
// and "Nodes: 5242 Edges: 28980"; and KONECT "sym unweighted" and then "78 34 34". The edge count
// reveals a truncated file.
struct CommentMetadata {
  explicit CommentMetadata(const Sample& sample) {
    for (const SampleRow& comment : sample.comments) {
      const auto words = detail::split(fmt::format("{}", fmt::join(comment.fields, " ")), " \t");
      const bool is_snap = words.size() == 4 && words[0] == "Nodes:" && words[2] == "Edges:";
      if (is_snap || (comment.line == konect_line + 1 && konect_line != 0 && words.size() == 3)) {
        rows = detail::parse_unsigned(words[is_snap ? 3 : 0]);
        line = comment.line;
      }
      if (words.size() >= 2 &&
          detail::is_one_of(detail::lower_case(words[1]), {"graph", "graph:"})) {
        const std::string kind = detail::lower_case(words[0]);
        if (kind == "directed") stated = Stated::directed;
        if (kind == "undirected") stated = Stated::undirected;
      }
      if (words.size() != 2 || (words[0] != "sym" && words[0] != "asym")) continue;
      konect_line = comment.line;
      stated = words[0] == "sym" ? Stated::undirected : Stated::directed;
      is_unweighted = words[1] == "unweighted";
    }
  }

  std::optional<std::uint64_t> rows;
  Stated stated = Stated::nothing;
  std::uint64_t line = 0, konect_line = 0;
  bool is_unweighted = false;  // A third column is then only a placeholder before the timestamps.
};

}  // namespace

Layout edge_list_layout(TextFile& file, const ReadOptions& options) {
  Sample sample(file.head());
  const CommentMetadata announced(sample);
  ReadOptions chosen = options;
  chosen.unweighted |= announced.is_unweighted && options.weight_column.empty();
  if (announced.konect_line != 0 && chosen.source_column.empty()) chosen.source_column = "1";
  if (announced.konect_line != 0 && chosen.target_column.empty()) chosen.target_column = "2";
  if (options.header != false) restore_unnamed_column(sample, options.header.has_value(), file);
  const Preamble preamble = find_preamble(sample, options, file);
  const Rows edges = Rows(sample.rows).subspan(preamble.first_edge);
  Layout layout;
  try {
    layout = table_layout(preamble.header.value_or(SampleRow()).fields, edges, chosen);
  } catch (const Error& error) {
    throw file.error(sample.rows.empty() ? 1 : sample.rows[preamble.titles].line, error.what());
  }
  layout.separator = sample.separator;
  // Rows may omit unused trailing fields only under a header, and if blanks are not the separator.
  layout.min_fields = layout.separator == blanks || !preamble.header
                          ? layout.max_fields
                          : std::max({layout.source, layout.target, layout.weight.value_or(0)}) + 1;
  layout.starts_with_numbers = !edges.empty() && parse_number(edges.back()[0]);
  layout.stated = announced.stated;
  layout.promised_rows = announced.rows;
  layout.promise_line = announced.line;
  if (preamble.is_doubtful) {
    const SampleRow& row = sample.rows[preamble.titles];
    layout.ambiguous_row = {row.line, {row[layout.source], row[layout.target]}};
  }

  for (const SampleRow& title : Rows(sample.rows).first(preamble.titles))
    layout.warnings.push_back(fmt::format("skipped line {} as a title", title.line));
  std::uint64_t last_line = preamble.first_edge > 0 ? sample.rows[preamble.first_edge - 1].line : 0;
  if (preamble.header) {
    last_line = std::max(last_line, preamble.header->line);
    layout.notes.push_back(fmt::format("took line {} as a header", preamble.header->line));
  }
  // Comments above the first edge are left to the rows' parser, which treats all lines alike.
  Lines lines(file.head());
  while (lines.taken() < last_line) lines.take();
  file.consume(lines);
  return layout;
}

}  // namespace kernwell::graph
