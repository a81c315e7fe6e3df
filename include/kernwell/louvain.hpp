#pragma once

#include <cstdint>
#include <kernwell/device.hpp>
#include <kernwell/graph.hpp>
#include <kernwell/monitor.hpp>
#include <vector>

namespace kernwell {

struct LouvainOptions {
  /// Above 1 favours smaller communities, below 1 larger ones. From 0 to 1e12.
  double resolution = 1;
  std::uint64_t seed = 0;
  /// The most levels, and the most iterations on each visit to a level. Both at least 1.
  unsigned max_passes = 32;
  unsigned max_iterations = 32;
  Monitor monitor{};
};

struct Communities {
  /// For each vertex, 0 to count - 1: by falling size, then by first vertex.
  std::vector<std::uint32_t> labels;
  std::uint32_t count = 0;
  /// At the resolution asked for, with self-loops counted as NetworkX does; 0 without edges.
  double modularity = 0;
  unsigned levels = 0;

  DeviceInfo device;
  std::uint64_t peak_device_bytes = 0;  ///< 0 on the native CPU.
  struct Seconds {
    double prepare = 0;   ///< Checking the graph, opening the device, loading kernels.
    double transfer = 0;  ///< The graph to the device, and the labels back.
    double cluster = 0;   ///< All that lies between those two transfers.
  } seconds;
};

/// Finds communities of high modularity. The labels depend only on the graph and the options, never
/// on the device, the thread count or the order within rows.
///
/// Throws UsageError for a graph that is not as CsrGraph describes, and OutOfMemoryError if it
/// does not fit `device`.
[[nodiscard]] Communities louvain(const CsrGraph& graph, const LouvainOptions& options,
                                  const Device& device);

/// The same, on the device that `request` selects. Under "auto", a graph that is small, or too big
/// for the GPU, goes to the CPU.
[[nodiscard]] Communities louvain(const CsrGraph& graph, const LouvainOptions& options = {},
                                  DeviceRequest request = {});

}  // namespace kernwell
