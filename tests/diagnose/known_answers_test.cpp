// Drivers that pass the self-test, and then crash, stall or compute wrongly on real kernels.
#include "base/text.hpp"
#include "support/mock_machine.hpp"

namespace kernwell::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class FaultyDrivers : public MockMachine {
 protected:
  void SetUp() override {
    if (!has_pocl()) GTEST_SKIP() << "PoCL is not installed";
    sandbox.write("small.pgm", "P5 90 90 255\n" + std::string(4000, 'a') + std::string(4100, 'z'));
  }

  Outcome blur(const std::string& flags = "", const std::string& variables = "") {
    return run(variables + " kernwell blur small.pgm --sigma 1 -o out.pgm --device opencl " +
               flags);
  }

  // How often the mock has been given a source with its `source` text since the last call.
  std::size_t builds() { return detail::split(run("cat builds; : >builds").out, "\n").size(); }

  static constexpr const char* miscompiles =
      "replaces=top) + 8388608.0F;with=top) * 0.0F;source=nearest_level";
};

TEST_F(FaultyDrivers, AWrongAnswerCostsNoResultAndIsRememberedUntilTheDriverChanges) {
  install_opencl("a", miscompiles);
  const Outcome named = blur();
  EXPECT_EQ(named.status, 3);
  EXPECT_THAT(named.err,
              HasSubstr("fails the check of the blur: its result differs from the CPU's"));
  EXPECT_FALSE(std::filesystem::exists(sandbox.path("out.pgm")));
  EXPECT_GT(builds(), 0U);
  EXPECT_EQ(blur().err, named.err);
  EXPECT_EQ(builds(), 0U);
  EXPECT_EQ(blur("--allow-unsupported").status, 0);

  install_opencl("a");
  run("touch a.so");
  EXPECT_THAT(blur("-v").err, HasSubstr("checking the blur"));
  const Outcome warm = blur("-v");
  EXPECT_EQ(warm.status, 0);
  EXPECT_THAT(warm.err, Not(HasSubstr("checking")));
}

TEST_F(FaultyDrivers, ATrivialImageVouchesForNoOther) {
  install_opencl("a", "replaces=fma(weights[tap];with=fma(weights[0]");
  sandbox.write("small.pgm", "P5 1 1 255\na");
  EXPECT_THAT(blur("--linear").err, HasSubstr("differs from the CPU's"));
}

TEST_F(FaultyDrivers, AutoMovesOnToTheNextGpuOrElseToTheCpu) {
  install_opencl("a", "source=choose_moves;crash=source");
  EXPECT_THAT(expect_louvain_on_cpu().err,
              AllOf(HasSubstr("the CPU does the work, because"), HasSubstr("the driver crashed")));
  install_opencl("b");
  const Outcome outcome = run("kernwell louvain large.mtx --threads 1");
  EXPECT_THAT(outcome.err, HasSubstr("opencl:1 (b) does the work, because opencl:0 (a)"));
  EXPECT_THAT(outcome.out, HasSubstr("modularity   0.500000\ndevice       opencl:1"));
}

TEST_F(FaultyDrivers, ACompilerThatCrashesOnOneKernel) {
  install_opencl("a", "source=scale_and_add;crash=source");
  for (const std::size_t expected_builds : {1U, 0U}) {
    const Outcome outcome = run("example_kernel");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(
        outcome.err,
        HasSubstr("cannot compile for opencl:0 (a): the driver crashed (Segmentation fault)"));
    EXPECT_EQ(builds(), expected_builds);
  }
  sandbox.write("k.cl", "kernel void scale_and_add() {}");
  EXPECT_THAT(run("kernwell compile k.cl").out, HasSubstr("the driver crashed"));
}

TEST_F(FaultyDrivers, AProgramWithoutTheProbeBesideItIsProtectedToo) {
  install_opencl("a", "source=scale_and_add;crash=source");
  const Outcome outcome = run("cp $(command -v example_kernel) alone; PATH=/usr/bin:/bin ./alone");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("the driver crashed"));
}

TEST_F(FaultyDrivers, ACrashAtAKernelsFirstLaunch) {
  install_opencl("a", "crash=fused_separable;source=nearest_level");
  EXPECT_THAT(blur().err, HasSubstr("fails the check of the blur: the driver crashed"));
  builds();
  EXPECT_EQ(blur().status, 3);
  EXPECT_EQ(builds(), 0U);
}

TEST_F(FaultyDrivers, ATimeOutIsNeverRemembered) {
  install_opencl("a");
  devices();
  for (const auto& [fault, limit, reason] :
       {std::tuple("hang=source", "KERNWELL_PROBE_SECONDS=3", "the driver hung"),
        {"spin=source", "KERNWELL_BUILD_SECONDS=1", "raise KERNWELL_BUILD_SECONDS"},
        {"hang=fused_separable", "KERNWELL_PROBE_SECONDS=3", "the driver hung"}}) {
    install_opencl("a", std::string("source=nearest_level;") + fault);
    const Outcome outcome = blur("", limit);
    EXPECT_EQ(outcome.status, 3);
    EXPECT_THAT(outcome.err, HasSubstr(reason));
  }
  install_opencl("a");
  EXPECT_EQ(blur().status, 0);
}

