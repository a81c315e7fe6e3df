#include <fmt/core.h>

#include <filesystem>
#include <future>
#include <kernwell/graph_file.hpp>
#include <kernwell/louvain.hpp>
#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/output_file.hpp"
#include "graph/estimates.hpp"
#include "runtime/device_state.hpp"
#include "runtime/reporting.hpp"

namespace kernwell::cli {
namespace {

struct LouvainFlags {
  std::string input;
  std::string output;
  OutputFlags report;
  DeviceRequest device;
  ReadOptions read{.remove_self_loops = true};
  LouvainOptions louvain;
};

struct Times {
  double read = 0;
  double write = 0;
  double total = 0;
};

nlohmann::ordered_json as_json(const LouvainFlags& flags, const ReadSummary& summary,
                               const Communities& found, const Times& times) {
  return {{"vertices", found.labels.size()},
          {"edges", summary.edges},
          {"weighted", summary.weighted},
          {"merged_rows", summary.merged_rows},
          {"dropped_self_loops", summary.dropped_self_loops},
          {"notes", summary.notes},
          {"communities", found.count},
          {"modularity", found.modularity},
          {"levels", found.levels},
          {"resolution", flags.louvain.resolution},
          {"seed", flags.louvain.seed},
          {"device", found.device.id},
          {"device_name", found.device.name},
          {"peak_device_bytes", found.peak_device_bytes},
          {"seconds",
           {{"read", times.read},
            {"prepare", found.seconds.prepare},
            {"transfer", found.seconds.transfer},
            {"cluster", found.seconds.cluster},
            {"write", times.write},
            {"total", times.total}}}};
}

std::string as_text(const ReadSummary& summary, const Communities& found, const Times& times) {
  std::string text = fmt::format("graph        {} vertices, {} {} edges\n", found.labels.size(),
                                 summary.edges, summary.weighted ? "weighted" : "unweighted");
  for (const std::string& note : summary.notes) text += fmt::format("             {}\n", note);
  return text + fmt::format(
                    "communities  {}\nmodularity   {:.6f}\ndevice       {}\n"
                    "seconds      {:.3f} in all: read {:.3f}, transfer {:.3f}, cluster {:.3f}\n",
                    found.count, found.modularity, detail::label(found.device), times.total,
                    times.read, found.seconds.transfer, found.seconds.cluster);
}

// Starts the device that the job is likely to get while the file is being read. It stays started
// for as long as the result is held; any failure is left for the real selection to report.
std::future<Device> warm_up(const LouvainFlags& flags) {
  std::error_code unknown;
  const std::uintmax_t bytes = std::filesystem::file_size(flags.input, unknown);
  constexpr std::uintmax_t bytes_per_arc = 8;
  DeviceRequest request = flags.device;
  request.cpu_seconds = graph::cpu_seconds(0, unknown ? 0 : bytes / bytes_per_arc);
  return std::async(std::launch::async, [request] { return Device(request); });
}

void check_paths(const LouvainFlags& flags) {
  std::error_code absent;
  if (flags.output != "-" && std::filesystem::is_regular_file(flags.output, absent) &&
      std::filesystem::equivalent(flags.input, flags.output, absent)) {
    throw UsageError("-o names the input file; choose another name for the labels");
  }
}

void run(LouvainFlags flags) {
  detail::Stopwatch whole;
  check_paths(flags);
  std::optional<OutputFile> output;
  if (!flags.output.empty()) output.emplace(flags.output);
  const bool labels_take_stdout = output && output->is_standard_output();
  if (labels_take_stdout && flags.report.json) {
    throw UsageError("--json and -o - both need standard output; write the labels to a file");
  }
  Console console(flags.report.quiet, flags.report.verbosity);
  flags.read.monitor = flags.louvain.monitor = console.monitor();
  flags.read.threads = flags.device.threads;

  Times times;
  detail::Stopwatch step;
  const std::future<Device> warm = warm_up(flags);
  const GraphFile file(flags.input, flags.read);
  times.read = step.lap();
  const Communities found = louvain(file.csr(), flags.louvain, flags.device);
  console.erase_bar();
  step.lap();
  if (output) {
    file.write_labels(output->stream(), found.labels);
    output->commit();
  }
  times.write = step.lap();
  times.total = whole.lap();

  if (flags.report.json) return print_json(as_json(flags, file.summary(), found, times));
  if (flags.report.quiet) return;
  const std::string text = as_text(file.summary(), found, times);
  if (!labels_take_stdout) return print(text);
  std::fputs(text.c_str(), stderr);
}

void add_reading_flags(CLI::App& command, ReadOptions& read) {
  command.add_flag("--unweighted", read.unweighted, "Ignore the file's weights");
  command
      .add_option("--weight", read.weight_column,
                  "An edge list's column of weights, by name or number; alone, the third")
      ->type_name("[COLUMN]")
      ->expected(0, 1)
      ->default_str("3");
  command.add_flag("--remove-self-loops", read.remove_self_loops,
                   "On by default; =false keeps self-loops");
  // Bound to an optional, CLI11 would set it even when the flag is absent.
  command.add_flag_function(
      "--header", [&read](std::int64_t votes) { read.header = votes > 0; },
      "=true or =false says whether an edge list has a header row");
}

}  // namespace

void add_louvain(CLI::App& app) {
  const auto flags = std::make_shared<LouvainFlags>();
  CLI::App& command = *app.add_subcommand("louvain", "Find a graph's communities");
  command
      .add_option("FILE", flags->input,
                  "A Matrix Market file or an edge list, plain or compressed; - is standard input")
      ->required();
  command.add_option("-o,--output", flags->output, "Write the labels here; - is standard output")
      ->type_name("FILE");
  command.add_option("--device", flags->device.selector,
                     "auto (default), cpu, gpu, cuda[:N], opencl[:N], a number, or part of a name");
  add_allow_unsupported(command, flags->device.allow_unsupported);
  add_count(command, "--threads", flags->device.threads, 1U, "Default: every core allowed");
  command
      .add_option("--resolution", flags->louvain.resolution,
                  "Above 1 gives smaller communities, below 1 larger ones")
      ->capture_default_str();
  add_count(command, "--seed", flags->louvain.seed, std::uint64_t{0},
            "Another seed gives another result")
      ->capture_default_str();
  add_count(command, "--max-passes", flags->louvain.max_passes, 1U, "The most levels")
      ->capture_default_str();
  add_count(command, "--max-iters", flags->louvain.max_iterations, 1U,
            "The most iterations a level")
      ->capture_default_str();
  add_reading_flags(command, flags->read);
  add_output_flags(command, flags->report);
  command.callback([flags] { run(*flags); });
}

}  // namespace kernwell::cli
