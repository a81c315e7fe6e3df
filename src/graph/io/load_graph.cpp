// Tells a file's format, and hands it to that format's reader.
#include <fmt/format.h>

#include <unordered_map>

#include "graph/io/binary_graph.hpp"
#include "graph/io/loaded_graph.hpp"
#include "graph/io/metis.hpp"
#include "runtime/text.hpp"

namespace kernwell::graph {
namespace {

using Format = ReadOptions::Format;

Format format_of(const TextFile& file, const ReadOptions& options) {
  // What a failed download, or a failed command before a pipe, leaves behind.
  if (file.head().empty()) throw file.error(1, "the file is empty");
  if (options.format != Format::automatic) return options.format;
  if (is_matrix_market(file)) return Format::matrix_market;
  refuse_other_formats(file);
  return is_metis(file) ? Format::metis : Format::edge_list;
}

void note_rows(const RowFacts& facts, std::vector<std::string>& notes) {
  if (facts.first_name && facts.numeric_ends != 0) {
    notes.push_back(fmt::format("took all ids as names, because line {} has {} among numbers",
                                facts.first_name->line, facts.first_name->text));
  }
  if (facts.skipped_lines != 0) {
    notes.push_back(fmt::format("skipped {} among the edges as comments or repeats of the header",
                                detail::counted(facts.skipped_lines, "line")));
  }
}

void note_case_twins(const std::vector<std::string>& names, std::vector<std::string>& notes) {
  std::unordered_map<std::string, std::string_view> capitalised;
  const auto twin_of = [&](const std::string& name) {
    std::string lower = detail::lower_case(name);
    if (lower != name) return capitalised.try_emplace(std::move(lower), name).first->second;
    const auto found = capitalised.find(name);
    return found != capitalised.end() ? found->second : std::string_view(name);
  };
  // In bytewise order, a name comes before its lower case.
  const auto second =
      std::ranges::find_if(names, [&](const std::string& name) { return twin_of(name) != name; });
  if (second == names.end()) return;
  notes.push_back(fmt::format("kept names apart that differ only in letter case, such as {} and {}",
                              in_quotes(twin_of(*second)), in_quotes(std::string_view(*second))));
}

LoadedGraph load_text(TextFile& file, const ReadOptions& options) {
  const Format format = format_of(file, options);
  if (format != Format::edge_list && !(options.source_column + options.target_column).empty()) {
    throw file.error(1, "--source and --target choose columns of an edge list, which this is not");
  }
  if (format == Format::metis) return read_metis(file, options);
  Layout layout = format == Format::edge_list ? edge_list_layout(file, options)
                                              : matrix_market_layout(file, options);
  NameTable names;
  FileRows rows = layout.array ? read_matrix_array(file, layout, options.monitor)
                               : read_rows(file, layout, names, options.monitor);
  note_rows(rows.facts, layout.notes);
  VertexIds ids = layout.matrix_size ? VertexIds{*layout.matrix_size, {}, {}}
                                     : index_vertices(rows, names, file.ranks());
  note_case_twins(ids.names, layout.notes);
  return assemble_graph(std::move(rows.blocks), std::move(ids), layout.weight.has_value(), options,
                        std::move(layout.notes), file.ranks());
}

}  // namespace

LoadedGraph load_graph(const std::string& path, const ReadOptions& options,
                       const primitives::Ranks& ranks) {
  if (options.unweighted && !options.weight_column.empty()) {
    throw UsageError("--weight and --unweighted exclude each other");
  }
  files::InputFile input(path);
  std::string_view place = ":1";
  try {
    const bool is_binary = input.starts_with(binary_graph_magic);
    place = "";
    if (is_binary) return read_binary_graph(input, options, ranks);
    TextFile file(input, ranks);
    return load_text(file, options);
  } catch (const FileError&) {
    throw;
  } catch (const Stopped&) {
    throw;
  } catch (const Error& error) {
    throw FileError(fmt::format("{}{}: {}", input.name(), place, error.what()));
  }
}

}  // namespace kernwell::graph
