#pragma once

#include "mapper/index/index.hpp"
#include "mapper/steps.hpp"
#include "primitives/instruction_set.hpp"

namespace kernwell::mapper {

using primitives::InstructionSet;

// They work on the calling thread.
std::unique_ptr<Steps> make_cpu_steps(const Index& index, const Scoring& scoring,
                                      InstructionSet set = primitives::best_instruction_set());

}  // namespace kernwell::mapper
