#pragma once

#include "base/instruction_set.hpp"
#include "blur/schedule.hpp"

namespace kernwell::blur {

using detail::InstructionSet;

// Both run on the threads of the caller's arena. Source and result must not overlap.
void filter_on_cpu(const Plan& plan, const Window& window, const void* source, void* result,
                   const Monitor& monitor, InstructionSet set = detail::best_instruction_set());
void pass_on_cpu(const Pass& pass, const TileRegion& region, const void* source,
                 const void* partial, void* result);

}  // namespace kernwell::blur
