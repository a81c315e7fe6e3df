#include <unistd.h>

#include "runtime/cuda/nvrtc.hpp"
#include "support/mock_machine.hpp"

namespace kernwell::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::HasSubstr;
using testing::MatchesRegex;

class CudaFaults : public MockMachine {
 protected:
  CudaFaults() { install_cuda(); }

  void load_module(const std::string& version) {
    sandbox.write("proc/driver/nvidia/version", "NVRM version: NVIDIA UNIX x86_64 Kernel Module  " +
                                                    version + "  Thu Jun  5 2025\n");
    for (const char* node : {"dev/nvidiactl", "dev/nvidia0", "dev/nvidia-uvm"})
      sandbox.write(node, "");
  }
};

TEST_F(CudaFaults, AreAbsentOnAHealthyMachineWhichTheDoctorLeavesUnchanged) {
  load_module("550.54");
  EXPECT_EQ(finding("device-works").at("status"), 0);
  EXPECT_FALSE(fs::exists(sandbox.path("cache")));
}

TEST_F(CudaFaults, HavingNoGpuIsNone) {
  set("MOCK_START=100");
  EXPECT_EQ(finding("cuda-no-device", "env -u CUDA_VISIBLE_DEVICES").at("status"), 0);
  EXPECT_EQ(expect_louvain_on_cpu().err, "");
}

TEST_F(CudaFaults, ADriverThatCrashesOrHangs) {
  set("KERNWELL_PROBE_SECONDS=1 MOCK_START=crash");
  EXPECT_EQ(finding("driver-crashes").at("status"), 1);
  EXPECT_THAT(expect_louvain_on_cpu().err, HasSubstr("crashed"));
  set("MOCK_START=hang");
  EXPECT_EQ(finding("driver-hangs").at("status"), 1);
  EXPECT_THAT(expect_louvain_on_cpu().err, HasSubstr("hung"));
}

TEST_F(CudaFaults, ADriverThatHangsAfterItHasWorked) {
  run("example_kernel");
  set("KERNWELL_PROBE_SECONDS=1 MOCK_START=hang");
  EXPECT_THAT(expect_louvain_on_cpu().err, HasSubstr("hung"));
}

TEST_F(CudaFaults, AGpuThatComputesWrongly) {
  set("MOCK_SELF_TEST=wrong");
  EXPECT_THAT(finding("self-test-failed"), Says("wrong result"));
  EXPECT_THAT(expect_louvain_on_cpu().err, HasSubstr("self-test"));
}

TEST_F(CudaFaults, AUserWhoMayNotOpenTheDeviceNodes) {
  set("MOCK_START=999");
  sandbox.write("dev/dri/renderD128", "");
  run("chmod 060 dev/dri/renderD128; chgrp video dev/dri/renderD128");
  // Root is refused too once it gives up these capabilities.
  const std::string as_user =
      geteuid() == 0 ? "setpriv --bounding-set=-dac_override,-dac_read_search" : "";
  if (run(as_user + " test ! -r dev/dri/renderD128").status != 0)
    GTEST_SKIP() << "no file is closed to this user";
  const Json found = finding("device-node-permission", as_user);
  EXPECT_THAT(found, AllOf(Says("renderD128"), Says("usermod -aG")));
  EXPECT_EQ(found.at("status"), 1);
  expect_louvain_on_cpu();
}

TEST_F(CudaFaults, AMissingUvmNode) {
  load_module("550.54");
  fs::remove(sandbox.path("dev/nvidia-uvm"));
  set("MOCK_START=999");
  EXPECT_THAT(finding("device-node-missing"), AllOf(Says("nvidia-uvm"), Says("nvidia-modprobe")));
  EXPECT_THAT(expect_louvain_on_cpu().err, HasSubstr("CUDA_ERROR_UNKNOWN (999)"));
}

TEST_F(CudaFaults, AGpuWithoutItsKernelModule) {
  set("MOCK_START=100");
  sandbox.write("sys/bus/pci/devices/0000:01:00.0/class", "0x030000\n");
  sandbox.write("sys/bus/pci/devices/0000:01:00.0/vendor", "0x10de\n");
  fs::create_symlink("../../drivers/nouveau",
                     sandbox.path("sys/bus/pci/devices/0000:01:00.0/driver"));
  EXPECT_THAT(finding("nvidia-module-missing"), Says("nouveau"));
}

TEST_F(CudaFaults, AKernelModuleOfAnotherVersion) {
  load_module("550.54.15");
  run("mkdir lib; cp $MOCKS/libcuda.so.1 lib/libcuda.so.560.35; ln -s libcuda.so.560.35 "
      "lib/libcuda.so.1");
  set("LD_LIBRARY_PATH=$PWD/lib:$LD_LIBRARY_PATH");
  for (const std::string result : {"999", "803"}) {
    set("MOCK_START=" + result);
    EXPECT_THAT(finding("nvidia-version-mismatch"),
                AllOf(Says("550.54.15"), Says("560.35"), Says("reboot")));
  }
  EXPECT_THAT(expect_louvain_on_cpu().err, HasSubstr("CUDA_ERROR_SYSTEM_DRIVER_MISMATCH"));
}

