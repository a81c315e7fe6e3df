#include "support/mock_machine.hpp"

namespace kernwell::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class OpenClFaults : public MockMachine {
 protected:
  void SetUp() override {
    if (!has_pocl()) GTEST_SKIP() << "PoCL is not installed";
  }

  // The doctor reports `id` as an error, work goes on beside it, and its fix leaves no error.
  void expect_diagnosis_and_cure(const std::string& id, const std::string& evidence) {
    install_opencl("healthy");
    const Json found = finding(id);
    EXPECT_THAT(found.at("evidence"), Says(evidence));
    EXPECT_EQ(found.at("severity"), "error");
    EXPECT_EQ(found.at("status"), 1);
    EXPECT_EQ(devices().at(0).at("usable"), true);
    EXPECT_EQ(kernel_runs_on(), "healthy");
    EXPECT_EQ(after_fix(found, "KERNWELL_PROBE_SECONDS=300 kernwell doctor --root .").status, 0);
  }

  Outcome after_fix(const Json& found, const std::string& command) {
    return run("sudo() { \"$@\"; }\n{ " + found.at("fix").get<std::string>() + "\n} >&2\n" +
               command);
  }

  Outcome louvain_on_opencl(const std::string& flags = "") {
    return run("kernwell louvain small.txt --device opencl " + flags);
  }
};

TEST_F(OpenClFaults, AForkAfterTheDriverStarted) {
  install_opencl("healthy");
  EXPECT_THAT(run("kernwell_tests --gtest_filter='*Forked*/opencl_gpu'").out,
              HasSubstr("[  PASSED  ] 2 tests"));
}

TEST_F(OpenClFaults, ALibraryWithoutAnIcdFile) {
  const Json found = finding("icd-missing");
  EXPECT_THAT(found.at("evidence"), Says("libpocl"));
  EXPECT_EQ(found.at("status"), 1);
  expect_louvain_on_cpu();
  EXPECT_EQ(after_fix(found, "example_kernel").status, 0);
}

TEST_F(OpenClFaults, NvidiasLibraryWithoutAnIcdFileIsUsedAllTheSame) {
  install_opencl("nvidia");
  run("rm vendors/*; for f in '' .conf; do mv nvidia.so$f libnvidia-opencl.so.1$f; done");
  set("LD_LIBRARY_PATH=$PWD:$LD_LIBRARY_PATH");
  EXPECT_EQ(kernel_runs_on(), "nvidia");
  after_fix(finding("icd-missing"), "");
  EXPECT_EQ(sandbox.read("vendors/nvidia.icd"), "libnvidia-opencl.so.1\n");
}

TEST_F(OpenClFaults, ALibraryThatOnlyAVariableNames) {
  install_opencl("a");
  run("rm vendors/*");
  set("OCL_ICD_FILENAMES=$PWD/a.so");
  const Json found = finding("icd-missing");
  EXPECT_EQ(found.at("severity"), "warning");
  after_fix(found, "");
  EXPECT_EQ(sandbox.read("vendors/a.icd"), sandbox.path("a.so") + "\n");
}

TEST_F(OpenClFaults, AnIcdFileThatNamesALostLibrary) {
  sandbox.write("vendors/it's gone.icd", "/opt/gone/libgone.so\n");
  expect_diagnosis_and_cure("icd-stale", "libgone.so");
}

TEST_F(OpenClFaults, AnIcdFileThatNamesSomethingElse) {
  sandbox.write("vendors/a.icd", "libm.so.6\n");
  expect_diagnosis_and_cure("driver-fails", "not an OpenCL driver");
}

TEST_F(OpenClFaults, AnIcdFileSavedOnWindows) {
  install_opencl("healthy");
  sandbox.write("vendors/a.icd", "\uFEFFlibpocl.so.2\r\n");
  EXPECT_EQ(devices().size(), 3U);
  expect_diagnosis_and_cure("icd-malformed", "carriage return");
}

TEST_F(OpenClFaults, ADriverWhoseDependencyIsMissing) {
  install_opencl("healthy");
  run("echo $MOCKS/libmock_needy.so >vendors/a.icd");
  EXPECT_THAT(finding("driver-dependency-missing").at("summary"), Says("libmock_opencl.so"));
  EXPECT_EQ(kernel_runs_on(), "healthy");
}

