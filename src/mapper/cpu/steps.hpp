#pragma once

#include "mapper/cpu/dispatch.hpp"
#include "mapper/index/index.hpp"
#include "mapper/steps.hpp"

namespace kernwell::mapper {

// They work on the calling thread.
std::unique_ptr<Steps> make_cpu_steps(const Index& index, const Scoring& scoring,
                                      InstructionSet set = best_instruction_set());

}  // namespace kernwell::mapper
