#pragma once

#include "blur/device/fused_separable.hpp"
#include "blur/device/one_axis.hpp"
#include "blur/device/two_pass_separable.hpp"
#include "blur/plan.hpp"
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
  using enum SampleType;
  // The last pass of a filter with a sigma of 1 along the first two of these axes.
  const auto pass = [](FilterOptions options, const blur::Arrays& arrays) {
    const std::size_t first = arrays.shape.size() - 3;
    options.axes = {{first, 1}, {first + 1, 1}};
    return blur::Plan(options, arrays).terms.back().back();
  };
  const blur::Pass linear =
      pass({.linear = true, .straight_alpha = true}, {{99, 99, 4}, uint16, uint16});
  const blur::Pass laplace = pass({.kind = FilterKind::laplace}, {{9, 99, 99, 1}, float32, uint16});
  std::vector<detail::ProgramSource> programs{
      primitives::Scan::program_source({}),
      mapper::search_program(128),
      render::render_program(RenderKernel::mega, render::ALL_FEATURES, 9, 128),
      render::render_program(RenderKernel::split, render::EMITTERS, 9, 128),
      mapper::align_program(mapper::narrow_band, 128),
      mapper::align_program(mapper::wide_band, 128),
      blur::fused_program(pass({}, {{96, 96, 3}, uint8, uint8}), {128, true}),
      blur::fused_program(pass({.straight_alpha = true}, {{99, 99, 2}, float32, float32}),
                          {128, false}),
      blur::fused_program(laplace, {128, true}),
      blur::rows_program(linear, 128),
      blur::columns_program(linear, 128),
      blur::columns_program(laplace, 128),
      blur::one_axis_program(pass({.straight_alpha = true}, {{99, 99, 4}, float64, int8})),
      blur::one_axis_program(
          pass({.kind = FilterKind::gradient_magnitude}, {{99, 99, 1}, float32, float16})),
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
