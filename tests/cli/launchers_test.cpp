// How the command tells a rank from a process that is alone, under Slurm and MPICH.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "support/command.hpp"

namespace kernwell::test {
namespace {

using testing::HasSubstr;

// With no MPI to load, a rank exits 3.
int status_under(const std::string& variables) {
  return run(Sandbox(), "echo 1 2 >in; export KERNWELL_MPI=absent.so SLURM_STEP_NUM_TASKS=4 " +
                            variables + "; exec kernwell louvain in")
      .status;
}

TEST(Slurm, WhatIsTypedInItsInteractiveShellRunsAlone) {
  EXPECT_EQ(status_under("SLURM_PTY_PORT=1"), 0);
  EXPECT_EQ(status_under("SLURM_PTY_PORT=1 SLURM_PROCID=0 PMI_SIZE=4 PMI_JOBID=7.0"), 0);
  if (run(Sandbox(), "command -v script").status != 0) GTEST_SKIP() << "needs a terminal";
  EXPECT_EQ(run(Sandbox(), R"(echo 1 2 >in; export SLURM_STEP_NUM_TASKS=4 SLURM_PTY_PORT=1
      script -qec 'SLURM_TASK_PID=$$ kernwell louvain in && true' /dev/null)")
                .status,
            0);
}

TEST(Slurm, AJobThatIsStartedFromThatShellHasRanks) {
  for (const char* variables :
       {"", "SLURM_PTY_PORT=1 SLURM_PROCID=2", "SLURM_PTY_PORT=1 SLURM_PROCID=0 SLURM_TASK_PID=$$",
        "SLURM_PTY_PORT=1 OMPI_COMM_WORLD_SIZE=2",
        "SLURM_PTY_PORT=1 PMI_SIZE=2 PMI_JOBID=7.0 MPI_LOCALNRANKS=2"})
    EXPECT_EQ(status_under(variables), 3) << variables;
}

class Hydra : public testing::Test {
 protected:
  void SetUp() override {
    if (run(sandbox, "command -v mpiexec.mpich").status != 0)
      GTEST_SKIP() << "MPICH is not installed";
    sandbox.write("in", "1 2\n2 3\n");
  }

  Sandbox sandbox;
};

TEST_F(Hydra, SharesOneJobByEitherWayOfStarting) {
  for (const std::string way : {"", "-pmi-port"}) {
    const Outcome outcome =
        run(sandbox, "timeout 120 mpiexec.mpich " + way + " -n 2 kernwell louvain in --json");
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(nlohmann::json::parse(outcome.out).at("ranks"), 2) << way;
  }
}

TEST_F(Hydra, LoadsNoDriverInARankThroughMpisSurveyOfTheNode) {
  sandbox.write("vendors/a.icd", (binary_folder() / "mock/libmock_opencl.so").string() + "\n");
  const Outcome outcome = run(sandbox, R"(timeout 120 mpiexec.mpich -n 2 \
      env LD_DEBUG=files OCL_ICD_VENDORS="$PWD/vendors" kernwell louvain in)");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, testing::AllOf(HasSubstr("libmpich"), Not(HasSubstr("libmock_opencl"))));
}

TEST_F(Hydra, IsNotTrustedWithStandardInput) {
  sandbox.write("ref.fa", ">a\nACGTTGCAGGATCCATTAGC\n");
  const Outcome outcome =
      run(sandbox, "timeout 120 mpiexec.mpich -n 1 kernwell map -r ref.fa -q - <ref.fa");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("name a file or a named pipe"));
}

}  // namespace
}  // namespace kernwell::test
