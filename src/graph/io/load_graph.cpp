// Detects a file's format, and hands it to that format's reader.
#include <fmt/format.h>

#include "base/reporting.hpp"
#include "base/text.hpp"
#include "graph/io/binary_graph.hpp"
#include "graph/io/loaded_graph.hpp"
#include "graph/io/table/rows.hpp"
#include "graph/io/xml/xml_graph.hpp"

namespace kernwell::graph {
namespace {

using Format = ReadOptions::Format;

Format format_of(const TextFile& file, const ReadOptions& options) {
  // A failed download, or a failed command before a pipe, often leaves an empty file.
  if (file.head().empty()) throw file.error(1, "the file is empty");
  if (options.format != Format::automatic) return options.format;
  if (is_matrix_market(file)) return Format::matrix_market;
  refuse_other_formats(file);
  return is_metis(file) ? Format::metis : Format::edge_list;
}

// Checks the guess about a first row that could be a header or an edge. An edge's ids nearly always
// recur in other edges, and a header's words do not.
void check_doubtful_row(const TextFile& file, const Layout& layout, FileRows& rows,
                        const VertexIds& ids) {
  const SampleRow& row = *layout.ambiguous_row;
  const std::array words{ids.names.index_of(row[0]), ids.names.index_of(row[1])};
  const auto has_other_edge = [&](EdgeBlock& block) {
    const auto is_word = [&](std::size_t end) {
      return std::ranges::count(words, block.ends()[end]) != 0;
    };
    for (std::size_t i = 0; i < block.count; ++i) {
      if (is_word(2 * i) != is_word(2 * i + 1)) return true;
    }
    return false;
  };
  const bool recurs = std::ranges::min(words) < ids.names.size() &&
                      file.ranks().any(std::ranges::any_of(rows.blocks, has_other_edge));
  if (recurs == layout.header.empty()) return;
  throw file.error(row.line, fmt::format("{} and {} could be a header or an edge; say "
                                         "--header=true or --header=false",
                                         in_quotes(row[0]), in_quotes(row[1])));
}

void note_rows(const RowFacts& facts, const VertexIds& ids, Layout& layout) {
  if (const auto& name = facts.ids.first[IdFacts::name]; name && facts.numeric_ends != 0) {
    (facts.numeric_ends > facts.rows ? layout.warnings : layout.notes)
        .push_back(fmt::format("took all ids as names, because line {} has {} among numbers",
                               name->line, in_quotes(name->text)));
  }
  if (const auto doubt = facts.ids.warning())
    layout.warnings.push_back(fmt::format("the edge in line {} {}", doubt->line, doubt->text));
  if (const auto twins = warning_of_case(ids.names)) layout.warnings.push_back(*twins);
  if (facts.skipped_lines == 0) return;
  const std::string skipped = fmt::format("skipped {} as comments or repeats of the header",
                                          detail::counted(facts.skipped_lines, "line"));
  if (!facts.skipped_row) return layout.notes.push_back(skipped);
  layout.warnings.push_back(fmt::format("{}, such as line {}: {}", skipped, facts.skipped_row->line,
                                        facts.skipped_row->text));
}

LoadedGraph load_text(TextFile& file, const ReadOptions& options, const Foresight& on_unweighted) {
  const Format format = format_of(file, options);
  if (format != Format::edge_list && !(options.source_column + options.target_column).empty()) {
    throw file.error(1, "--source and --target choose columns of an edge list, which this is not");
  }
  if (format == Format::metis) return read_metis(file, options);
  Layout layout = format == Format::edge_list ? edge_list_layout(file, options)
                                              : matrix_market_layout(file, options);
  if (on_unweighted && !layout.weight) on_unweighted();
  NameTable names;
  FileRows rows = layout.array ? read_matrix_array(file, layout, options.monitor)
                               : read_rows(file, layout, names, options.monitor);
  VertexIds ids = layout.matrix_size ? VertexIds{*layout.matrix_size, {}, {}}
                                     : index_vertices(rows, names, file.ranks());
  if (layout.ambiguous_row) check_doubtful_row(file, layout, rows, ids);
  if (!layout.weight_key.empty() && rows.facts.weighted_rows == 0) {
    if (!options.weight_column.empty())
      throw Error("no edge has the attribute " + in_quotes(layout.weight_key));
    layout.weight.reset();
    for (EdgeBlock& block : rows.blocks) block.weights = {};
  }
  note_rows(rows.facts, ids, layout);
  for (const std::string& warning : layout.warnings) {
    detail::log(options.monitor, LogLevel::warning, file.name() + ": " + warning);
    layout.notes.push_back(warning);
  }
  return assemble_graph(std::move(rows.blocks), std::move(ids), layout.weight.has_value(), options,
                        std::move(layout.notes), file.ranks(), {layout.stated});
}

}  // namespace

LoadedGraph load_graph(const std::string& path, const ReadOptions& options,
                       const mpi::Communicator& ranks, const Foresight& on_unweighted) {
  if (options.unweighted && !options.weight_column.empty()) {
    throw UsageError("--weight and --unweighted exclude each other");
  }
  io::InputFile input(path);
  std::string_view place = ":1";
  try {
    const bool is_binary = input.peek(binary_graph_magic.size()) == binary_graph_magic;
    const bool is_markup = options.format == Format::automatic && is_xml(input);
    place = "";
    if (is_markup) return read_xml_graph(input, options, ranks);
    if (is_binary) return read_binary_graph(input, options, ranks);
    TextFile file(input, ranks);
    return load_text(file, options, on_unweighted);
  } catch (const FileError&) {
    throw;
  } catch (const Stopped&) {
    throw;
  } catch (const Error& error) {
    throw FileError(fmt::format("{}{}: {}", input.name(), place, error.what()));
  }
}

}  // namespace kernwell::graph
