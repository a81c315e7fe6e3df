#pragma once

#include "graph/community/cpu/level.hpp"
#include "graph/community/partition_backend.hpp"
#include "mpi/communicator.hpp"

namespace kernwell::graph::cpu {

// Makes a community of each group of vertices, with the same labels as join_first_members in
// kernels/grouping.cl. Groups are numbered below `group_limit`, and may be the level's own labels.
template <class Weight>
void regroup(Level<Weight>& level, const std::uint32_t* groups, std::size_t group_limit);

// Each vertex's connected component within its community, over the rows of all ranks.
template <class Weight>
HostArray<std::uint32_t> connected_components(const Level<Weight>& level,
                                              const mpi::Communicator& ranks = {});

// Communities' labels, in the order of their first vertices.
struct LabelListing {
  HostArray<std::uint32_t> listed;  // Of those in CommunityStats.
  HostArray<std::uint32_t> singles;
};

template <class Weight>
CommunityStats collect_stats(const Level<Weight>& level, LabelListing& listing);

// The rows, strengths, origins and parents of the next level; see PartitionBackend::contract_with.
// `widen` may be empty.
template <class Weight>
Level<Weight> contract_level(const Level<Weight>& fine, const ColumnEdit& widen);

}  // namespace kernwell::graph::cpu