TEST_F(OpenClFaults, ADriverThatCrashesWhileListing) {
  install_opencl("a", "crash=listing");
  expect_diagnosis_and_cure("driver-crashes", "Segmentation fault");
}

TEST_F(OpenClFaults, ADriverThatHangsWhileListing) {
  install_opencl("healthy");
  devices();  // Its self-test is then on record, and a busy machine cannot make it late.
  set("KERNWELL_PROBE_SECONDS=");
  install_opencl("a", "hang=listing");
  expect_diagnosis_and_cure("driver-hangs", "no answer in 8 s");
}

TEST_F(OpenClFaults, TwoDriversThatAbortTogether) {
  install_opencl("innocent");
  install_opencl("x", "rival=" + sandbox.path("y.so"));
  install_opencl("y", "rival=" + sandbox.path("x.so"));
  EXPECT_THAT(finding("driver-conflict").at("evidence"),
              AllOf(Says("x.icd"), Says("y.icd"), Not(Says("innocent"))));
  EXPECT_EQ(run("KERNWELL_DEVICE=opencl:2 example_kernel").out, "2 * 999 + 1 = 1999 on y\n");
  expect_diagnosis_and_cure("driver-conflict", "LLVM ERROR");
}

TEST_F(OpenClFaults, APlatformWithoutDevicesListedFirst) {
  install_opencl("a", "devices=0");
  install_opencl("healthy");
  EXPECT_EQ(finding("platform-empty").at("status"), 0);
  EXPECT_EQ(kernel_runs_on(), "healthy");
}

TEST_F(OpenClFaults, RusticlWithoutItsVariable) {
  install_opencl("radeon", "platform=rusticl;enabled_by=radeonsi");
  EXPECT_THAT(run("kernwell devices").out, HasSubstr("RUSTICL_ENABLE"));
  EXPECT_THAT(run("kernwell doctor --root . -v").out, Not(HasSubstr(".disabled")));
  const Json found = finding("rusticl-not-enabled");
  EXPECT_EQ(found.at("fix"), "export RUSTICL_ENABLE=radeonsi");
  EXPECT_THAT(after_fix(found, "example_kernel").out, HasSubstr("1999 on radeon"));
}

TEST_F(OpenClFaults, AnIntegratedGpuListedFirst) {
  install_opencl("a", "name=integrated;type=integrated");
  install_opencl("b", "name=discrete");
  const Json listed = devices();
  EXPECT_EQ(listed.at(0).at("name"), "discrete");
  EXPECT_EQ(listed.at(0).at("id"), "opencl:0");
  EXPECT_EQ(listed.at(1).at("integrated"), true);
  EXPECT_EQ(kernel_runs_on(), "discrete");

  install_cuda();
  set("KERNWELL_BACKENDS= MOCK_INTEGRATED=0");
  EXPECT_EQ(devices().at(1).at("id"), "cuda:0");
  EXPECT_EQ(kernel_runs_on(), "discrete");
  set("KERNWELL_DEVICE=0");
  EXPECT_EQ(kernel_runs_on(), "discrete");
}

TEST_F(OpenClFaults, DriversRegisteredInOtherFolders) {
  install_opencl("elsewhere");
  run("mkdir -p env/etc/OpenCL; cp -r vendors env/etc/OpenCL");
  set("OCL_ICD_VENDORS= KERNWELL_DEVICE=elsewhere");
  EXPECT_EQ(run("example_kernel").status, 1);
  for (const std::string variable :
       {"CONDA_PREFIX=$PWD/env", "OPENCL_VENDOR_PATH=$PWD/vendors",
        "OPENCL_VENDOR_PATH=$PWD/vendors OCL_ICD_VENDORS=elsewhere.icd"})
    EXPECT_THAT(run(variable + " example_kernel").out, HasSubstr("on elsewhere")) << variable;
}

