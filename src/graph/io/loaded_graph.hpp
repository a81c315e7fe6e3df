#pragma once

#include <functional>
#include <kernwell/graph_file.hpp>
#include <memory>
#include <string>
#include <vector>

#include "graph/edge_block.hpp"
#include "graph/io/directions.hpp"
#include "graph/io/vertex_ids.hpp"

namespace kernwell::graph {

// Under MPI, each rank has the rows of a range of vertices, with the other rows empty. All other
// fields describe the whole graph.
struct LoadedGraph {
  VertexIds ids;
  CsrGraph csr;
  std::vector<std::shared_ptr<const void>> storage;  // What `csr` points into.
  ReadSummary summary;
  std::string origin;  // Only for a binary graph: its writer's description of the source file.
  Stated stated = Stated::nothing;
  CsrGraph arcs{};  // Only from Direction::both, and where `csr` does not tell them.
};

// Merges edges between vertex indices into a graph, and adds what that changed to the notes.
// Throws Error, without a file name or line.
LoadedGraph assemble_graph(std::vector<EdgeBlock> blocks, VertexIds ids, bool weighted,
                           const ReadOptions& options, std::vector<std::string> notes,
                           const mpi::Communicator& ranks = {}, Directions directions = {});

// Called before the rows of a table are read, if it has no weights, so that other work can start.
using Foresight = std::function<void()>;

// Reads a file in any format. Throws FileError, naming the file and line.
LoadedGraph load_graph(const std::string& path, const ReadOptions& options,
                       const mpi::Communicator& ranks = {}, const Foresight& on_unweighted = {});

// Guesses from the file's extension, or from rows of integers too ragged for an edge list.
bool is_metis(const TextFile& file);

LoadedGraph read_metis(TextFile& file, const ReadOptions& options);

// Throws Error for a count that is over the limit, or that memory cannot hold.
std::uint32_t checked_vertex_count(std::uint64_t promised);

}  // namespace kernwell::graph
