#include <gmock/gmock.h>

#include "runtime/cuda/nvrtc.hpp"
#include "runtime/cuda/signatures.hpp"
#include "runtime/program/assembly.hpp"
#include "support/programs.hpp"

namespace kernwell::test {
namespace {

constexpr int any_version = detail::cuda::Nvrtc::any_version;

TEST(Nvrtc, TellsTheSizesOfParameters) {
  const auto nvrtc = detail::cuda::Nvrtc::find(any_version, std::nullopt);
  if (!nvrtc) GTEST_SKIP() << "NVRTC is not installed";
  const std::string source = detail::assemble_source({{"source", R"(
    struct Triple { float x, y, z; };
    KW_KERNEL void some(__global int* a, uchar b, double c, Triple d, short e) {}
    KW_KERNEL void none() {})"}},
                                                     {}, 256);
  const std::string signatures =
      detail::cuda::signatures_in(nvrtc->attempt(source, nvrtc->architectures().back(), {}).ptx);
  EXPECT_THAT(detail::cuda::parameter_bytes(signatures, "some"),
              testing::Optional(testing::ElementsAre(8, 1, 8, 12, 2)));
  EXPECT_THAT(detail::cuda::parameter_bytes(signatures, "none"),
              testing::Optional(testing::IsEmpty()));
}

TEST(Nvrtc, CompilesEveryKernelForItsOldestAndNewestArchitecture) {
  const auto nvrtc = detail::cuda::Nvrtc::find(any_version, std::nullopt);
  if (!nvrtc) GTEST_SKIP() << "NVRTC is not installed";
  for (const detail::ProgramSource& program_source : all_programs()) {
    const std::string source =
        detail::assemble_source(program_source.files, program_source.options, 128);
    for (const int architecture : {nvrtc->architectures().front(), nvrtc->architectures().back()}) {
      const auto output = nvrtc->attempt(
          source, architecture, detail::cuda::Nvrtc::options(program_source.options.precision));
      EXPECT_THAT(output.cubin, testing::StartsWith("\177ELF")) << output.log;
    }
  }
}

}  // namespace
}  // namespace kernwell::test
