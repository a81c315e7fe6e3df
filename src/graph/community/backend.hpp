#pragma once

#include <cstdint>
#include <kernwell/communities.hpp>
#include <span>
#include <vector>

#include "base/kernel_language.hpp"

namespace kernwell::graph {

#include "graph/community/kernels/louvain_rules.h"

struct VertexRange {
  std::uint32_t first = 0;
  std::uint32_t end = 0;
};

// A level's communities in the order of their first vertices. Single vertices without strength add
// nothing to the quality, and can be most of the communities, so they are only counted.
struct CommunityStats {
  std::vector<std::uint32_t> sizes;
  std::vector<std::uint64_t> totals;
  std::uint64_t cut = 0;  // The weight of the arcs between communities.
  std::uint32_t unlisted = 0;
};

// The operations that a device supplies to Louvain and Leiden in multilevel.cpp. A back end keeps a
// stack of levels, with the input graph first, and works on the top (coarsest) one.
class CommunityBackend {
 public:
  CommunityBackend() = default;
  CommunityBackend(const CommunityBackend&) = delete;
  CommunityBackend& operator=(const CommunityBackend&) = delete;
  virtual ~CommunityBackend() = default;

  // Brings the graph to the device.
  virtual void load() = 0;
  // Leaves only the first level, with each vertex in a community of its own. Under CPM a vertex's
  // strength is the number of the graph's vertices that it stands for.
  virtual void start(Objective objective) = 0;
  // Sets the first level's communities, or keeps them if `labels` is empty. Like every call that
  // regroups vertices, it labels each community by its first vertex, and activates all vertices.
  virtual void resume(std::span<const std::uint32_t> labels) = 0;

  // Assigns the frontier's vertices within `owned` to the sweep's rounds.
  virtual void plan(const Sweep& sweep, VertexRange owned) = 0;
  // The round's vertices each pick a move. No label changes yet.
  virtual void choose(const Sweep& sweep, std::uint32_t round) = 0;
  // Applies the round's moves. This is the only call that makes them visible to other vertices.
  virtual void exchange_moves(const Sweep& sweep, std::uint32_t round) = 0;
  // The sum of units_of() over the moves since the last call.
  virtual std::uint64_t take_gain() = 0;

  // Saves the communities as the refinement's bounds, and restarts from singletons. Moves then
  // ignore the arcs between different saved communities.
  virtual void begin_refinement() = 0;
  // Pushes a level with a vertex for each community that has a neighbour, in the order of their
  // labels, and returns its size. If that is 0, nothing is pushed.
  virtual std::uint32_t contract() = 0;
  // After contract(), groups the new level's vertices by the communities that were saved below.
  virtual void end_refinement() = 0;
  // Pops a level and projects its communities onto the one below. Their borders are the frontier.
  virtual void expand() = 0;
  // Splits each community into its connected components. Only on the first level.
  virtual void split_components() = 0;
  // For each vertex of the level below, its vertex in this one, or NO_PARENT.
  virtual std::vector<std::uint32_t> parents() = 0;

  virtual CommunityStats stats() = 0;
  // Makes labels() give numbers[i] to the i-th community of the last stats(), and to single
  // vertices the numbers from `first_single` on, in their order. First level only.
  virtual void renumber(std::span<const std::uint32_t> numbers, std::uint32_t first_single) = 0;
  virtual std::vector<std::uint32_t> labels() = 0;

  // Waits for all earlier calls to finish on the device.
  virtual void finish() = 0;
  [[nodiscard]] virtual std::uint64_t peak_device_bytes() const = 0;
};

}  // namespace kernwell::graph
