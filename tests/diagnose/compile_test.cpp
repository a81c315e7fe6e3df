#include "diagnose/compile/report.hpp"
#include "runtime/cuda/nvrtc.hpp"
#include "runtime/program/assembly.hpp"
#include "support/command.hpp"
#include "support/devices.hpp"

namespace kernwell::test {
namespace {

using Status = diagnose::CompileReport::Status;
using testing::Contains;
using testing::ElementsAre;
using testing::Key;
using testing::Not;
using testing::Pair;

constexpr std::string_view leaky = R"(
__kernel void scale(__global double* values, __global const float* weights, int count) {
  const float narrow = values[1];
  values[0] = narrow;
  values[2] = values[3] * sqrt((float)count);
  values[4] = weights[0] / weights[1];
})";

std::map<std::string, std::vector<unsigned>> lines_by_id(
    const std::vector<diagnose::PtxFinding>& findings) {
  std::map<std::string, std::vector<unsigned>> lines;
  for (const diagnose::PtxFinding& finding : findings) lines[finding.id] = finding.lines;
  return lines;
}

void expect_leaks(const std::vector<diagnose::PtxFinding>& findings, bool approximates) {
  const auto lines = lines_by_id(findings);
  EXPECT_THAT(lines, Contains(Pair("narrowed-double", ElementsAre(3))));
  EXPECT_THAT(lines, Contains(Pair("fp32-among-doubles", ElementsAre(5, 6))));
  if (approximates)
    EXPECT_THAT(lines, Contains(Pair("approximate-divide", ElementsAre(5, 6))));
  else
    EXPECT_THAT(lines, Not(Contains(Key("approximate-divide"))));
}

TEST(PtxFindings, PointAtTheUsersLinesInWhatNvrtcWrites) {
  using detail::cuda::Nvrtc;
  const auto nvrtc = Nvrtc::find(Nvrtc::any_version, std::nullopt);
  if (!nvrtc) GTEST_SKIP() << "NVRTC is not installed";
  const auto findings = [&](std::string_view text, Precision precision) {
    const std::string source = detail::assemble_source({{"my.cl", text}}, {}, 256);
    std::vector<std::string> options = Nvrtc::options(precision);
    options.emplace_back("--generate-line-info");
    const Nvrtc::Output output = nvrtc->attempt(source, nvrtc->architectures().front(), options);
    EXPECT_EQ(output.log, "");
    return diagnose::find_in_ptx(output.ptx, "my.cl");
  };
  expect_leaks(findings(leaky, Precision::strict), false);
  expect_leaks(findings(leaky, Precision::fast), true);
  const auto clean = findings(
      "__kernel void k(__global double* v) { v[0] = exp(v[1]) / pow(v[2], log(v[3])) + sin(v[4]); "
      "}",
      Precision::strict);
  EXPECT_THAT(lines_by_id(clean), testing::Each(Key("contraction")));
}

class Compiling : public DeviceTest {
 protected:
  void TearDown() override {
    if (simulated() && !IsSkipped()) take_diagnostics();  // Oclgrind reports each failed build.
    DeviceTest::TearDown();
  }
};
KERNWELL_TEST_ON_DEVICES(Compiling);

TEST_P(Compiling, ShowsTheLogWithTheUsersLines) {
  const auto report = diagnose::compile_for(
      device(), {"my.cl", "\uFEFF\r\nKW_KERNEL void k() {\r\n  unheard_of = 1;\r\n}"});
  EXPECT_EQ(report.status, Status::failed);
  EXPECT_THAT(to_string(report), testing::ContainsRegex("my.cl.3"));
}

TEST_P(Compiling, PassesOptionsOnAndNamesARejectedOne) {
  const auto with = [&](const char* options) {
    return diagnose::compile_for(
        device(), {"my.cl", "KW_KERNEL void k(__global int* a) { *a = N; }", {options}});
  };
  EXPECT_EQ(with("-D N=1").status, Status::built);
  EXPECT_THAT(with("-DN=1 --no-such-option -DM=2").rejected, ElementsAre("--no-such-option"));
  for (const char* unfinished : {"-DN=1 -I", "-D ", "-DN=\"1"})
    EXPECT_THROW(with(unfinished), UsageError);
}

TEST_P(Compiling, FindsWhatCostsPrecisionInPtx) {
  const auto report = diagnose::compile_for(device(), {"my.cl", leaky});
  EXPECT_EQ(report.status, Status::built);
  if (device().info().cuda_architecture == 0) return;
  expect_leaks(report.findings, device().info().backend == Backend::opencl);
  expect_leaks(diagnose::compile_for(device(), {"my.cl", leaky, {}, Precision::strict}).findings,
               false);
}

// The exponent is a float over a float, though all around it is fp64.
constexpr std::string_view hidden_float = R"(__kernel void weigh(__global double* out, float r) {
  const int x = get_global_id(0), y = get_global_id(1);
  out[N * y + x] = exp(-(x * x + y * y) / (2 * r)) / (2 * M_PI * r);
})";

TEST(CompileCommand, NamesHiddenFloatsWithEitherCompilerAndNoDevice) {
  Sandbox sandbox;
  sandbox.write("k.cl", hidden_float);
  const bool has_nvrtc =
      detail::cuda::Nvrtc::find(detail::cuda::Nvrtc::any_version, std::nullopt).has_value();
  const bool has_clang = run(sandbox, "clang --print-targets | grep nvptx").status == 0;
  for (const auto& [compiler, is_there] : {std::pair("NVRTC", has_nvrtc), {"clang", has_clang}}) {
    if (!is_there) continue;
    const std::string compile = std::string(compiler[0] == 'c' ? "KERNWELL_NVRTC=none " : "") +
                                "KERNWELL_BACKENDS=cpu kernwell compile k.cl --options -DN=4";
    const Outcome outcome = run(sandbox, compile);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(
        outcome.out,
        testing::AllOf(
            testing::HasSubstr(compiler), testing::HasSubstr("weigh, line 3: fp32 division"),
            testing::HasSubstr("weigh, line 3: fp32 arithmetic in a kernel that uses doubles")));
    EXPECT_THAT(run(sandbox, compile + " --precision strict").out,
                Not(testing::HasSubstr("fp32 division")));
  }
  if (!has_nvrtc || !has_clang) GTEST_SKIP() << "needs both NVRTC and clang";
}

TEST(CompileCommand, RefusesWhatIsNotSource) {
  for (const char* make : {"touch k.cl", "printf 'a\\0b\\0' >k.cl", "mkdir k.cl", "true"})
    EXPECT_EQ(run(Sandbox(), std::string(make) + "; kernwell compile k.cl").status, 2) << make;
}

}  // namespace
}  // namespace kernwell::test
