#pragma once

#include <cstddef>
#include <cstdint>

#include "graph/community/backend.hpp"

// The loops that vectorise. Each is compiled for several instruction sets, and the best
// one that the processor has is chosen at run time.
namespace kernwell::graph::cpu {

// Replaces each index by its entry in `table`.
void look_up(const std::uint32_t* table, std::uint32_t* indices, std::size_t count);

// Must give the same result as assign_sub_rounds in kernels/moves.cl.
void assign_sub_rounds(Sweep sweep, VertexRange range, std::uint8_t* active,
                       std::uint8_t* sub_rounds);

}  // namespace kernwell::graph::cpu
