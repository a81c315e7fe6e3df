// Every kernel through the GPU compilers of Intel and AMD, which need no GPU. Nothing is run.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "runtime/program/assembly.hpp"
#include "support/command.hpp"
#include "support/programs.hpp"

namespace kernwell::test {
namespace {

// `command` compiles kernel.cl with $OPTIONS, and with doubles if $FP64 is set. It is tried on a
// small kernel first.
void expect_all_to_compile(const std::string& command) {
  Sandbox sandbox;
  sandbox.write("kernel.cl",
                "__kernel void k(__global float* x) { x[get_global_id(0)] = exp(*x); }");
  if (const Outcome trial = run(sandbox, command); trial.status != 0)
    GTEST_SKIP() << "this compiler is not installed: " << trial.err;
  for (const detail::ProgramSource& program : all_programs()) {
    const bool is_fast = program.options.precision == Precision::fast;
    const std::string_view name = program.files.back().name;
    const bool has_fp64 =
        std::ranges::count(program.files, "double_rules.h", &SourceFile::name) != 0;
    sandbox.write(
        "kernel.cl",
        fmt::format("{}{}{}", is_fast ? "" : "#pragma OPENCL FP_CONTRACT OFF\n#define KW_STRICT\n",
                    has_fp64 ? "#define KW_FP64\n" : "#define double double_needs_fp64\n",
                    detail::assemble_source(program.files, program.options, 128)));
    const Outcome outcome =
        run(sandbox,
            fmt::format("FP64={} OPTIONS='-cl-std=CL1.2 -w {}'; {}", has_fp64 ? "1" : "",
                        is_fast ? "-cl-fast-relaxed-math"
                                : "-cl-fp32-correctly-rounded-divide-sqrt -DKW_ROUNDS_CORRECTLY",
                        command));
    EXPECT_EQ(outcome.status, 0) << name << ": " << outcome.out << outcome.err;
  }
}

// Debian's device libraries are bitcode that only their own version of clang, or a later, reads.
// The version is defined as AMD's runtime defines it.
std::string clang_for(const std::string& gpu) {
  return "gpu=" + gpu + R"(
    ocml=$(find /usr/lib/*/amdgcn /usr/lib/llvm-* /opt/rocm/amdgcn -name ocml.bc | head -1)
    $(command -v clang-15 || echo clang) -target amdgcn-amd-amdhsa -mcpu=$gpu -O2 $OPTIONS \
      --rocm-device-lib-path="${ocml%/*}" -Xclang -finclude-default-header \
      -D__OPENCL_VERSION__=200 -c kernel.cl)";
}

// Tiger Lake has no fp64, so the kernels that need it are compiled for Skylake.
TEST(VendorCompilers, IntelsBuildsEveryKernelForTigerLake) {
  expect_all_to_compile(
      R"(gpu=${FP64:+skl}
    ocloc compile -q -device ${gpu:-tgllp} -file kernel.cl -options "${OPTIONS:--w}")");
}

TEST(VendorCompilers, AmdsBuildsEveryKernelForGfx90a) {
  expect_all_to_compile(clang_for("gfx90a"));
}

TEST(VendorCompilers, AmdsBuildsEveryKernelForGfx1030) {
  expect_all_to_compile(clang_for("gfx1030"));
}

}  // namespace
}  // namespace kernwell::test
