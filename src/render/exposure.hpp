#pragma once

#include <kernwell/render.hpp>

#include "render/tracer.hpp"

namespace kernwell::render {

struct Budget {
  uint samples = 1;
  double seconds = 0;        // 0 for no limit.
  uint skipped_samples = 0;  // Those before its own, which other ranks take.
};

// The outer loop: traces short batches until the budget is spent, or a stop is requested. Fills in
// all of a Picture that follows from the samples.
Picture expose(Tracer& tracer, const Job& job, Budget budget, const Monitor& monitor);

}  // namespace kernwell::render
