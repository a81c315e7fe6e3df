#pragma once

#include <cstdint>
#include <span>

namespace kernwell {

inline constexpr std::uint32_t max_vertices = 0x7FFFFFFF;

/// A view of a graph in compressed sparse rows. An undirected edge appears in both ends' rows with
/// equal weight, and a self-loop once. Rows need not be sorted. Repeated edges add up, except that
/// a shortest path takes the lightest.
struct CsrGraph {
  /// Row v is [offsets[v], offsets[v + 1]). There are vertex_count() + 1 offsets, starting at 0.
  std::span<const std::uint64_t> offsets;
  std::span<const std::uint32_t> targets;
  /// Finite and not negative, one for each target; or empty, for weights of 1.
  std::span<const double> weights{};
  /// If set, row v lists the arcs that leave v, and they need no reverses.
  bool directed = false;
  /// What shortest paths take in place of `weights`, if not empty. GraphFile fills it where it has
  /// added up the weights of repeated edges.
  std::span<const double> lengths{};

  [[nodiscard]] std::size_t vertex_count() const {
    return offsets.empty() ? 0 : offsets.size() - 1;
  }
};

/// How a CUDA or OpenCL device load-balances a graph's edges. It never changes a result.
enum class AdvanceMode {
  lb,         ///< A team sized to each vertex's degree, so that every worker has a few edges.
  twc,        ///< A thread, a warp or a block for each vertex.
  all_edges,  ///< A worker for each edge.
};

}  // namespace kernwell
