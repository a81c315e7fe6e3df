#include "support/mock_machine.hpp"

#include <algorithm>

#include "diagnose/library_search.hpp"

namespace kernwell::test {

MockMachine::MockMachine() {
  sandbox.write("small.txt", "1 2\n3 4\n");
  // Enough vertices that one core is slower than a GPU's start.
  sandbox.write("large.mtx",
                "%%MatrixMarket matrix coordinate pattern general\n1500000 1500000 2\n1 2\n3 4\n");
  std::filesystem::create_directories(sandbox.path("vendors"));
  set("MOCKS='" + (binary_folder() / "mock").string() + "'");
  // PoCL's own cache stays the shared one, which saves much compiling.
  set(R"(POCL_CACHE_DIR="$XDG_CACHE_HOME/pocl/kcache" XDG_CACHE_HOME="$PWD/cache")");
  // The last keeps a real NVIDIA driver from listing its GPU.
  set(R"(OCL_ICD_VENDORS="$PWD/vendors" OCL_ICD_FILENAMES= KERNWELL_BACKENDS=opencl CUDA_VISIBLE_DEVICES=)");
}

void MockMachine::install_cuda() {
  set(R"(LD_LIBRARY_PATH="$MOCKS:$LD_LIBRARY_PATH" KERNWELL_NVRTC="$MOCKS/libcuda.so.1")");
  // It computes nothing, and so would fail every tool's check.
  set("KERNWELL_BACKENDS=cuda CUDA_VISIBLE_DEVICES=0 KERNWELL_TRUST_DRIVER=1");
}

void MockMachine::install_opencl(const std::string& name, const std::string& settings) {
  const std::string library = sandbox.path(name + ".so");
  if (!std::filesystem::exists(library))
    copy_file(binary_folder() / "mock/libmock_opencl.so", library);
  std::string lines = "name=" + name + ";" + settings;
  std::ranges::replace(lines, ';', '\n');
  sandbox.write(name + ".so.conf", lines);
  sandbox.write("vendors/" + name + ".icd", library + "\n");
}

void MockMachine::install_pocl() { sandbox.write("vendors/pocl.icd", "libpocl.so.2\n"); }

bool MockMachine::has_pocl() { return !diagnose::LibrarySearch().find("libpocl.so.2").empty(); }

MockMachine::Json MockMachine::devices(const std::string& flags) {
  const Outcome outcome = run("kernwell devices --json " + flags);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return Json::parse(outcome.out).at("devices");
}

MockMachine::Json MockMachine::finding(const std::string& id, const std::string& wrapper) {
  const Outcome outcome = run(wrapper + " kernwell doctor --json --root .");
  const Json report = Json::parse(outcome.out);
  for (Json found : report.at("findings")) {
    found["status"] = outcome.status;
    if (found.at("id") == id) return found;
  }
  throw std::runtime_error("no finding " + id + " in " + outcome.out);
}

std::string MockMachine::kernel_runs_on() {
  constexpr std::string_view right_result = "2 * 999 + 1 = 1999 on ";
  const Outcome outcome = run("example_kernel");
  if (!outcome.out.starts_with(right_result)) return "none: " + outcome.out + outcome.err;
  return outcome.out.substr(right_result.size(), outcome.out.size() - right_result.size() - 1);
}

Outcome MockMachine::expect_louvain_on_cpu() {
  Outcome outcome = run("kernwell louvain large.mtx --threads 1");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, testing::HasSubstr("modularity   0.500000\ndevice       cpu"));
  return outcome;
}

}  // namespace kernwell::test
