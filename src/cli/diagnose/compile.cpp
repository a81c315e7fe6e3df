#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "cli/diagnose/each_device.hpp"
#include "diagnose/compile/report.hpp"
#include "io/file_bytes.hpp"
#include "runtime/program/includes.hpp"

namespace kernwell::cli {
namespace {

using Json = nlohmann::ordered_json;
using Status = diagnose::CompileReport::Status;

struct CompileFlags {
  diagnose::CompileJob job;
  DeviceRequest device;
  bool shows_ptx = false;
  OutputFlags output;
};

Json as_json(const diagnose::CompileReport& report, bool with_ptx) {
  Json device{{"id", report.device.id},
              {"name", report.device.name},
              {"status", to_string(report.status)},
              {"precision", to_string(report.precision)},
              {"options", report.options},
              {"rejected_options", report.rejected},
              {"notes", report.notes},
              {"log", report.log},
              {"has_ptx", !report.ptx.empty()},
              {"findings", Json::array()}};
  for (const diagnose::PtxFinding& found : report.findings) {
    device["findings"].push_back({{"id", found.id},
                                  {"function", found.function},
                                  {"lines", found.lines},
                                  {"count", found.count},
                                  {"instructions", found.instructions},
                                  {"summary", found.what},
                                  {"fix", found.remedy}});
  }
  if (with_ptx) device["ptx"] = report.ptx;
  return device;
}

// A driver would stop at the first NUL, and call what came before it a success.
void check_source(const detail::FileBytes& file) {
  if (file.view().size() > detail::max_source_bytes)
    throw FileError(file.name() + " is over the limit of 64 MiB");
  if (file.view().find('\0') != std::string_view::npos)
    throw FileError(file.name() + " is binary or UTF-16; give a kernel's source, saved as UTF-8");
  if (detail::trimmed(file.view()).empty()) throw FileError(file.name() + " is empty");
}

void run(CompileFlags flags) {
  const detail::FileBytes file(flags.job.path);
  check_source(file);
  flags.job.text = file.view();
  Console console(flags.output.quiet, flags.output.verbosity);
  flags.job.monitor = flags.device.monitor = console.monitor();
  Json devices = Json::array();
  std::vector<Status> statuses;
  bool has_ptx = false;
  const auto show = [&](const diagnose::CompileReport& report) {
    statuses.push_back(report.status);
    has_ptx = has_ptx || !report.ptx.empty();
    console.erase_bar();
    if (!flags.output.json && (!flags.output.quiet || report.status == Status::failed))
      print(to_string(report) + (flags.shows_ptx ? report.ptx : ""));
    return as_json(report, flags.shows_ptx);
  };
  const auto failures = for_each_device(flags.device, [&](const Device& device) {
    devices.push_back(show(diagnose::compile_for(device, flags.job)));
  });
  Json document{{"devices", devices}, {"failures", failures}};
  const bool failed = std::ranges::count(statuses, Status::failed) != 0;
  if (!has_ptx && (!failed || std::ranges::count(statuses, Status::built) != 0))
    document["without_gpu"] = show(diagnose::compile_without_gpu(flags.job));
  if (flags.output.json) print_json(document);
  raise_failures(failures);
  if (devices.empty() && document["without_gpu"]["name"] == diagnose::no_compiler)
    throw DeviceError("no device here runs kernels; see `kernwell doctor`");
  if (failed || std::ranges::count(statuses, Status::built) == 0) throw ProblemFound();
}

}  // namespace

void add_compile(CLI::App& app) {
  const auto flags = std::make_shared<CompileFlags>();
  CLI::App& command = *app.add_subcommand(
      "compile", "Build a kernel for each device, and show what costs it precision");
  command
      .add_option("KERNEL", flags->job.path, "OpenCL C or Kernwell's dialect; - is standard input")
      ->required();
  command
      .add_option("--options", flags->job.options,
                  "For the compiler, as in --options '-DN=4 -cl-mad-enable'")
      ->allow_extra_args(false);
  add_choice<std::optional<Precision>>(
      command, "--precision", flags->job.precision,
      {{"strict", Precision::strict}, {"fast", Precision::fast}, {"driver", Precision::driver}},
      "By default strict for the dialect, and the driver's own for OpenCL C");
  command.add_flag("--ptx", flags->shows_ptx, "Show the PTX too");
  add_one_or_all_devices(command, flags->device);
  add_output_flags(command, flags->output);
  command.callback([flags] { run(*flags); });
}

}  // namespace kernwell::cli
