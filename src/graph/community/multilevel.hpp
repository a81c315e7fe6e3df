#pragma once

#include <cstdint>
#include <kernwell/communities.hpp>

#include "base/reporting.hpp"
#include "graph/community/quality_function.hpp"
#include "mpi/communicator.hpp"

namespace kernwell::graph {

enum class Method { louvain, leiden };

std::string_view to_string(Communities::Step::Kind kind);

// Roughly how many times as long as Louvain a run takes.
inline double relative_cost(Method method, const ClusterOptions& options) {
  constexpr unsigned usual_iterations = 2;
  constexpr double usual_runs_of_search = 6;
  const unsigned iterations =
      options.leiden_iterations != 0 ? options.leiden_iterations : usual_iterations;
  return (method == Method::louvain ? 1 : 2.0 * iterations) *
         (options.target_count != 0 ? usual_runs_of_search : 1);
}

struct GraphSize {
  std::uint32_t vertices = 0;
  std::uint64_t arcs = 0;
  WeightScale scale;
};

// Throws UsageError.
void check_options(const ClusterOptions& options, std::size_t vertices);

// How many independent runs to make. Small graphs are cheap, and sensitive to the order of moves.
unsigned starts_for(const GraphSize& size, Method method);

// Returns the best of `starts` runs on a back end whose graph is loaded. Fills the labels, count,
// quality, levels, steps, and the seconds after loading. The finer levels are left as
// CommunityBackend::parents() gave them; see nest_levels().
Communities optimise(CommunityBackend& backend, const GraphSize& size, Method method,
                     const ClusterOptions& options, unsigned starts);

// Turns found.finer_levels from parent arrays into nested labels. A vertex that changed community
// during uncoarsening would break the nesting, so it joins a neighbour's group in the new one.
void nest_levels(const CsrGraph& graph, Communities& found, const mpi::Communicator& ranks);

}  // namespace kernwell::graph
