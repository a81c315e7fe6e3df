// Clustering of a matrix that is already on a device, such as CuPy's, with labels that stay there.
#pragma once

#include <kernwell/runtime.hpp>
#include <optional>

#include "graph/community/multilevel.hpp"
#include "runtime/program/program_source.hpp"

namespace kernwell::graph {

// A square CSR matrix with at least one row and fewer than 2^31 entries. It is only read.
struct ResidentMatrix {
  Buffer<std::uint32_t> offsets;
  Buffer<std::uint32_t> targets;
  Buffer<std::uint32_t> values;  // A word for each float, two for each double; or empty, for ones.
  bool removes_self_loops = false;
};

// Gives the labels that the host's copy of the matrix would get, in `labels` and not in the result.
// Unset if the host is needed: for CPM, a hierarchy, `min_size` or `target_count`, and for a matrix
// that is faulty or needs mending, as one with unsorted rows or without symmetry does.
std::optional<Communities> cluster_resident(const Queue& queue, ResidentMatrix matrix,
                                            Method method, const ClusterOptions& options,
                                            const Buffer<std::uint32_t>& labels);

detail::ProgramSource survey_program();

}  // namespace kernwell::graph
