#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "graph/io/header.hpp"
#include "graph/io/layout.hpp"
#include "runtime/text.hpp"

namespace kernwell::graph {
namespace {

void guess_ends(Layout& layout) {
  const std::vector<std::string>& header = layout.header;
  layout.source = first_data_column(header);
  layout.target = layout.source + 1;
  if (find_column(header, "u") == layout.source && find_column(header, "v") == layout.target)
    return;
  const auto named = named_ends(header);
  layout.ends_are_assumed = !named;
  if (!named) return;
  if (!named->is_certain) {
    throw Error(
        fmt::format("the ends could be columns {} and {}, or {} and {}; give --source and --target",
                    in_quotes(header[layout.source]), in_quotes(header[layout.target]),
                    in_quotes(header[named->source]), in_quotes(header[named->target])));
  }
  layout.source = named->source;
  layout.target = named->target;
}

void choose_ends(Layout& layout, const ReadOptions& options) {
  if (options.source_column.empty() || options.target_column.empty()) guess_ends(layout);
  const auto choose = [&](std::string_view flag, const std::string& chosen, std::size_t& column) {
    if (chosen.empty()) return;
    column = find_column(layout.header, chosen).value_or(layout.most_fields);
    if (column < layout.most_fields) return;
    throw Error(fmt::format("{} {} is none of the {} columns", flag, in_quotes(chosen),
                            layout.most_fields));
  };
  choose("--source", options.source_column, layout.source);
  choose("--target", options.target_column, layout.target);
  if (layout.source == layout.target)
    throw Error("an edge's ends need two different columns; give both --source and --target");
}

std::vector<std::string> words_of(const SampleRow& comment) {
  return detail::split(fmt::format("{}", fmt::join(comment.fields, " ")), " \t");
}

// KONECT's files begin with their direction and kind of weights, as in "sym unweighted".
bool is_konect_line(const std::vector<std::string>& words) {
  return words.size() == 2 && (words[0] == "sym" || words[0] == "asym");
}

// Its third column, if any, then only holds the place before the times.
bool is_unweighted_konect(const Sample& sample) {
  return std::ranges::any_of(sample.comments, [](const SampleRow& comment) {
    const auto words = words_of(comment);
    return is_konect_line(words) && words[1] == "unweighted";
  });
}

void choose_weight(Layout& layout, const ReadOptions& options) {
  if (options.unweighted) return;
  if (options.weight_column.empty()) {
    layout.weight_is_assumed = layout.header.empty() && layout.most_fields > 2 &&
                               std::max(layout.source, layout.target) < 2;
    layout.weight = layout.weight_is_assumed ? 2 : find_column(layout.header, "weight");
    if (layout.weight == layout.source || layout.weight == layout.target) {
      throw Error(layout.most_fields > 2
                      ? "the weight stands where the ends were expected; give --source and --target"
                      : "an edge needs two columns for its ends, beside the weight");
    }
    return;
  }
  layout.weight = find_column(layout.header, options.weight_column);
  if (!layout.weight || layout.weight >= layout.most_fields || layout.weight == layout.source ||
      layout.weight == layout.target) {
    throw Error(fmt::format("--weight {} is none of the {} columns beside the edge's ends",
                            in_quotes(options.weight_column), layout.most_fields - 2));
  }
}

void note_columns(Layout& layout) {
  const auto name = [&](std::size_t column) {
    return column < layout.header.size() ? in_quotes(layout.header[column])
                                         : std::to_string(column + 1);
  };
  if (layout.weight_is_assumed) {
    layout.notes.emplace_back("took the third column as weights; --unweighted ignores it");
  }
  std::vector<std::string> ignored;
  for (std::size_t column = 0; column < layout.most_fields; ++column) {
    if (column != layout.source && column != layout.target && column != layout.weight) {
      ignored.push_back(name(column));
    }
  }
  if (ignored.empty()) return;
  layout.notes.push_back(fmt::format("took columns {} and {} as the ends, and ignored {}",
                                     name(layout.source), name(layout.target),
                                     fmt::join(ignored, ", ")));
}

// SNAP's files say "Nodes: 5242 Edges: 28980", and KONECT's "sym unweighted" and then "78 34 34",
// which gives away one that was cut off.
void find_promise(const Sample& sample, Layout& layout) {
  bool is_konect = false;
  for (const SampleRow& comment : sample.comments) {
    const auto words = words_of(comment);
    if (words.size() == 4 && words[0] == "Nodes:" && words[2] == "Edges:") {
      layout.promised_rows = detail::parse_unsigned(words[3]);
      layout.promise_line = comment.line;
    } else if (is_konect && words.size() == 3 && detail::parse_unsigned(words[2])) {
      layout.promised_rows = detail::parse_unsigned(words[0]);
      layout.promise_line = comment.line;
    }
    is_konect = is_konect_line(words);
  }
}

void note_preamble(const Sample& sample, const Preamble& preamble, Layout& layout) {
  for (std::size_t i = 0; i < preamble.titles; ++i) {
    layout.notes.push_back(fmt::format("skipped line {} as a title", sample.rows[i].line));
  }
  if (preamble.first_edge > preamble.titles) {
    layout.notes.push_back(fmt::format("took line {} as a header; --header=false makes it an edge",
                                       sample.rows[preamble.titles].line));
  } else if (!preamble.header && !sample.rows.empty() &&
             !sample.rows[preamble.titles].is_numeric()) {
    layout.notes.push_back(fmt::format("took line {} as an edge; --header=true makes it a header",
                                       sample.rows[preamble.titles].line));
  }
}

// Stops early at a comment that may be an edge, which the rows' parser then reports.
void skip_preamble(TextFile& file, const Sample& sample, const Preamble& preamble) {
  const bool has_edges = preamble.first_edge < sample.rows.size();
  const std::uint64_t end = has_edges ? sample.rows[preamble.first_edge].line : UINT64_MAX;
  Lines lines(file.head());
  for (Lines next = lines; !lines.done() && lines.taken() + 1 < end; lines = next) {
    const bool is_below_header = preamble.header && lines.taken() >= preamble.header->line;
    if (may_be_hashtag_edge(next.take(), is_below_header ? sample.separator : blanks)) break;
  }
  file.consume(lines);
}

}  // namespace

Layout table_layout(std::vector<std::string> header, const ReadOptions& options) {
  Layout layout;
  layout.most_fields = header.size();
  if (options.header != false) layout.header = std::move(header);
  choose_ends(layout, options);
  choose_weight(layout, options);
  note_columns(layout);
  return layout;
}

Layout edge_list_layout(TextFile& file, const ReadOptions& options) {
  Sample sample(file.head());
  if (options.source_column.empty() && options.target_column.empty())
    refuse_other_tables(file, sample);
  if (options.header != false) restore_unnamed_column(sample, options.header.has_value(), file);
  const Preamble preamble = find_preamble(sample, options, file);
  const bool has_edges = preamble.first_edge < sample.rows.size();

  skip_preamble(file, sample, preamble);

  Layout layout;
  layout.separator = sample.separator;
  if (preamble.header) layout.header = preamble.header->fields;
  // Without a header, the first edge sets the width, so that the odd row is the one reported.
  const std::size_t first_width = has_edges ? sample.rows[preamble.first_edge].fields.size() : 2;
  layout.most_fields =
      std::max<std::size_t>(2, preamble.header ? layout.header.size() : first_width);
  try {
    choose_ends(layout, options);
    if (!options.weight_column.empty() || !is_unweighted_konect(sample))
      choose_weight(layout, options);
  } catch (const Error& error) {
    throw file.error(preamble.header ? preamble.header->line : file.lines_consumed() + 1,
                     error.what());
  }
  // Only between separators can a field be left empty.
  layout.least_fields =
      layout.separator == blanks || !preamble.header
          ? layout.most_fields
          : std::max({layout.source, layout.target, layout.weight.value_or(0)}) + 1;
  find_promise(sample, layout);
  note_preamble(sample, preamble, layout);
  note_columns(layout);
  return layout;
}

}  // namespace kernwell::graph
