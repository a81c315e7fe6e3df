// PTX for a machine that has a compiler but no NVIDIA GPU. For plain OpenCL C, the compiler is set
// to take the liberties that NVIDIA's OpenCL driver takes by default, and that OpenCL allows any
// driver.
#include <fmt/format.h>
#include <sys/wait.h>

#include "base/child_process.hpp"
#include "base/text.hpp"
#include "diagnose/compile/options.hpp"
#include "diagnose/compile/report.hpp"
#include "runtime/cuda/nvrtc.hpp"
#include "runtime/probe/probe.hpp"
#include "runtime/program/assembly.hpp"
#include "runtime/program/includes.hpp"

namespace kernwell::diagnose {
namespace {

constexpr detail::GroupShape usual_group{256, 1, 1};

struct Translation {
  std::string compiler;  // Empty if it is not installed.
  detail::BuildResult result{};
};

Translation by_nvrtc(const detail::UserSource& source, Precision precision, const CompileJob& job) {
  using detail::cuda::Nvrtc;
  const auto nvrtc = Nvrtc::find(Nvrtc::any_version, std::nullopt);
  if (!nvrtc) return {};
  Options options = Nvrtc::options(precision);
  if (precision == Precision::driver && source.is_plain)
    options = {"--prec-div=false", "--prec-sqrt=false"};
  options.emplace_back("--generate-line-info");
  const auto trial = detail::BuildJob::trial(
      Nvrtc::preamble(precision) + assemble_user_source(source, Backend::cuda, usual_group),
      precision, options);

  detail::FoundDevice imagined;
  imagined.info.backend = Backend::cuda;
  imagined.info.cuda_architecture = static_cast<unsigned>(nvrtc->architectures().back());
  imagined.version = 1000 * static_cast<unsigned>(nvrtc->major());
  const std::string name = "NVRTC " + nvrtc->version();
  detail::CompileProgress progress(job.monitor, name);
  const detail::ProbeReply reply =
      detail::Probe({.devices = {imagined}, .builds = {trial}}).finish([&] { progress.update(); });
  return {name, reply.fault ? detail::BuildResult{false, reply.fault.message} : reply.builds.at(0)};
}

Translation by_clang(const detail::UserSource& source, Precision precision, const Options& users,
                     const CompileJob& job) {
  Options command{"clang",   "-x",
                  "cl",      "-cl-std=CL1.2",
                  "-Xclang", "-finclude-default-header",
                  "-target", "nvptx64-nvidia-nvcl",
                  "-O1",     "-gline-tables-only",
                  "-w",      "-S",
                  "-o",      "/dev/fd/3",
                  "-"};
  const auto given = [&](const char* option) { return std::ranges::count(users, option) != 0; };
  if (precision == Precision::strict) command.emplace_back("-ffp-contract=off");
  if (precision == Precision::fast) command.emplace_back("-cl-fast-relaxed-math");
  if (precision != Precision::strict && !given("-cl-fp32-correctly-rounded-divide-sqrt"))
    command.insert(command.end(), {"-mllvm", "-nvptx-prec-divf32=1"});
  std::ranges::copy_if(users, std::back_inserter(command),
                       [](const std::string& option) { return option.starts_with("-cl-"); });
  const std::string preamble = precision == Precision::strict
                                   ? "#pragma OPENCL FP_CONTRACT OFF\n#define KW_ROUNDS_CORRECTLY\n"
                                   : "";

  detail::ChildProcess clang(
      command,
      preamble + "#define KW_FP64\n" + assemble_user_source(source, Backend::opencl, usual_group));
  if (clang.id() == 0) return {};
  detail::CompileProgress progress(job.monitor, "clang");
  detail::Watchdog watchdog(clang, detail::Watchdog::Work::build, detail::probe_seconds());
  while (!clang.ends_by(detail::ChildProcess::Clock::now() + std::chrono::milliseconds(50))) {
    progress.update();
    if (const detail::Fault fault = watchdog.check()) return {"clang", {false, fault.message}};
  }
  return {"clang", {clang.status() == 0, clang.printed(), 0, "", clang.reply()}};
}

}  // namespace

CompileReport compile_without_gpu(const CompileJob& job) {
  const Options users = separated(job.options);
  const detail::UserSource source = source_under({job.path, job.text}, users);
  CompileReport report{{}, job.precision_for(source.is_plain), CompileReport::Status::skipped};
  report.device.id = "no GPU";
  // NVRTC shows what the library's functions do too, but only clang takes all of OpenCL C and its
  // options.
  Translation best = by_nvrtc(source, report.precision, job);
  const bool has_opencl_options = std::ranges::any_of(
      users, [](const std::string& option) { return option.starts_with("-cl-"); });
  if (!best.result.built || has_opencl_options) {
    Translation other = by_clang(source, report.precision, users, job);
    if (other.result.built || (!best.result.built && !other.compiler.empty()))
      best = std::move(other);
  }
  report.device.name = best.compiler.empty() ? std::string(no_compiler) : best.compiler;
  if (best.compiler.empty()) {
    report.notes.emplace_back(
        "hidden fp32 arithmetic was not looked for; that needs NVRTC or clang");
  } else if (!best.result.built) {
    report.notes.push_back("hidden fp32 arithmetic was not looked for: " +
                           detail::printable(first_error_in(best.result.log)));
  } else {
    report.status = CompileReport::Status::built;
    report.notes.emplace_back("compiled as for an NVIDIA GPU, to look for hidden fp32 arithmetic");
    if (has_opencl_options && best.compiler != "clang")
      report.notes.emplace_back("without the -cl- options, which need clang");
    report.ptx = std::move(best.result.ptx);
    report.findings = find_in_ptx(report.ptx, detail::marker_name(job.path));
  }
  return report;
}

}  // namespace kernwell::diagnose
