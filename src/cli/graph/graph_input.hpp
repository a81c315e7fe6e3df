#pragma once

#include <CLI/App.hpp>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "graph/io/loaded_graph.hpp"

namespace kernwell::cli {

// Where a subcommand's graph comes from: a file, or Gunrock's "market FILE", "rmat" and the like.
struct GraphInput {
  std::vector<std::string> words;
  ReadOptions read;
  std::string type;
  std::string file;
  bool denies_undirected = false;  // Gunrock's --undirected=false.

  unsigned scale = 10;
  double edge_factor = 16;
  std::uint64_t nodes = 0;
  std::optional<std::uint64_t> edges;
  std::uint64_t seed = 0;

  bool reads_binary_copy = false;
  bool stores_binary_copy = false;
  std::string binary_prefix;

  // After parsing, moves the positional `words` into `type` and `file`. Throws UsageError.
  void resolve(const CLI::App& command);
  // Sets the direction to read in, unless a flag has.
  void default_direction(const CLI::App& command, ReadOptions::Direction direction);
  [[nodiscard]] bool is_generated() const;
  [[nodiscard]] std::uint64_t estimated_arcs() const;

  [[nodiscard]] graph::LoadedGraph load(const mpi::Communicator& ranks = {},
                                        const graph::Foresight& on_unweighted = {}) const;
};

// The flags that say how a file is read, and --threads.
void add_reading_flags(CLI::App& command, ReadOptions& read);
// The reading flags, the positional arguments, and Gunrock's input flags.
void add_graph_input(CLI::App& command, GraphInput& input);

constexpr const char* gunrock_group = "Gunrock's options";

}  // namespace kernwell::cli
