// METIS: "vertices edges [format [constraints]]", then a line of neighbours for each vertex. An
// empty line is a vertex without any.
#include <fmt/format.h>

#include <set>

#include "base/text.hpp"
#include "graph/arc_hash.hpp"
#include "graph/io/loaded_graph.hpp"
#include "graph/io/words.hpp"

namespace kernwell::graph {
namespace {

std::uint64_t required_whole_number(std::string_view word) {
  if (const auto number = detail::parse_unsigned(word)) return *number;
  throw Error(in_quotes(word) + " is not a whole number");
}

class MetisReader {
 public:
  MetisReader(TextFile& file, const ReadOptions& options)
      : words_(file, options.monitor), ranks_(file.ranks()), keeps_weights_(!options.unweighted) {}

  void read() {
    read_header();
    std::uint32_t rows = 0;
    while (rows < vertices_ && words_.next_line()) read_row(rows++);
    // An editor may have trimmed some empty lines at the end; the count of edges will tell.
    constexpr std::uint32_t always_allowed = 1 << 16;
    if (vertices_ - rows > rows + always_allowed) {
      throw Error(fmt::format("the file ends after {} of the header's {} vertices; it is cut off",
                              rows, vertices_));
    }
    while (words_.next_line()) {
      if (!words_.next_word()) continue;
      throw Error(fmt::format(
          "there are more lines than the header's {} vertices; an empty line counts as one",
          vertices_));
    }
    // Writers disagree on whether a loop is one edge or half of one.
    if (arcs_ != 2 * promised_edges_ && arcs_ + loops_ != 2 * promised_edges_) {
      throw Error(
          fmt::format("the file ends after {} neighbours, but the header promises {} edges, each "
                      "listed twice; it is cut off, or that count is wrong",
                      arcs_, promised_edges_));
    }
    if (imbalance_ != 0) {
      throw Error(
          "some edge is not listed at both its ends with one weight; an empty line counts as a "
          "vertex");
    }
  }

  [[nodiscard]] std::uint64_t line() const { return words_.line(); }

  LoadedGraph finish(const ReadOptions& options) {
    std::vector<std::string> notes;
    if (leading_numbers_ != 0) notes.emplace_back("ignored the vertices' own sizes and weights");
    return assemble_graph(std::move(blocks_), {vertices_, {}, {}}, has_weights_ && keeps_weights_,
                          options, std::move(notes), ranks_, {Stated::symmetric});
  }

 private:
  void read_header() {
    std::vector<std::uint64_t> counts;
    while (counts.empty() && words_.next_line()) {
      for (auto word = words_.next_word(); word && counts.size() <= 4; word = words_.next_word())
        counts.push_back(required_whole_number(*word));
    }
    const std::uint64_t format = counts.size() > 2 ? counts[2] : 0;
    if (counts.size() < 2 || counts.size() > 4 || format > 111 || format % 100 > 11 ||
        format % 10 > 1) {
      throw Error("expected the numbers of vertices and edges, and perhaps a format such as 001");
    }
    vertices_ = checked_vertex_count(counts[0]);
    promised_edges_ = std::min(counts[1], UINT64_MAX / 2);
    has_weights_ = format % 10 == 1;
    const std::uint64_t vertex_weights =
        counts.size() > 3 ? std::max<std::uint64_t>(counts[3], 1) : 1;
    leading_numbers_ = format / 100 + format / 10 % 10 * vertex_weights;
  }

  void read_row(std::uint32_t vertex) {
    for (std::uint64_t i = 0; i < leading_numbers_; ++i) {
      if (!words_.next_word()) throw Error("the vertex's size or weights are missing");
    }
    while (const auto word = words_.next_word()) {
      const std::uint32_t neighbour = parse_index(*word, vertices_);
      const double weight = read_weight();
      ++arcs_;
      loops_ += neighbour == vertex ? 1 : 0;
      imbalance_ += arc_hash(vertex, neighbour, weight);
      // A line's number gives its vertex, so every rank parses all lines but keeps only some.
      if (neighbour > vertex || vertex % ranks_.size() != ranks_.rank()) continue;
      append_edge(blocks_, vertex, neighbour, has_weights_ && keeps_weights_ ? &weight : nullptr);
    }
  }

  double read_weight() {
    if (!has_weights_) return 1;
    const auto word = words_.next_word();
    if (!word) throw Error("the last neighbour has no weight");
    return keeps_weights_ ? parse_weight(*word, blanks) : 1;
  }

  Words words_;
  const mpi::Communicator& ranks_;
  bool keeps_weights_;
  bool has_weights_ = false;
  std::uint32_t vertices_ = 0;
  std::uint64_t promised_edges_ = 0;
  std::uint64_t leading_numbers_ = 0;
  std::uint64_t arcs_ = 0;
  std::uint64_t loops_ = 0;
  std::uint64_t imbalance_ = 0;
  std::vector<EdgeBlock> blocks_;
};

}  // namespace

bool is_metis(const TextFile& file) {
  if (const std::string ending = extension_of(file.name()); ending == "graph" || ending == "metis")
    return true;
  constexpr std::uint64_t lines_searched = 200;
  constexpr std::size_t min_widths = 3;  // An edge list with a bad row has two.
  std::set<std::size_t> widths;
  for (Lines lines(file.head()); !lines.done() && lines.taken() < lines_searched;) {
    const std::string_view line = detail::trimmed(lines.take());
    if (line.empty() || line.starts_with('%')) continue;
    if (line.find_first_not_of("0123456789 \t") != std::string_view::npos) return false;
    widths.insert(detail::split(line, " \t").size());
  }
  return widths.size() >= min_widths;
}

LoadedGraph read_metis(TextFile& file, const ReadOptions& options) {
  if (!options.weight_column.empty()) {
    throw file.error(1, "--weight chooses a column of an edge list; a METIS file has none");
  }
  MetisReader reader(file, options);
  try {
    reader.read();
  } catch (const Stopped&) {
    throw;
  } catch (const Error& error) {
    throw file.error(
        reader.line(),
        fmt::format("{} (read as METIS; if it is an edge list, say --format edges)", error.what()));
  }
  return reader.finish(options);
}

}  // namespace kernwell::graph
