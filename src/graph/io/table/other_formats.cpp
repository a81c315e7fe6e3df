#include <fmt/ranges.h>

#include <array>

#include "base/text.hpp"
#include "graph/io/table/layout.hpp"

namespace kernwell::graph {
namespace {

struct Sign {
  std::string_view text;
  std::string_view format;
};

// Matched against the start of a line in lower case, with single spaces and a final line break.
constexpr auto openings = std::to_array<Sign>({
    {"<?xml", "XML after other text, or under --format"},
    {"<graphml", "GraphML after other text, or under --format"},
    {"<gexf", "GEXF after other text, or under --format"},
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

std::string_view format_by_line(std::string_view line) {
  const auto words = detail::split(detail::lower_case(line.substr(0, 80)), " \t");
  const std::string plain = fmt::format("{}\n", fmt::join(words, " "));
  for (const Sign& sign : openings) {
    if (plain.starts_with(sign.text)) return sign.format;
  }
  return "";
}

}  // namespace

void refuse_other_formats(const TextFile& file) {
  constexpr std::uint64_t lines_searched = 30;
  const auto refuse = [&](std::uint64_t line, std::string_view format) {
    if (format.empty()) return;
    throw file.error(
        line,
        fmt::format(
            "this looks like {}; Kernwell reads Matrix Market, METIS, GraphML, GEXF and edge lists",
            format));
  };
  for (Lines lines(file.head()); !lines.done() && lines.taken() < lines_searched;) {
    const std::string_view format = format_by_line(lines.take());
    refuse(lines.taken(), format);
  }
  // These are rows of bare numbers, so only the name gives them away.
  if (extension_of(file.name()) == "adjlist") refuse(1, "an adjacency list");
  if (extension_of(file.name()) == "mtx")
    refuse(1, "Matrix Market without its %%MatrixMarket line (--format market takes that)");
}

}  // namespace kernwell::graph
