#include "cli/graph/analysis.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/parallel.hpp"
#include "cli/commands.hpp"
#include "cli/graph/cluster_report.hpp"
#include "cli/graph/gunrock_flags.hpp"
#include "cli/graph/output_files.hpp"
#include "cli/job/job.hpp"
#include "runtime/device_state.hpp"

namespace kernwell::cli {
namespace {

struct Runs {
  Findings last;
  RunReport::Seconds seconds;
  std::vector<double> each;
  std::optional<bool> are_valid;
};

void choose_reading(const CLI::App& command, const Analysis& analysis, GraphFlags& flags) {
  ReadOptions& read = flags.input.read;
  if (analysis.uses_direction())
    flags.input.default_direction(command, ReadOptions::Direction::from_file);
  // Weights that play no part are not read, so they may be anything. XML and binary copies keep
  // them.
  const bool keeps_weights =
      names_xml(flags.output) || flags.input.stores_binary_copy || flags.input.reads_binary_copy;
  if (!analysis.uses_weights() && !keeps_weights && read.weight_column.empty())
    read.unweighted = true;
}

Runs run_all(const Analysis& analysis, const CsrGraph& graph, const GraphFlags& flags,
             const Monitor& monitor) {
  Analyzer analyzer(graph, flags.device, flags.advance_mode);
  Runs runs;
  for (unsigned run = 1; run <= flags.runs; ++run) {
    runs.last = analysis.run(analyzer, run == 1 ? monitor : Monitor{.progress = monitor.progress});
    const auto [prepare, transfer, compute, collect] = runs.last.run.seconds;
    runs.each.push_back(compute);
    runs.seconds = {runs.seconds.prepare + prepare, runs.seconds.transfer + transfer,
                    runs.seconds.compute + compute, runs.seconds.collect + collect};
    if (!flags.validates(run) || runs.are_valid == false) continue;
    Analyzer serial(graph, {.selector = "cpu", .threads = 1});
    runs.are_valid = analysis.run(serial, {}).columns == runs.last.columns;
  }
  return runs;
}

std::string gunrocks_lines(const Runs& runs) {
  std::string text;
  for (std::size_t run = 0; run < runs.each.size(); ++run)
    text += fmt::format("Run {} elapsed: {:.6f} ms\n", run, runs.each[run] * 1e3);
  if (runs.are_valid) text += *runs.are_valid ? "Validity: PASS\n" : "Validity: FAIL\n";
  return text;
}

void analyse(const CLI::App& command, Analysis& analysis, GraphFlags flags) {
  detail::Stopwatch step;
  analysis.check(flags);
  const bool is_standard_output_taken = check_output_files(flags);
  if (!comm_world().is_root()) return;
  Console console(flags.report.quiet, flags.report.verbosity);
  const Monitor monitor = flags.input.read.monitor = console.monitor();
  if (!comm_world().is_alone()) {
    detail::log(monitor, LogLevel::warning,
                fmt::format("{} is not distributed, so it runs on one of the {} ranks",
                            command.get_name(), comm_world().size()));
    detail::local_rank() = {};  // The other ranks leave their cores to this one.
  }

  graph::LoadedGraph loaded = flags.input.load();
  check_ids(flags, loaded.ids);
  analysis.resolve(flags, loaded);
  const double read_seconds = step.lap();
  const Runs runs = run_all(analysis, loaded.csr, flags, monitor);
  console.erase_bar();
  const double run_seconds = step.lap();
  if (runs.are_valid != false) {
    detail::with_threads(flags.device.threads, [&] {
      write_columns(flags, loaded, columns_of(runs.last, loaded.ids), monitor);
    });
  }
  const double write_seconds = step.lap();
  const double total = read_seconds + run_seconds + write_seconds;

  nlohmann::ordered_json document = graph_as_json(loaded.ids.count, loaded.summary);
  document["algorithm"] = command.get_name();
  document.update(as_json(runs.last, loaded.ids));
  if (runs.each.size() > 1) document["run_seconds"] = runs.each;
  if (runs.are_valid) document["valid"] = *runs.are_valid;
  document["peak_device_bytes"] = runs.last.run.peak_device_bytes;
  const auto [prepare, transfer, compute, collect] = runs.seconds;
  document = with_run_keys(std::move(document), runs.last.run.device, flags.device.threads,
                           {{"read", read_seconds},
                            {"prepare", prepare},
                            {"transfer", transfer},
                            {"compute", compute},
                            {"collect", collect},
                            {"write", write_seconds},
                            {"total", total}});
  document["ranks"] = 1;
  const std::string text =
      graph_as_text(loaded.ids.count, loaded.summary) +
      fmt::format(
          "device       {}\nseconds      {:.3f} in all: read {:.3f}, transfer {:.3f}, compute "
          "{:.3f}\n",
          detail::label(runs.last.run.device), total, read_seconds, transfer, compute) +
      (flags.uses_gunrock_flags ? gunrocks_lines(runs) : "") + as_text(runs.last, loaded.ids);
  publish(flags, document, text, is_standard_output_taken, monitor);
  if (runs.are_valid == false) throw ProblemFound();
}

}  // namespace

void add_analysis(CLI::App& command, const std::shared_ptr<Analysis>& analysis) {
  const auto flags = std::make_shared<GraphFlags>();
  const auto choices = std::make_shared<GunrockChoices>();
  command
      .add_option(
          "-o,--output", flags->output,
          "Write a row for each vertex, as TSV, .csv, .graphml or .gexf; - is standard output")
      ->type_name("FILE");
  analysis->add_flags(command);
  add_device_choice(command, flags->device);
  add_graph_input(command, flags->input);
  add_output_flags(command, flags->report);
  add_gunrock_options(command, *flags, *choices);
  command.callback([&command, flags, choices, analysis] {
    flags->input.resolve(command);
    refuse_empty_names(command, {"-o"});
    apply_gunrock_options(command, *choices, *flags);
    choose_reading(command, *analysis, *flags);
    analyse(command, *analysis, *flags);
  });
}

}  // namespace kernwell::cli
