#pragma once

#include "graph/cpu/level.hpp"

namespace kernwell::graph::cpu {

// The rows, strengths, origins and parents of the next level; see LouvainSteps::contract.
template <class Weight>
Level<Weight> contract_level(const Level<Weight>& fine);

}  // namespace kernwell::graph::cpu
