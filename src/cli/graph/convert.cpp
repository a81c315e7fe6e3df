#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/parallel.hpp"
#include "cli/commands.hpp"
#include "cli/graph/cluster_report.hpp"
#include "cli/graph/graph_input.hpp"
#include "cli/job/job.hpp"
#include "graph/io/binary_graph.hpp"
#include "io/output_file.hpp"

namespace kernwell::cli {
namespace {

struct ConvertFlags {
  GraphInput input;
  std::string output;
  OutputFlags report;
};

// Without -o, the last positional argument is the output, unless it is the FILE of "market FILE".
void take_output_from_words(ConvertFlags& flags) {
  std::vector<std::string>& words = flags.input.words;
  const bool names_type = !words.empty() && (words.front() == "market" || words.front() == "csv");
  if (words.size() != (names_type ? 3 : 2))
    throw UsageError("name the binary graph to write, as in -o graph.kwg");
  flags.output = words.back();
  words.pop_back();
  // Do not overwrite a second input, as when a shell's "*" matches two files.
  std::error_code absent;
  if (!flags.output.ends_with(".kwg") && std::filesystem::is_regular_file(flags.output, absent)) {
    throw UsageError("convert reads one graph; to replace " + flags.output + ", name it with -o");
  }
}

// Refuses an extension that would suggest another format to programs and people.
void check_extension(const std::string& output) {
  const std::string extension = std::filesystem::path(output).extension();
  if (detail::is_one_of(detail::lower_case(extension), {"", ".kwg", ".bin", ".tmp"})) return;
  throw UsageError(fmt::format(
      "convert writes only Kernwell's binary graphs, and no {} file; end the name in .kwg",
      detail::printable(extension)));
}

void run(const CLI::App& command, ConvertFlags flags) {
  if (flags.output.empty()) take_output_from_words(flags);
  flags.input.resolve(command);
  flags.input.default_direction(command, ReadOptions::Direction::both);
  check_extension(flags.output);
  io::protect_input(flags.input.file, flags.output);
  const bool takes_standard_output = check_output(flags.output);
  if (takes_standard_output && flags.report.json)
    throw UsageError("--json and -o - both need standard output");
  Console console(flags.report.quiet, flags.report.verbosity);
  flags.input.read.monitor = console.monitor();
  graph::LoadedGraph loaded = flags.input.load();
  if (flags.input.read.direction == ReadOptions::Direction::undirected)
    loaded.stated = graph::Stated::undirected;
  console.erase_bar();

  io::OutputFile output(flags.output);
  detail::with_threads(flags.input.read.threads,
                       [&] { graph::write_binary_graph(output.stream(), loaded, ""); });
  output.commit();
  if (flags.report.json) return print_json(graph_as_json(loaded.ids.count, loaded.summary));
  if (flags.report.quiet) return;
  print_summary(graph_as_text(loaded.ids.count, loaded.summary), takes_standard_output);
}

}  // namespace

void add_convert(CLI::App& app) {
  const auto flags = std::make_shared<ConvertFlags>();
  CLI::App& command = *app.add_subcommand("convert", "Write a graph in a form that loads at once");
  command.add_option("-o,--output", flags->output, "The binary graph, such as graph.kwg")
      ->type_name("FILE");
  add_graph_input(command, flags->input);
  add_output_flags(command, flags->report);
  command.callback([&command, flags] { run(command, *flags); });
}

}  // namespace kernwell::cli
