#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "support/command.hpp"

namespace kernwell::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::MatchesRegex;

// Runs the command on a machine whose only driver is mocks/cuda.cpp.
Outcome with_mock_gpu(const std::string& command) {
  Sandbox sandbox;
  sandbox.write("small.txt", "1 2\n");
  // Enough vertices that one core is slower than a GPU's start.
  sandbox.write("large.mtx",
                "%%MatrixMarket matrix coordinate pattern general\n4000000 4000000 1\n1 2\n");
  const ScopedVariable mocks("MOCKS", binary_folder() / "mock");
  return run(sandbox, R"(
    export LD_LIBRARY_PATH="$MOCKS:$LD_LIBRARY_PATH" KERNWELL_NVRTC="$MOCKS/libcuda.so.1"
    export OCL_ICD_VENDORS="$PWD" OCL_ICD_FILENAMES= XDG_CACHE_HOME="$PWD"
  )" + command);
}

TEST(DeviceChoice, ListsGpusFirstAndSaysWhyOneIsUnusable) {
  const auto devices =
      nlohmann::json::parse(with_mock_gpu("kernwell devices --json").out).at("devices");
  EXPECT_EQ(devices.at(0).at("id"), "cuda:0");
  EXPECT_EQ(devices.at(0).at("name"), "Mock GPU");
  EXPECT_EQ(devices.at(0).at("usable"), true);
  EXPECT_EQ(devices.back().at("id"), "cpu");
  EXPECT_THAT(with_mock_gpu("KERNWELL_NVRTC=absent kernwell devices").out,
              HasSubstr("not usable: no NVRTC"));
}

TEST(DeviceChoice, ReachesTheGpuByEverySpellingAndNeverFallsBackFromIt) {
  for (const char* choice : {"gpu", "cuda", "CUDA:0", "0", "mock"}) {
    const Outcome outcome = with_mock_gpu(
        std::string("MOCK_FREE_BYTES=10 kernwell louvain small.txt --device ") + choice);
    EXPECT_EQ(outcome.status, 3) << choice;
    EXPECT_THAT(outcome.err,
                MatchesRegex("kernwell: cuda:0 .* bytes are needed and 10 bytes are free.*"));
  }
}

TEST(DeviceChoice, RefusesADeviceThatIsNotThere) {
  for (const char* command :
       {"kernwell louvain small.txt --device cuda:1", "kernwell louvain small.txt --device 99",
        "KERNWELL_DEVICE=abacus kernwell louvain small.txt"}) {
    const Outcome outcome = with_mock_gpu(command);
    EXPECT_EQ(outcome.status, 3) << command;
    EXPECT_THAT(outcome.err, HasSubstr("no usable device matches"));
  }
}

TEST(DeviceChoice, AutoKeepsASmallJobOnTheCpu) {
  const Outcome outcome = with_mock_gpu("kernwell louvain small.txt");
  EXPECT_THAT(outcome.out, HasSubstr("device       cpu"));
  EXPECT_EQ(outcome.err, "");
}

TEST(DeviceChoice, AutoFallsBackToTheCpuAndSaysWhy) {
  for (const auto& [fault, cause] : {std::pair("MOCK_FREE_BYTES=1000", "1000 bytes are free"),
                                     {"MOCK_FAULTY_KERNEL=measure_rows", "ILLEGAL_ADDRESS"},
                                     {"KERNWELL_NVRTC=absent", "no NVRTC"}}) {
    // A real GPU's OpenCL driver must not stand in.
    const Outcome outcome = with_mock_gpu(
        std::string(fault) + " CUDA_VISIBLE_DEVICES= kernwell louvain large.mtx --threads 1");
    EXPECT_EQ(outcome.status, 0) << fault;
    EXPECT_THAT(outcome.out, HasSubstr("device       cpu"));
    EXPECT_THAT(outcome.err, AllOf(HasSubstr("warning"), HasSubstr(cause)));
  }
}

TEST(DeviceChoice, AFaultIsOneErrorThatNamesTheKernel) {
  const std::string command =
      "MOCK_FAULTY_KERNEL=make_singletons kernwell louvain small.txt --device cuda";
  const Outcome outcome = with_mock_gpu(command);
  EXPECT_EQ(outcome.status, 3);
  EXPECT_THAT(
      outcome.err,
      MatchesRegex("kernwell: [^\n]*'make_singletons'[^\n]*CUDA_ERROR_ILLEGAL_ADDRESS[^\n]*\n"));
  EXPECT_THAT(with_mock_gpu("KERNWELL_PROFILE=1 " + command).err,
              testing::StartsWith("kernwell: kernel 'make_singletons' failed"));
}

}  // namespace
}  // namespace kernwell::test
