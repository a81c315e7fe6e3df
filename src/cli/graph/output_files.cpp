#include "cli/graph/output_files.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

#include "base/reporting.hpp"
#include "cli/job/job.hpp"
#include "graph/io/xml/xml_graph.hpp"
#include "io/output_file.hpp"

namespace kernwell::cli {

std::string suffix_of(const std::string& path) {
  return detail::lower_case(std::filesystem::path(path).extension().string());
}

bool names_xml(const std::string& path) {
  return detail::is_one_of(suffix_of(path), {".graphml", ".gexf"});
}

char separator_for(const std::string& path) { return suffix_of(path) == ".csv" ? ',' : '\t'; }

void refuse_empty_names(const CLI::App& command, std::initializer_list<const char*> flags) {
  for (const char* flag : flags) {
    if (command.count(flag) != 0 && command.get_option(flag)->results().back().empty())
      throw UsageError(fmt::format("the name after {} is empty", flag));
  }
}

bool check_output_files(const GraphFlags& flags,
                        std::vector<std::pair<const char*, std::string>> others) {
  others.emplace(others.begin(), "-o", flags.output);
  others.emplace_back("--jsonfile", flags.json_file);
  std::string_view on_standard_output = flags.report.json ? "--json" : "";
  std::map<std::filesystem::path, const char*> named;
  for (const auto& [flag, path] : others) {
    if (path.empty()) continue;
    io::protect_input(flags.input.file, path);
    if (check_output(path)) {
      if (!on_standard_output.empty())
        throw UsageError(fmt::format("{} and {} - both need standard output; write to a file",
                                     on_standard_output, flag));
      on_standard_output = flag;
    }
    if (const auto [other, is_new] = named.emplace(io::resolved(path), flag); !is_new)
      throw UsageError(fmt::format("{} and {} name one file", other->second, flag));
  }
  return !on_standard_output.empty() && !flags.report.json;
}

void check_ids(const GraphFlags& flags, const graph::VertexIds& ids) {
  if (names_xml(flags.output)) graph::require_xml_names(ids);
}

void write_columns(const GraphFlags& flags, const graph::LoadedGraph& loaded,
                   const std::vector<graph::VertexColumn>& columns, const Monitor& monitor) {
  if (flags.output.empty() || !comm_world().is_root()) return;
  if (graph::has_compression_suffix(flags.output))
    detail::log(
        monitor, LogLevel::warning,
        "the output is plain TSV despite that name; to compress it, pipe -o - through gzip");
  io::OutputFile output(flags.output);
  if (suffix_of(flags.output) == ".graphml") {
    graph::write_graphml(output.stream(), loaded, columns);
  } else if (suffix_of(flags.output) == ".gexf") {
    graph::write_gexf(output.stream(), loaded, columns);
  } else {
    graph::write_labels(output.stream(), loaded.ids, columns, separator_for(flags.output));
  }
  output.commit();
}

void publish(const GraphFlags& flags, const nlohmann::ordered_json& document,
             const std::string& text, bool is_standard_output_taken, const Monitor& monitor) {
  if (!flags.ignored_flags.empty())
    detail::log(
        monitor, LogLevel::warning,
        fmt::format("accepted, but with no effect: {}", fmt::join(flags.ignored_flags, ", ")));
  if (!flags.json_file.empty()) {
    io::OutputFile file(flags.json_file);
    file.stream() << json_text(document);
    file.commit();
  }
  if (flags.report.json) return print_json(document);
  if (!flags.report.quiet) print_summary(text, is_standard_output_taken);
}

}  // namespace kernwell::cli
