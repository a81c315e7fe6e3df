#pragma once

#include <array>
#include <cstdint>
#include <kernwell/device.hpp>
#include <kernwell/graph.hpp>
#include <kernwell/monitor.hpp>
#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace kernwell {

/// What a partition is to maximise.
enum class Objective {
  modularity,
  cpm,  ///< The constant Potts model: each pair of vertices in a community costs `resolution`.
};

/// For Louvain and Leiden alike. docs/communities.md describes the method that these steer.
struct ClusterOptions {
  /// Higher favours smaller communities. From 0 to 1e12.
  double resolution = 1;
  std::uint64_t seed = 0;
  /// Limits on the levels, and on the iterations of each visit to a level. Both are at least 1.
  unsigned max_passes = 32;
  unsigned max_iterations = 32;
  Objective objective = Objective::modularity;
  /// How often Leiden runs, each time from its last result; 0 means until the quality settles.
  unsigned leiden_iterations = 0;
  /// The partition to start from, with a label below the vertex count for each vertex; or empty.
  std::span<const std::uint32_t> initial{};
  /// Convergence thresholds: the gain in quality that a level, an iteration, and an iteration of
  /// the first level must exceed for another to follow. If unset, Kernwell's own rules apply.
  std::optional<double> least_pass_gain{};
  std::optional<double> least_iteration_gain{};
  std::optional<double> least_first_pass_gain{};
  AdvanceMode advance_mode = AdvanceMode::lb;
  bool hierarchy = false;   ///< Fill Communities::finer_levels.
  bool statistics = false;  ///< Fill Communities::steps, which takes a little longer.
  Monitor monitor{};
  /// Afterwards, each community with fewer vertices joins the neighbour that suits the objective
  /// best. One that has no neighbour stays as it is.
  std::uint32_t min_size = 0;
  /// If not 0, `resolution` is ignored, and one is searched for that gives about this many
  /// communities. Small connected components are not counted.
  std::uint32_t target_count = 0;
};

/// A partition, with how good it is and how it was found.
struct Communities {
  /// Each vertex's community, from 0 to count - 1: largest first, with ties by first vertex.
  std::vector<std::uint32_t> labels;
  std::uint32_t count = 0;
  /// Modularity at the requested resolution, or at 1 if the objective is CPM. Self-loops count as
  /// in NetworkX. It is 0 for a graph without edges.
  double modularity = 0;
  /// The objective's value. CPM's is divided by the weight of all edges, as in igraph.
  double quality = 0;
  unsigned levels = 0;
  /// The levels below `labels`, finest first and numbered likewise. Each is nested in the next.
  std::vector<std::vector<std::uint32_t>> finer_levels;
  /// Edges so light, relative to the heaviest, that their fixed-point weight rounded to 0.
  std::uint64_t lost_edges = 0;

  struct Step {
    enum class Kind { move, refine, contract, descend, split };
    Kind kind = Kind::move;
    unsigned climb = 0;  ///< Which V-cycle through the levels. This and the next two count from 1.
    unsigned level = 0;
    unsigned iteration = 0;
    std::uint32_t vertices = 0;
    double quality = 0;  ///< After the step.
    double seconds = 0;
  };
  std::vector<Step> steps;

  DeviceInfo device;
  std::uint64_t peak_device_bytes = 0;  ///< 0 on the native CPU.
  struct Seconds {
    double prepare = 0;   ///< Checking the graph, opening the device, loading kernels.
    double transfer = 0;  ///< The graph to the device, and the labels back.
    double cluster = 0;   ///< The time between those two transfers.

    Seconds& operator+=(const Seconds& other) {
      prepare += other.prepare;
      transfer += other.transfer;
      cluster += other.cluster;
      return *this;
    }
  } seconds;

  double resolution = 1;  ///< The one that was given, or that the search found.
};

/// Keeps a graph on a device for any number of runs, by one thread at a time. The labels depend
/// only on the graph and the options, never on the device, the threads or the order within rows.
///
/// A directed graph gets Leicht and Newman's directed modularity, as in NetworkX, and takes no CPM.
///
/// Calls throw UsageError for a graph that is not as CsrGraph describes, and OutOfMemoryError if it
/// does not fit the device.
class Clusterer {
 public:
  /// The graph's arrays must outlive this object. Under "auto", a graph that is small, or too big
  /// for the GPU, goes to the CPU.
  explicit Clusterer(const CsrGraph& graph, DeviceRequest request = {});
  Clusterer(const CsrGraph& graph, const Device& device);

  [[nodiscard]] Communities louvain(const ClusterOptions& options = {});
  /// Guarantees that every community is connected.
  [[nodiscard]] Communities leiden(const ClusterOptions& options = {});

 private:
  class State;
  std::shared_ptr<State> state_;
};

/// Shorthands for a single run of a Clusterer.
[[nodiscard]] Communities louvain(const CsrGraph& graph, const ClusterOptions& options = {},
                                  DeviceRequest request = {});
[[nodiscard]] Communities leiden(const CsrGraph& graph, const ClusterOptions& options = {},
                                 DeviceRequest request = {});

/// Options of quality(), with the same meanings as in ClusterOptions.
struct ScoreOptions {
  double resolution = 1;
  Objective objective = Objective::modularity;
  unsigned threads = 0;  ///< 0 means the cores that affinity and the cgroup allow.
};

/// Scores any partition on the host, as Communities::quality. Labels are below the vertex count.
[[nodiscard]] double quality(const CsrGraph& graph, std::span<const std::uint32_t> labels,
                             const ScoreOptions& options = {});

/// What one community is like. A self-loop counts once towards the inner weight.
struct CommunitySummary {
  std::uint32_t size = 0;
  double inner_weight = 0;  ///< Of the edges within it.
  double cut_weight = 0;    ///< Of the edges that leave it.
  /// The cut weight over its weighted degrees, or over the rest of the graph's if that is less.
  double conductance = 0;
  /// The members with the most weight to other members, heaviest first. If there are fewer than
  /// three, only the first `size` entries count.
  std::array<std::uint32_t, 3> strongest{};
};

/// Describes any partition on the host, with an entry for each label up to the largest.
[[nodiscard]] std::vector<CommunitySummary> summarise(const CsrGraph& graph,
                                                      std::span<const std::uint32_t> labels,
                                                      unsigned threads = 0);

}  // namespace kernwell
