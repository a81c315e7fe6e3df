// Directed modularity (Leicht and Newman, "Community structure in directed networks", 2008). Only
// its null model has a direction: a pair of vertices costs the product of what leaves the one and
// what enters the other. So the graph is clustered with both directions added up, and with these
// two sums packed into each vertex's strength, where they add up as one number does.
#pragma once

#include <kernwell/communities.hpp>

#include "graph/csr_builder.hpp"
#include "graph/fixed_point.hpp"

namespace kernwell::graph {

struct DirectedModularity {
  // Each rank has some rows. Throws UsageError.
  DirectedModularity(const CsrGraph& directed, const mpi::Communicator& ranks);

  CsrGraph arcs;
  BuiltCsr both_ways;
  // See directed_score_of(). They are scaled to about 2^31 in all, and only 0 rounds to 0.
  detail::HostArray<std::uint64_t> strengths;
  std::uint64_t total = 0;
};

void refuse_directed_cpm(Objective objective);

double directed_modularity(const CsrGraph& arcs, const WeightScale& scale,
                           std::span<const std::uint32_t> labels, const ScoreOptions& options,
                           const mpi::Communicator& ranks);

}  // namespace kernwell::graph