TEST_F(OpenClFaults, AnAmdGpuOutsidePciDomainZero) {
  sandbox.write("sys/bus/pci/devices/0002:c1:00.0/class", "0x038000\n");
  sandbox.write("sys/bus/pci/devices/0002:c1:00.0/vendor", "0x1002\n");
  install_opencl("amd", "extensions=cl_amd_device_attribute_query;amd_bus=193");
  EXPECT_EQ(devices().at(0).at("pci_address"), "c1:00");
  EXPECT_THAT(run("kernwell doctor --root .").out, Not(HasSubstr("gpu-without-driver")));
  install_opencl("amd", "extensions=cl_amd_device_attribute_query;amd_bus=3");
  EXPECT_THAT(finding("gpu-without-driver"), Says("0002:c1:00.0"));
}

TEST_F(OpenClFaults, OneGpuUnderTwoDrivers) {
  for (const char* identity : {"extensions=cl_khr_pci_bus_info;bus=3",
                               "extensions=cl_khr_device_uuid;uuid=0123456789abcdef"}) {
    install_opencl("a", identity);
    install_opencl("b", identity);
    const Json listed = devices();
    EXPECT_EQ(listed.at(1).at("name"), "b");
    EXPECT_EQ(listed.at(1).at("number"), 0);
    EXPECT_EQ(listed.at(2).at("number"), 1);
  }
  EXPECT_EQ(finding("same-gpu").at("status"), 0);
  EXPECT_EQ(kernel_runs_on(), "a");
  set("KERNWELL_DEVICE=opencl:1");
  EXPECT_EQ(kernel_runs_on(), "b");
}

TEST_F(OpenClFaults, TenGpusOfOneName) {
  install_opencl("a", "name=Same;devices=5;extensions=cl_khr_pci_bus_info;bus=1,2,3,4,5");
  install_opencl("b", "name=Same;devices=5");
  const Json listed = devices("--allow-unsupported");
  for (unsigned i = 0; i <= 10; ++i) EXPECT_EQ(listed.at(i).at("number"), i);
  set("KERNWELL_DEVICE=9");
  EXPECT_EQ(kernel_runs_on(), "Same");
}

TEST_F(OpenClFaults, ADeviceThatCannotBuild) {
  install_opencl("healthy");
  for (const auto& [fault, reason] :
       {std::pair("compiler=broken", "empty log"), {"crash=building", "crashed"}}) {
    install_opencl("a", fault);
    EXPECT_THAT(finding("self-test-failed"), Says(reason));
    EXPECT_THAT(devices().at(0).at("reason"), Says(reason));
    EXPECT_EQ(kernel_runs_on(), "healthy");
  }
  install_opencl("a", "compiler=none");
  EXPECT_THAT(finding("device-unsupported"), Says("no compiler"));
  EXPECT_EQ(kernel_runs_on(), "healthy");
}

TEST_F(OpenClFaults, GpusThatHangWhileBuilding) {
  install_opencl("a", "devices=4;hang=building");
  set("KERNWELL_PROBE_SECONDS=1");
  EXPECT_THAT(expect_louvain_on_cpu().err,
              AllOf(HasSubstr("no answer in 1 s"), HasSubstr("in 0.2 s"), HasSubstr("not run")));
}

TEST_F(OpenClFaults, OddVersionsAFailingQueryAndALongName) {
  const std::string name(5000, 'n');
  install_opencl("a",
                 "devices=4;version=OpenCL 1.1 old,gibberish,OpenCL "
                 "3.0;query=ok,ok,fails,ok;name=old,odd,mute," +
                     name);
  const Json listed = devices();
  EXPECT_THAT(listed.at(0).at("reason"), Says("too old"));
  EXPECT_THAT(listed.at(1).at("reason"), Says("cannot be understood"));
  EXPECT_THAT(listed.at(2).at("reason"), Says("CL_OUT_OF_HOST_MEMORY"));
  EXPECT_EQ(listed.at(3).at("name"), name);
  EXPECT_THAT(finding("device-query-failed"), Says("mute"));
  EXPECT_EQ(kernel_runs_on(), name);
  EXPECT_EQ(louvain_on_opencl("--threads 1 -q").status, 0);
  EXPECT_EQ(run("kernwell louvain small.txt --device old").status, 3);
  EXPECT_THAT(run("kernwell louvain small.txt --device old --allow-unsupported").out,
              HasSubstr("0.500000"));
}

