#pragma once

#include <cstdint>
#include <kernwell/graph.hpp>
#include <vector>

#include "graph/edge_block.hpp"
#include "mpi/communicator.hpp"

namespace kernwell::graph {

struct BuiltCsr {
  detail::HostArray<std::uint64_t> offsets;
  detail::HostArray<std::uint32_t> targets;
  detail::HostArray<double> weights{};
  detail::HostArray<double> lengths{};  // Empty unless they were asked for, and differ.
  std::uint64_t loop_rows = 0;          // In the file.
  std::uint64_t kept_loops = 0;         // In the graph.
  bool mirrored = false;                // Every weighted arc had an equal reverse, up to rounding.

  [[nodiscard]] CsrGraph view(bool directed) const {
    return {offsets, targets, weights, directed, lengths};
  }
};

// What becomes of an edge and its reverse.
enum class Pairing {
  undirected,  // One edge. Their weights add up, but count once if every arc has an equal reverse.
  summed,      // One edge, whose weights always add up.
  directed,    // Two arcs.
};

struct CsrRules {
  bool weighted = false;
  bool keeps_loops = true;
  Pairing pairing = Pairing::undirected;
  bool keeps_lengths = false;  // The lightest of each pair's repeats.
};

// Sorts edges into rows, and merges duplicates, whose weights add up. The result does not depend on
// the edges' order. Each rank passes any edges, and gets the rows of a range of vertices, with the
// loop counts of the whole graph. Throws Error, without a file name or line.
BuiltCsr build_csr(std::vector<EdgeBlock> blocks, std::uint32_t vertices, const CsrRules& rules,
                   const mpi::Communicator& ranks);

// The same, with each arc of a graph as an edge. Absent weights count as 1.
BuiltCsr rebuild_csr(const CsrGraph& graph, const CsrRules& rules,
                     const mpi::Communicator& ranks = {});

}  // namespace kernwell::graph
