// Traversal, ranking and structure. docs/graph-algorithms.md has the definitions.
#pragma once

#include <cstdint>
#include <kernwell/device.hpp>
#include <kernwell/error.hpp>
#include <kernwell/graph.hpp>
#include <kernwell/monitor.hpp>
#include <memory>
#include <span>
#include <vector>

namespace kernwell {

/// As hops or as a parent, for a vertex that no path reaches.
inline constexpr std::uint32_t unreached = 0xFFFFFFFF;

/// Where an algorithm ran, and for how long.
struct RunReport {
  DeviceInfo device;
  std::uint64_t peak_device_bytes = 0;  ///< 0 on the native CPU.
  struct Seconds {
    double prepare =
        0;  ///< Checking and transposing the graph, opening the device, loading kernels.
    double transfer = 0;  ///< The graph to the device.
    double compute = 0;   ///< The algorithm, until its result is on the device.
    double collect = 0;   ///< Fetching the result, and numbering or scaling it.
  } seconds;
};

/// Options of bfs() and sssp().
struct PathOptions {
  bool parents = false;  ///< Fill the result's `parents`.
  Monitor monitor{};
};

/// The shortest paths from one source, with an entry for each vertex.
template <class Distance>
struct Paths {
  /// `unreached` hops, or an infinite distance, where there is no path.
  std::vector<Distance> distances{};
  /// The vertex before each on a shortest path: of the paths with the fewest hops, the lowest such
  /// vertex. The source is its own parent.
  std::vector<std::uint32_t> parents{};
  RunReport run{};
};

/// When PageRank and HITS stop.
struct Convergence {
  /// The most that a score may be off, relative to the largest. From 1e-10 to 1.
  double tolerance = 1e-6;
  /// If not 0, the scores after so many iterations are returned even if they have not converged.
  /// With 0, scores that do not converge within a generous limit throw NotConverged.
  unsigned max_iterations = 0;
};

/// PageRank or HITS reached its own limit on the iterations.
class NotConverged : public Error {
 public:
  using Error::Error;
};

/// Options of pagerank(), with the meanings that they have in NetworkX.
struct PageRankOptions {
  double damping = 0.85;  ///< From 0 to 1.
  /// Where a walk restarts: a weight for each vertex, not all 0. Empty means anywhere alike.
  std::span<const double> personalization{};
  /// Where a walk goes on from a vertex that no arc leaves. Empty means as `personalization`.
  std::span<const double> dangling{};
  Convergence convergence{};
  Monitor monitor{};
};

/// Each vertex's PageRank.
struct PageRank {
  std::vector<double> scores{};  ///< They add up to 1.
  unsigned iterations = 0;
  bool converged = true;
  RunReport run{};
};

/// Options of hits().
struct HitsOptions {
  Convergence convergence{};
  Monitor monitor{};
};

/// Each vertex's hub and authority score.
struct Hits {
  std::vector<double> hubs{};  ///< These, like the authorities, add up to 1.
  std::vector<double> authorities{};
  unsigned iterations = 0;
  bool converged = true;
  RunReport run{};
};

/// Options of components().
struct ComponentOptions {
  bool strong = false;  ///< Follow arcs only in their direction.
  Monitor monitor{};
};

/// A graph's connected components, with the size of each.
struct Components {
  /// Each vertex's component, from 0: largest first, with ties by first vertex.
  std::vector<std::uint32_t> labels{};
  std::vector<std::uint32_t> sizes{};
  RunReport run{};
};

/// For each vertex, the largest k for which it lies in a subgraph with no degree below k.
struct Cores {
  std::vector<std::uint32_t> numbers{};
  RunReport run{};
};

/// The triangles that each vertex is part of, and those of the whole graph.
struct Triangles {
  std::vector<std::uint64_t> counts{};
  std::vector<double>
      clustering{};  ///< The share of a vertex's pairs of neighbours that are linked.
  std::uint64_t total = 0;
  RunReport run{};
};

/// Options of betweenness(). By default the scores are exact.
struct BetweennessOptions {
  /// If not 0, the scores are estimated from so many sources, which `seed` picks.
  std::uint32_t samples = 0;
  std::uint64_t seed = 0;
  /// If not empty, only the paths from these vertices count. Excludes `samples`.
  std::span<const std::uint32_t> sources{};
  /// Divide by the number of pairs of other vertices, as NetworkX does. Otherwise a score is a
  /// count of pairs, in which an undirected pair counts once.
  bool normalized = true;
  Monitor monitor{};
};

/// Each vertex's betweenness, and how many sources it was summed over.
struct Betweenness {
  std::vector<double> scores{};
  std::uint32_t sources = 0;
  RunReport run{};
};

/// Keeps a graph on a device for any number of calls, by one thread at a time. Every result depends
/// only on the graph and the options, never on the device, the threads or the order within rows.
///
/// Calls throw UsageError for a graph that is not as CsrGraph describes, or a vertex that it lacks;
/// and OutOfMemoryError if it does not fit the device.
class Analyzer {
 public:
  /// The graph's arrays must outlive this object. Under "auto", small jobs go to the CPU.
  explicit Analyzer(const CsrGraph& graph, DeviceRequest request = {},
                    AdvanceMode mode = AdvanceMode::lb);
  Analyzer(const CsrGraph& graph, const Device& device, AdvanceMode mode = AdvanceMode::lb);

  [[nodiscard]] Paths<std::uint32_t> bfs(std::uint32_t source, const PathOptions& options = {});
  /// On a weighted graph, this needs a device with 64-bit atomics.
  [[nodiscard]] Paths<double> sssp(std::uint32_t source, const PathOptions& options = {});
  [[nodiscard]] PageRank pagerank(const PageRankOptions& options = {});
  [[nodiscard]] Hits hits(const HitsOptions& options = {});
  [[nodiscard]] Components components(const ComponentOptions& options = {});
  /// These two ignore direction, weights and self-loops.
  [[nodiscard]] Cores kcore(const Monitor& monitor = {});
  [[nodiscard]] Triangles triangles(const Monitor& monitor = {});
  /// By hops, so weights are ignored.
  [[nodiscard]] Betweenness betweenness(const BetweennessOptions& options = {});

 private:
  class State;
  std::shared_ptr<State> state_;
};

}  // namespace kernwell
