#pragma once

#include <cstdint>
#include <iosfwd>
#include <kernwell/graph.hpp>
#include <kernwell/monitor.hpp>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace kernwell {

/// How to read a graph file. The defaults infer as much as possible from the file.
struct ReadOptions {
  enum class Format { automatic, matrix_market, metis, edge_list };
  bool unweighted = false;  ///< Ignore any weights.
  bool remove_self_loops = false;
  /// An edge list's column of weights, by its name or its number from 1. By default that is the
  /// column named "weight", or the third one of a file with no header.
  std::string weight_column{};
  /// Whether an edge list has a header row; if unset, this is inferred from its first rows.
  std::optional<bool> header{};
  unsigned threads = 0;  ///< 0 means the cores that affinity and the cgroup allow.
  /// An edge list's columns for the two ends, chosen like `weight_column`.
  std::string source_column{};
  std::string target_column{};
  Format format = Format::automatic;
  /// In an unweighted file, use the number of rows that list an edge as its weight.
  bool count_repeats = false;
  Monitor monitor{};

  enum class Direction {
    undirected,  ///< Whatever the file says.
    directed,    ///< Each row is an arc, unless the format itself is symmetric.
    /// As the file says, or as is plain because every arc has its reverse. Otherwise reading
    /// throws.
    from_file,
    both,  ///< As `undirected`, but write_binary() keeps the arcs, and what the file said, too.
  };
  Direction direction = Direction::undirected;
  /// Fill CsrGraph::lengths. Without shortest paths to find, false saves some memory.
  bool keep_lengths = true;
};

/// What reading a graph file found, and what it changed.
struct ReadSummary {
  std::uint64_t edges = 0;  ///< In the graph: each pair once, with any self-loops that were kept.
  std::uint64_t merged_rows = 0;         ///< Rows that repeated an edge, in either direction.
  std::uint64_t dropped_self_loops = 0;  ///< Counted in rows of the file.
  bool weighted = false;
  /// All that was merged, dropped, skipped or assumed, in words for the user.
  std::vector<std::string> notes;
  bool directed = false;  ///< The edges are then arcs, and a row repeats only its own direction.
};

/// A graph from a Matrix Market, METIS, GraphML or GEXF file, an edge list or a binary graph, with
/// the file's own vertex ids. docs/graph-files.md has the rules. Copies share the data.
class GraphFile {
 public:
  /// "-" reads standard input. Throws FileError, naming the file and line.
  explicit GraphFile(const std::string& path, const ReadOptions& options = {});

  /// The graph, with sorted rows. The view is valid as long as this object is.
  [[nodiscard]] CsrGraph csr() const&;
  [[nodiscard]] CsrGraph csr() const&& = delete;
  [[nodiscard]] std::string vertex_id(std::uint32_t vertex) const;
  /// The vertex that has this id in the file. Throws UsageError if there is none.
  [[nodiscard]] std::uint32_t vertex_of(const std::string& id) const;
  [[nodiscard]] const ReadSummary& summary() const;

  /// Writes "vertex<TAB>community", then a row for each vertex. The caller checks the stream.
  void write_labels(std::ostream& out, std::span<const std::uint32_t> labels) const;
  /// Reads a table of vertices and communities, which may have any names, as labels below the
  /// vertex count. `column` chooses among several, by name or number from 1. Throws FileError.
  [[nodiscard]] std::vector<std::uint32_t> read_labels(const std::string& path,
                                                       const std::string& column = "") const;
  /// Writes a binary graph, which loads without parsing. The caller checks the stream.
  void write_binary(std::ostream& out) const;

 private:
  struct State;
  unsigned threads_;
  std::shared_ptr<const State> loaded_;
};

}  // namespace kernwell