TEST_F(FaultyDrivers, ALongCompilationSaysSoAndEndsWithTheCommand) {
  install_opencl("a", "source=nearest_level;spin=source");
  devices();
  const Outcome outcome = run(R"(
    KERNWELL_PROBE_SECONDS=3 kernwell blur small.pgm --sigma 1 -o out.pgm --device opencl 2>said &
    while kill -0 $! && ! [ -s said -a -s builds ]; do sleep 0.1; done
    kill $!; wait; cat said
    compiles() { grep -qs '^State:.[RS]' /proc/$(head -1 builds)/status; }
    for i in $(seq 300); do compiles || exit 0; sleep 0.1; done; exit 1)");
  EXPECT_THAT(outcome.out, HasSubstr("still compiling kernels for opencl:0 (a)"));
  EXPECT_EQ(outcome.status, 0) << "the compiler is still running";
}

TEST_F(FaultyDrivers, ADriverThatIsOnlySlowIsWaitedForAndNeverDisabled) {
  install_opencl("a", "spin=listing;seconds=5");
  EXPECT_THAT(run("KERNWELL_PROBE_SECONDS=4 kernwell devices --allow-unsupported").out,
              HasSubstr("opencl:0"));
  install_opencl("a", "spin=listing");
  const Outcome outcome = run("KERNWELL_PROBE_SECONDS=1 kernwell doctor --root .");
  EXPECT_THAT(outcome.out,
              AllOf(HasSubstr("[driver-slow]"), HasSubstr("export KERNWELL_PROBE_SECONDS"),
                    Not(HasSubstr(".disabled"))));
}

TEST_F(FaultyDrivers, EveryToolNoticesAGpuThatComputesNothing) {
  install_cuda();
  set("KERNWELL_TRUST_DRIVER=");
  const Outcome outcome = run("kernwell doctor --full --root .");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(
      outcome.out,
      HasSubstr("| cuda:0 (Mock GPU) | CUDA | CUDA 12.4 | FAILED | FAILED | FAILED | FAILED |"));
  EXPECT_THAT(expect_louvain_on_cpu().err, HasSubstr("fails the check of Louvain"));
  sandbox.write("genome.fa", ">one\nGATTACAGATTACACCGTAGGCTAGCTAGGATCGATCGGATTAGC\n");
  sandbox.write("reads.fq", "@r\nGATTACACCGTAGGCTAGCT\n+\nIIIIIIIIIIIIIIIIIIII\n");
  sandbox.write("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
  for (const std::string command : {"leiden small.txt", "blur small.pgm --sigma 1 -o out.pgm",
                                    "map -r genome.fa -q reads.fq", "render a.obj -o a.png"}) {
    const Outcome named = run("kernwell " + command + " --device cuda");
    EXPECT_EQ(named.status, 3) << command;
    EXPECT_THAT(named.err, HasSubstr("differs from the CPU's")) << command;
  }
}

// It brings newer copies of oneTBB and libstdc++ than Debian's.
class IntelsCpuRuntime : public MockMachine {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists(KERNWELL_INTEL_OPENCL))
      GTEST_SKIP() << "Intel's CPU runtime is not installed";
    set("OCL_ICD_VENDORS='" KERNWELL_INTEL_OPENCL "'");
  }
};

TEST_F(IntelsCpuRuntime, LoadsInAUsersProgram) {
  EXPECT_THAT(run("cp $(command -v example_kernel) alone; PATH=/usr/bin:/bin ./alone").out,
              HasSubstr("= 1999 on"));
  run("ln -s \"$(dirname \"$(dirname \"$(cat \"$OCL_ICD_VENDORS\"/*.icd)\")\")\" 'my lib'");
  EXPECT_THAT(
      run("OCL_ICD_VENDORS=\"$PWD/my lib/intel-ocl-cpu/libintelocl.so\" example_kernel").out,
      HasSubstr("= 1999 on"));
}

TEST_F(IntelsCpuRuntime, PassesEveryToolsCheck) {
  // The kernels that other tests have built serve here too.
  const Outcome outcome =
      run("XDG_CACHE_HOME=" + detail::shell_word(detail::environment("XDG_CACHE_HOME")) +
          " kernwell doctor --full --root .");
  EXPECT_EQ(outcome.status, 0) << outcome.out;
  EXPECT_THAT(outcome.out, HasSubstr("| passed | passed | passed | passed |"));
}

}  // namespace
}  // namespace kernwell::test