TEST_F(OpenClFaults, MoreComputeUnitsThanAFixedArrayHolds) {
  install_pocl();
  set("POCL_MAX_PTHREAD_COUNT=272");
  EXPECT_EQ(finding("many-compute-units").at("status"), 0);
  const Outcome outcome = louvain_on_opencl("--threads 3 -v");
  EXPECT_THAT(outcome.err, HasSubstr("sub-device of 3 compute units"));
  EXPECT_THAT(outcome.out, HasSubstr("0.500000"));
  for (const unsigned units : {272U, 3000U}) {
    set("POCL_MAX_PTHREAD_COUNT=" + std::to_string(units));
    if (run("OCL_ICD_FILENAMES=libpocl.so.2 OCL_ICD_VENDORS=$OCL_ICD_VENDORS/ clinfo -l").status !=
        0)
      GTEST_SKIP() << "clinfo cannot start " << units << " threads either";
    const Json parts = devices("--partition equally:1").at(1).at("sub_devices");
    EXPECT_EQ(parts, Json(units, {{"compute_units", 1}}));
    // Its 32 threads compile at once, which with a helper each would need 96,000 threads.
    EXPECT_THAT(run("kernwell_tests --gtest_filter='*AtOnce*/opencl_cpu'").out,
                HasSubstr("[  PASSED  ] 2 tests"));
  }
}

TEST_F(OpenClFaults, PartitionsRefusedOrTakenOnlyWithAnExactArray) {
  set("POCL_MAX_PTHREAD_COUNT=4");
  install_opencl("a", "type=cpu");
  EXPECT_EQ(devices("--partition counts:1,3").at(1).at("sub_devices").at(1).at("compute_units"), 3);
  EXPECT_THAT(devices("--partition counts:2,3").at(1).at("partition_error"),
              Says("has 4 compute units"));
  for (const std::string status : {"-18", "-30"}) {
    install_opencl("a", "type=cpu;partition_status=" + status);
    EXPECT_THAT(devices("--partition equally:2").at(1).at("partition_error"), Says(status));
    const Outcome outcome = louvain_on_opencl("--threads 2");
    EXPECT_THAT(outcome.err, HasSubstr("using the whole device"));
    EXPECT_THAT(outcome.out, HasSubstr("0.500000"));
  }
}

TEST_F(OpenClFaults, ARejectedBuildOption) {
  for (const auto& [option, status] : {std::pair("-cl-std=CL1.2", "-43"),
                                       {"-w", "-66"},
                                       {"-cl-fp32-correctly-rounded-divide-sqrt", "-11"}}) {
    install_opencl("picky", std::string("denied=") + option + ";denial=" + status);
    EXPECT_THAT(finding("build-option-rejected").at("summary"), Says(option));
    EXPECT_EQ(kernel_runs_on(), "picky");
  }
}

TEST_F(OpenClFaults, ADeviceWithoutOptionalFeatures) {
  install_opencl("plain", "extensions=cl_khr_byte_addressable_store");
  EXPECT_EQ(devices().at(0).at("fp64"), false);
  EXPECT_THAT(finding("features-missing"), Says("fp64, 64-bit atomics, sub-groups"));
  sandbox.write("small.txt", "1 2 0.1\n3 4 0.1\n");  // Fractions need 64-bit sums.
  EXPECT_THAT(louvain_on_opencl().out, HasSubstr("0.500000"));
}

TEST_F(OpenClFaults, ABufferLimitFarBelowTheMemory) {
  install_opencl("capped", "max_buffer=1000000");
  EXPECT_THAT(finding("buffer-limit"), Says("at most 1000000"));
  const Outcome named = run("kernwell louvain large.mtx --device capped");
  EXPECT_EQ(named.status, 3);
  EXPECT_THAT(named.err, HasSubstr("allows 1000000 bytes"));
  EXPECT_THAT(expect_louvain_on_cpu().err, HasSubstr("in one buffer"));
  EXPECT_EQ(kernel_runs_on(), "capped");
}

}  // namespace
}  // namespace kernwell::test
