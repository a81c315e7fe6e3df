#pragma once

#include <kernwell/graph.hpp>

#include "primitives/row_schedule.hpp"

namespace kernwell::graph {

inline primitives::Schedule schedule_for(AdvanceMode mode) {
  if (mode == AdvanceMode::lb) return primitives::Schedule::balanced;
  return mode == AdvanceMode::twc ? primitives::Schedule::thread_warp_block
                                  : primitives::Schedule::arc_per_item;
}

}  // namespace kernwell::graph
