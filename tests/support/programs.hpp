#pragma once

#include "blur/device/doubles.hpp"
#include "blur/device/fused_separable.hpp"
#include "blur/device/two_pass_separable.hpp"
#include "graph/algorithms/check.hpp"
#include "graph/community/device/backend.hpp"
#include "graph/community/device/resident.hpp"
#include "mapper/device/backend.hpp"
#include "primitives/scan.hpp"
#include "render/backend.hpp"

namespace kernwell::test {

// Every kernel of every tool, for groups of 128.
inline std::vector<detail::ProgramSource> all_programs() {
  using std::uint32_t;
  using std::uint64_t;
  const auto plan = [](unsigned channels, unsigned top, bool linear) {
    return blur::Plan({.sigma_x = 1, .sigma_y = 1, .linear = linear}, {99, 99, channels}, top);
  };
  std::vector<detail::ProgramSource> programs{
      primitives::Scan::program_source({}),
      mapper::search_program(128),
      render::render_program(RenderKernel::mega, render::ALL_FEATURES, 9, 128),
      render::render_program(RenderKernel::split, render::EMITTERS, 9, 128),
      mapper::align_program(mapper::narrow_band, 128),
      mapper::align_program(mapper::wide_band, 128),
      blur::fused_program(plan(3, 255, false), 128),
      blur::fused_program(plan(2, 0, false), 128),
      blur::rows_program(plan(4, 65535, true), 128),
      blur::columns_program(plan(4, 65535, true), 128),
      blur::doubles_program(plan(4, 0, false)),
      graph::survey_program()};
  for (const graph::LouvainPrograms& variant :
       {graph::louvain_programs<uint32_t, uint32_t>(AdvanceMode::lb, {}),
        graph::louvain_programs<uint32_t, uint32_t>(AdvanceMode::all_edges, {}),
        graph::louvain_programs<uint32_t, uint64_t>(AdvanceMode::lb, {}),
        graph::louvain_programs<uint64_t, uint64_t>(AdvanceMode::lb, {})})
    programs.insert(programs.end(), {variant.moving, variant.levels, variant.advance});
  programs.push_back(graph::frontier_program({}, AdvanceMode::lb));
  for (const graph::AlgorithmCheck& check : graph::algorithm_checks())
    programs.push_back(check.program().source({}, AdvanceMode::lb));
  return programs;
}

}  // namespace kernwell::test
