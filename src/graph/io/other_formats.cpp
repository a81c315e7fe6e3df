#include <fmt/format.h>

#include <array>
#include <span>

#include "graph/io/layout.hpp"
#include "runtime/text.hpp"

namespace kernwell::graph {
namespace {

struct Sign {
  std::string_view text;
  std::string_view format;
};

// These are rows of bare numbers, so only the name gives them away.
constexpr auto extensions = std::to_array<Sign>({
    {"adjlist", "an adjacency list"},
    {"mtx", "Matrix Market without its %%MatrixMarket line (--format market takes that)"},
});

// Matched against the start of a line in lower case, with single spaces and a final line break.
constexpr auto openings = std::to_array<Sign>({
    {"<?xml", "XML, such as GraphML or GEXF"},
    {"<graphml", "GraphML"},
    {"<!doctype", "a web page"},
    {"<html", "a web page"},
    {"graph [", "GML"},
    {"graph\n", "GML"},
    {"graph {", "DOT"},
    {"digraph ", "DOT"},
    {"strict graph ", "DOT"},
    {"*vertices", "Pajek"},
    {"% bip ", "a bipartite KONECT graph, whose two columns number different vertices"},
    {"p sp ", "DIMACS"},
    {"p edge ", "DIMACS"},
    {"{\"", "JSON"},
    {"{\n", "JSON"},
    {"version https://git-lfs", "a Git LFS pointer, not the graph itself"},
});

std::string_view format_by_name(const std::string& path) {
  const auto* sign = std::ranges::find(extensions, extension_of(path), &Sign::text);
  return sign != extensions.end() ? sign->format : "";
}

std::string_view format_by_line(std::string_view line) {
  std::string plain;
  for (const std::string& word : detail::split(detail::lower_case(line.substr(0, 80)), " \t")) {
    plain += (plain.empty() ? "" : " ") + word;
  }
  plain += '\n';
  for (const Sign& sign : openings) {
    if (plain.starts_with(sign.text)) return sign.format;
  }
  return "";
}

// Numbers in a square, with one value on its diagonal or mirrored about it. Under four columns,
// that is as likely to be an edge list.
bool is_adjacency_matrix(std::span<const SampleRow> rows, std::size_t label_columns) {
  constexpr std::size_t wider_than_edges = 32;  // Of a wide matrix, the sample has only the top.
  const std::size_t side = rows.empty() ? 0 : rows.front().fields.size() - label_columns;
  if (side < 4 || rows.size() > side || (rows.size() < side && side < wider_than_edges))
    return false;
  const auto at = [&](std::size_t row, std::size_t column) {
    return parse_number(rows[row].fields[label_columns + column]);
  };
  bool has_even_diagonal = true;
  bool is_symmetric = true;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    has_even_diagonal &= at(row, row) == at(0, 0);
    for (std::size_t column = 0; column < side; ++column) {
      if (!at(row, column)) return false;
      is_symmetric &= column >= row || at(row, column) == at(column, row);
    }
  }
  return rows.size() > 1 && (has_even_diagonal || is_symmetric);
}

}  // namespace

void refuse_other_tables(const TextFile& file, const Sample& sample) {
  if (extension_of(file.name()) == "sif" && sample.usual_fields > 2) {
    throw file.error(1,
                     "a SIF file's second column is no vertex; with one target a line, give "
                     "--source 1 --target 3");
  }
  std::vector<SampleRow> rows = sample.rows;
  std::erase_if(rows, [&](const auto& row) { return row.fields.size() != sample.usual_fields; });
  for (std::size_t headers = 0; headers < std::min<std::size_t>(2, rows.size()); ++headers) {
    const auto below = std::span(rows).subspan(headers);
    if (!is_adjacency_matrix(below, 0) && !is_adjacency_matrix(below, 1)) continue;
    throw file.error(rows.front().line,
                     "this looks like an adjacency matrix; save it as Matrix Market, or give "
                     "--source and --target if its rows are edges");
  }
}

void refuse_other_formats(const TextFile& file) {
  constexpr std::uint64_t lines_searched = 30;
  const auto refuse = [&](std::uint64_t line, std::string_view format) {
    if (format.empty()) return;
    throw file.error(
        line, fmt::format("this looks like {}; Kernwell reads Matrix Market, METIS and edge lists",
                          format));
  };
  for (Lines lines(file.head()); !lines.done() && lines.taken() < lines_searched;) {
    const std::string_view format = format_by_line(lines.take());
    refuse(lines.taken(), format);
  }
  refuse(1, format_by_name(file.name()));
}

}  // namespace kernwell::graph
