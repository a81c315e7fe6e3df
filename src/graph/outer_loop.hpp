#pragma once

#include <cstdint>
#include <kernwell/louvain.hpp>

#include "graph/louvain_steps.hpp"

namespace kernwell::graph {

struct GraphSize {
  std::uint32_t vertices = 0;
  std::uint64_t arcs = 0;
  std::uint64_t total_strength = 0;
};

// On a small graph the result varies much with the order of moves, and another try costs little.
unsigned starts_for(const GraphSize& size);

// Louvain's outer loop, the same for every back end: the best of `starts` runs. Fills all of the
// result but the device and the time to prepare.
Communities run_louvain(LouvainSteps& steps, const GraphSize& size, const LouvainOptions& options,
                        unsigned starts);

}  // namespace kernwell::graph
