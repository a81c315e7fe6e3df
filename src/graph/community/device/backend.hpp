#pragma once

#include <kernwell/runtime.hpp>
#include <memory>

#include "graph/community/partition_backend.hpp"
#include "graph/fixed_point.hpp"
#include "primitives/rows.hpp"
#include "runtime/program/program_source.hpp"

namespace kernwell::graph {

// The kernels are in several programs, since those compile at the same time.
struct LouvainPrograms {
  detail::ProgramSource moving;
  detail::ProgramSource levels;
  detail::ProgramSource advance;
  detail::ProgramSource scan;

  [[nodiscard]] std::vector<detail::ProgramSource> all() const {
    return {moving, levels, advance, scan};
  }
};

// Offset and Weight are std::uint32_t or std::uint64_t.
template <class Offset, class Weight>
LouvainPrograms louvain_programs(AdvanceMode mode, const ProgramOptions& options);

// The back end for CUDA and OpenCL. `graph` must outlive it, and have a vertex.
template <class Offset, class Weight>
std::unique_ptr<PartitionBackend<Weight>> make_device_backend(const FixedGraph<Weight>& graph,
                                                              const Device& device,
                                                              AdvanceMode mode,
                                                              ProgramOptions options);

template <class Weight>
struct ResidentGraph {
  primitives::Rows<std::uint32_t, Weight> rows;
  bool strengths_are_degrees = false;
  const Buffer<std::uint32_t>* labels =
      nullptr;  // Receives the labels, and labels() then returns none.
};

// The same for a graph that is on the device already, and so needs no load().
template <class Weight>
std::unique_ptr<CommunityBackend> make_resident_backend(const Queue& queue,
                                                        ResidentGraph<Weight> graph,
                                                        AdvanceMode mode);

}  // namespace kernwell::graph