TEST_F(CudaFaults, TheToolkitsStubFoundFirst) {
  // The real stub where there is one.
  run("mkdir stubs; cp /usr/local/cuda/lib64/stubs/libcuda.so stubs/libcuda.so.1 || cp "
      "$MOCKS/libcuda.so.1 stubs");
  const bool is_real = fs::exists("/usr/local/cuda/lib64/stubs/libcuda.so");
  set(is_real ? "LD_LIBRARY_PATH=$PWD/stubs:$LD_LIBRARY_PATH"
              : "LD_LIBRARY_PATH=$PWD/stubs MOCK_START=34");
  const Json found = finding("cuda-stub");
  EXPECT_EQ(found.at("status"), 1);
  EXPECT_THAT(expect_louvain_on_cpu().err, HasSubstr("CUDA_ERROR_STUB_LIBRARY (34)"));
  EXPECT_THAT(found.at("fix"), AllOf(Says("export LD_LIBRARY_PATH="), testing::Not(Says("stubs"))));
}

TEST_F(CudaFaults, AVariableThatHidesEveryGpu) {
  set("CUDA_VISIBLE_DEVICES=");
  const Json found = finding("cuda-devices-hidden");
  EXPECT_EQ(found.at("status"), 1);
  expect_louvain_on_cpu();
  EXPECT_EQ(run(found.at("fix").get<std::string>() + "\nkernwell doctor --root .").status, 0);
}

TEST_F(CudaFaults, AMissingNvrtc) {
  set("KERNWELL_NVRTC=absent");
  EXPECT_THAT(finding("nvrtc-missing"), Says("nvidia-cuda-nvrtc-cu12"));
  EXPECT_THAT(devices().at(0).at("reason"), Says("no NVRTC"));
  expect_louvain_on_cpu();
}

TEST_F(CudaFaults, ARealNvrtcThatSuitsNeitherGpuNorDriver) {
  const auto nvrtc = detail::cuda::Nvrtc::find(detail::cuda::Nvrtc::any_version, std::nullopt);
  if (!nvrtc || nvrtc->major() < 13 || !has_pocl()) GTEST_SKIP() << "needs NVRTC 13 and PoCL";
  // The driver's OpenCL, which has a compiler of its own.
  install_opencl("same", "extensions=cl_khr_pci_bus_info;bus=1");
  set("KERNWELL_BACKENDS= KERNWELL_NVRTC= MOCK_ARCHITECTURE=61 MOCK_VERSION=13000");
  const bool has_older = detail::cuda::Nvrtc::find(12, std::nullopt).has_value();
  if (has_older) GTEST_SKIP() << "an older NVRTC would be used";
  EXPECT_THAT(finding("nvrtc-unsuited"),
              AllOf(Says("sm_61"), Says("nvrtc-cu12"), Says("through OpenCL")));
  set("MOCK_ARCHITECTURE=86 MOCK_VERSION=12040");
  EXPECT_THAT(finding("nvrtc-unsuited"), Says("newer than the driver's CUDA 12.4"));
  EXPECT_EQ(run("KERNWELL_DEVICE=0 example_kernel").out, "2 * 999 + 1 = 1999 on same\n");
}

TEST_F(CudaFaults, AnNvrtcWhoseNearestArchitectureIsAJetsons) {
  for (const auto& [gpu, target] : {std::pair("89", "sm_86"), {"87", "sm_87"}}) {
    run(std::string(": >builds; MOCK_BUILDS=$PWD/builds MOCK_ARCHITECTURE=") + gpu +
        " example_kernel");
    EXPECT_THAT(sandbox.read("builds"), testing::EndsWith(std::string(target) + "\n"));
  }
}

TEST_F(CudaFaults, AForkAfterTheDriverStarted) {
  const Outcome outcome = run("kernwell_tests --gtest_filter='*RefusedInAForked*/cuda'");
  EXPECT_THAT(outcome.out, HasSubstr("[  PASSED  ] 1 test"));
}

TEST_F(CudaFaults, AKernelEndedByAWatchdogOrABadAddress) {
  set("MOCK_FAULTY_KERNEL=make_singletons MOCK_WATCHDOG=1");
  EXPECT_EQ(finding("display-watchdog").at("status"), 0);
  for (const auto& [code, words] : {std::pair("700", "ILLEGAL_ADDRESS[^\n]*outside its buffers"),
                                    {"702", "LAUNCH_TIMEOUT[^\n]*watchdog"}}) {
    set(std::string("MOCK_FAULT=") + code);
    const Outcome outcome = run("kernwell louvain small.txt --device cuda");
    EXPECT_EQ(outcome.status, 3);
    EXPECT_THAT(outcome.err, MatchesRegex(std::string("kernwell: [^\n]*'make_singletons'[^\n]*") +
                                          words + "[^\n]*\n"));
    EXPECT_THAT(expect_louvain_on_cpu().err, HasSubstr("make_singletons"));
  }
  EXPECT_THAT(run("KERNWELL_PROFILE=1 kernwell louvain small.txt --device cuda").err,
              testing::StartsWith("kernwell: kernel 'make_singletons' failed"));
}

TEST_F(CudaFaults, ADriverOrASystemThatIsTooOld) {
  set("MOCK_VERSION=11010");
  sandbox.write("proc/sys/kernel/osrelease", "3.9.0-1160.el7.x86_64\n");
  EXPECT_THAT(finding("cuda-driver-too-old"), AllOf(Says("CUDA 11.1"), Says("\"status\":1")));
  EXPECT_THAT(finding("system-too-old"), Says("Linux 3.9.0"));

  set("MOCK_VERSION=11020");
  sandbox.write("proc/sys/kernel/osrelease", "3.17.0\n");
  EXPECT_THAT(run("kernwell doctor --root .").out, testing::Not(HasSubstr("too-old")));
}

}  // namespace
}  // namespace kernwell::test
