#include <fmt/format.h>

#include <kernwell/doctor.hpp>
#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/diagnose/node_reports.hpp"
#include "cli/diagnose/tool_checks.hpp"
#include "cli/job/job.hpp"

namespace kernwell::cli {
namespace {

struct DoctorFlags {
  std::string program;
  std::vector<std::string> gpus;
  std::string root = "/";
  bool is_full = false;
  OutputFlags output;
};

nlohmann::ordered_json as_json(const std::vector<Finding>& findings) {
  auto list = nlohmann::ordered_json::array();
  for (const auto& [id, severity, summary, evidence, fix] : findings) {
    list.push_back({{"id", id},
                    {"severity", to_string(severity)},
                    {"summary", summary},
                    {"evidence", evidence},
                    {"fix", fix}});
  }
  return {{"findings", list}};
}

std::string as_text(const std::vector<Finding>& findings, const OutputFlags& flags) {
  std::string text;
  for (const auto& [id, severity, summary, evidence, fix] : findings) {
    if (severity == Severity::info && flags.quiet) continue;
    text += fmt::format("{:<9}{} [{}]\n", to_string(severity), detail::printable(summary), id);
    if (severity == Severity::info && flags.verbosity == 0) continue;
    text += fmt::format("         evidence: {}\n", detail::printable(evidence));
    if (!fix.empty()) text += fmt::format("         fix: {}\n", detail::printable(fix));
  }
  if (flags.quiet) return text;
  return text + fmt::format("errors: {}, warnings: {}\n",
                            std::ranges::count(findings, Severity::error, &Finding::severity),
                            std::ranges::count(findings, Severity::warning, &Finding::severity));
}

// Returns whether all is well.
bool doctor_machine(const DoctorFlags& flags) {
  Console console(flags.output.quiet, flags.output.verbosity);
  std::vector<Finding> findings = examine_machine({flags.root, console.monitor()});
  const auto checks = flags.is_full ? check_tools(console.monitor()) : std::vector<DeviceChecks>();
  const std::vector<Finding> failures = findings_in(checks);
  findings.insert(findings.begin(), failures.begin(), failures.end());
  nlohmann::ordered_json document = as_json(findings);
  if (flags.is_full) document["checks"] = checks_as_json(checks);
  console.erase_bar();
  print_node_report(
      as_text(findings, flags.output) + (flags.is_full ? "\n" + table_of(checks) : ""), document,
      flags.output.json);
  return std::ranges::count(findings, Severity::error, &Finding::severity) == 0;
}

}  // namespace

void add_doctor(CLI::App& app) {
  const auto flags = std::make_shared<DoctorFlags>();
  CLI::App& command =
      *app.add_subcommand("doctor", "Say why a GPU, or a GPU program, does not work");
  CLI::Option* program = command.add_option(
      "PROGRAM", flags->program,
      "An executable, library, object or archive; without one, this machine is examined");
  command
      .add_option("--gpu", flags->gpus,
                  "Judge PROGRAM for this GPU, as in sm_61, instead of those here")
      ->type_name("ARCH")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->needs(program);
  command.add_option("--root", flags->root, "Examine the dev, proc and sys under this folder")
      ->type_name("DIR")
      ->excludes(program);
  command
      .add_flag("--full", flags->is_full,
                "Also check every tool on every device against the CPU, and print a table")
      ->excludes(program);
  add_output_flags(command, flags->output);
  command.callback([flags, program] {
    const bool is_well = program->count() != 0
                             ? doctor_program(flags->program, flags->gpus, flags->output)
                             : doctor_machine(*flags);
    if (comm_world().any(!is_well) && comm_world().is_root()) throw ProblemFound();
  });
}

}  // namespace kernwell::cli
