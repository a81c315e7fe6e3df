#include <gmock/gmock.h>

#include "graph/device_steps.hpp"
#include "primitives/scan.hpp"
#include "runtime/cuda/nvrtc.hpp"
#include "runtime/program_state.hpp"

namespace kernwell::test {
namespace {

using std::uint32_t;
using std::uint64_t;

TEST(Nvrtc, CompilesEveryKernelForItsOldestAndNewestArchitecture) {
  constexpr int any_version = 20;
  const auto nvrtc = detail::cuda::Nvrtc::find(any_version, std::nullopt);
  if (!nvrtc) GTEST_SKIP() << "NVRTC is not installed";
  for (const primitives::Recipe& recipe :
       {primitives::Scan::recipe({}), graph::louvain_recipe<uint32_t, uint32_t>({}),
        graph::louvain_recipe<uint32_t, uint64_t>({}),
        graph::louvain_recipe<uint64_t, uint64_t>({})}) {
    const std::string source = detail::assemble_source(recipe.files, recipe.options, 256);
    for (const int architecture : {nvrtc->architectures().front(), nvrtc->architectures().back()}) {
      EXPECT_THAT(nvrtc->compile(source, architecture, Precision::strict),
                  testing::StartsWith("\177ELF"));
    }
  }
}

}  // namespace
}  // namespace kernwell::test
