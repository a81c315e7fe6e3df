#pragma once

#include <kernwell/communities.hpp>
#include <variant>

#include "graph/community/directed.hpp"
#include "graph/community/multilevel.hpp"
#include "graph/community/summary.hpp"
#include "runtime/fallback.hpp"

namespace kernwell::graph {

// Implements Clusterer, optionally over MPI ranks. Each rank then has the rows of a range of
// vertices, as load_graph() leaves them, and all get the whole result.
class Clustering {
 public:
  Clustering(const CsrGraph& graph, DeviceRequest request, mpi::Communicator ranks = {});
  Clustering(const CsrGraph& graph, const Device& device) : graph_(graph), device_(device) {}
  Clustering(const Clustering&) = delete;
  Clustering& operator=(const Clustering&) = delete;
  ~Clustering() = default;

  Communities run(Method method, const ClusterOptions& options);
  // The bytes that all ranks have sent each other for each level, over all runs.
  [[nodiscard]] std::vector<std::uint64_t> exchanged_bytes() const;
  // Only after a run, which checks the graph.
  [[nodiscard]] ScaledGraph graph() const;

 private:
  Communities run_on(const Device& device, Method method, const ClusterOptions& options,
                     detail::Stopwatch clock);
  // Checks the graph and brings it to the device, unless that was done.
  Communities::Seconds load(const Device& device, Method method, const ClusterOptions& options,
                            detail::Stopwatch clock);
  Communities run_loaded(const GraphSize& size, Method method, const ClusterOptions& options,
                         unsigned threads);
  // Throws unless the device has room for the graph and passes the tool's check.
  void require_fit(const Device& device, const GraphSize& size, Method method,
                   const ClusterOptions& options);
  void prepare(const Device& device, const GraphSize& size, const ClusterOptions& options);
  template <class Weight>
  void prepare_as(const Device& device, const GraphSize& size);

  CsrGraph graph_;  // For a directed graph, that of `directed_` from the first run on.
  std::shared_ptr<const DirectedModularity> directed_;
  mpi::Communicator ranks_;
  detail::DeviceWithFallback device_;
  std::optional<GraphSize> size_;
  std::variant<FixedGraph<std::uint32_t>, FixedGraph<std::uint64_t>> fixed_;
  AdvanceMode mode_ = AdvanceMode::lb;
  std::pair<Method, Objective> checked_;  // What the device last passed its check for.
  std::vector<std::uint64_t> sent_bytes_;
  std::unique_ptr<CommunityBackend> backend_;
};

// Compiles and checks the kernels that an unweighted graph will most likely need on this device, so
// that a first run can do so while it reads the graph. Any failure is left for Clustering to
// report.
void prepare_kernels(const Device& device, Method method, const ClusterOptions& options);

// Checks a result against the serial reference, which is the same method on one thread of the host,
// and against a fresh count of its quality and connected parts. Returns what is wrong, or nothing.
std::string find_fault(const CsrGraph& graph, Method method, const ClusterOptions& options,
                       const Communities& found);

}  // namespace kernwell::graph
