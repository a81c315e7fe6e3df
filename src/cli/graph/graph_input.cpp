#include "cli/graph/graph_input.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <filesystem>

#include "base/parallel.hpp"
#include "base/reporting.hpp"
#include "cli/commands.hpp"
#include "graph/generators/random_graph.hpp"
#include "graph/io/binary_graph.hpp"
#include "io/output_file.hpp"

namespace kernwell::cli {
namespace {

namespace fs = std::filesystem;
using Direction = ReadOptions::Direction;
using Format = ReadOptions::Format;
using Kind = graph::RandomGraph::Kind;

std::optional<Kind> generator_named(const std::string& type) {
  if (type == "rmat") return Kind::rmat;
  if (type == "rgg") return Kind::geometric;
  if (type == "smallworld") return Kind::small_world;
  return std::nullopt;
}

bool is_type(const std::string& word) {
  return word == "market" || word == "csv" || generator_named(word);
}

graph::RandomGraph random_graph_of(const GraphInput& input) {
  if (!(input.edge_factor >= 0 && input.edge_factor <= 1e9))
    throw UsageError("--graph-edgefactor must lie from 0 to 1e9");
  const std::uint64_t vertices =
      input.nodes != 0 ? input.nodes : std::uint64_t{1} << std::min(input.scale, 32U);
  const double edges = std::min(input.edge_factor * static_cast<double>(vertices), 0x1p63);
  return {generator_named(input.type).value_or(Kind::rmat), vertices,
          input.edges.value_or(static_cast<std::uint64_t>(edges)), input.seed};
}

// A fingerprint of the source file and the read options, by which a stale binary copy is noticed.
std::string origin_of(const GraphInput& input) {
  const ReadOptions& read = input.read;
  std::error_code absent;
  const std::uintmax_t bytes = fs::file_size(input.file, absent);
  if (absent)
    throw FileError(fmt::format("a binary copy needs a file beside it, and {}: {}", input.file,
                                absent.message()));
  return fmt::format(
      "{} {} {} {} {} {} {}\n{}\n{}\n{}{}", bytes,
      fs::last_write_time(input.file).time_since_epoch().count(), read.unweighted,
      read.remove_self_loops, read.count_repeats, read.header ? static_cast<int>(*read.header) : -1,
      static_cast<int>(read.format), read.source_column, read.target_column, read.weight_column,
      read.direction != Direction::undirected
          ? fmt::format("\n{}", static_cast<int>(read.direction))
          : "");
}

std::optional<graph::LoadedGraph> load_copy(const std::string& path, const std::string& origin,
                                            const ReadOptions& read) {
  std::error_code absent;
  if (!fs::exists(path, absent)) return std::nullopt;
  std::string fault = path + " is of another file, or other options";
  try {
    graph::LoadedGraph copy = graph::load_graph(path, {.direction = read.direction});
    copy.summary.notes.push_back("read the binary copy " + path);
    if (copy.origin == origin) return copy;
  } catch (const FileError& error) {
    fault = error.what();
  }
  detail::log(read.monitor, LogLevel::warning, "the binary copy is not used: " + fault);
  return std::nullopt;
}

graph::LoadedGraph load_file(const GraphInput& input, const mpi::Communicator& ranks,
                             const graph::Foresight& on_unweighted) {
  if (!input.reads_binary_copy && !input.stores_binary_copy)
    return graph::load_graph(input.file, input.read, ranks, on_unweighted);
  const std::string path =
      (input.binary_prefix.empty() ? input.file : input.binary_prefix) + ".kwg";
  const std::string origin = origin_of(input);
  if (input.reads_binary_copy) {
    if (auto copy = load_copy(path, origin, input.read)) return std::move(*copy);
  }
  graph::LoadedGraph loaded = graph::load_graph(input.file, input.read);
  if (input.stores_binary_copy) {
    io::protect_input(input.file, path);
    io::OutputFile copy(path);
    graph::write_binary_graph(copy.stream(), loaded, origin);
    copy.commit();
  }
  return loaded;
}

void add_gunrock_input(CLI::App& command, GraphInput& input) {
  const auto count = [&](const char* name, auto& value, auto least, const char* help) {
    return add_count<std::decay_t<decltype(value)>>(command, name, value, least, help);
  };
  for (CLI::Option* option :
       {command.add_option("--graph-type", input.type, "market, csv, rmat, rgg or smallworld"),
        command.add_option("--graph-file", input.file, "The file to read"),
        count("--graph-scale", input.scale, 0U, "A generated graph has 2^N vertices")
            ->capture_default_str(),
        command.add_option("--graph-edgefactor", input.edge_factor, "Its edges a vertex")
            ->capture_default_str(),
        count("--graph-nodes", input.nodes, 1U, "Its vertices, in place of the scale"),
        command
            .add_option_function<std::string>(
                "--graph-edges",
                [&input](const std::string& text) {
                  input.edges = detail::parse_unsigned(text);
                  if (!input.edges) throw UsageError("--graph-edges takes a whole number");
                },
                "Its edges, in place of the factor")
            ->type_name("N"),
        count("--graph-seed", input.seed, 0U, "Its seed"),
        command.add_flag_function(
            "--remove-duplicate-edges",
            [&input](std::int64_t votes) { input.read.count_repeats = votes <= 0; },
            "=false weighs a pair by its repeats"),
        command.add_flag("--read-from-binary", input.reads_binary_copy,
                         "Use PREFIX.kwg, if it is fresh"),
        command.add_flag("--store-to-binary", input.stores_binary_copy, "Write PREFIX.kwg"),
        command.add_option("--binary-prefix", input.binary_prefix, "By default the file's name")}) {
    option->group(gunrock_group);
  }
}

}  // namespace

void GraphInput::resolve(const CLI::App& command) {
  denies_undirected = command.count("--undirected") != 0 && !command["--undirected"]->as<bool>();
  if (!words.empty() && type.empty() && is_type(words.front())) {
    type = words.front();
    words.erase(words.begin());
  }
  if (!type.empty() && !is_type(type))
    throw UsageError("--graph-type is market, csv, rmat, rgg or smallworld");
  if (!words.empty() && file.empty() && !is_generated()) {
    file = words.front();
    words.erase(words.begin());
  }
  if (!words.empty() || (is_generated() && !file.empty())) {
    throw UsageError(fmt::format("'{}' is one input too many; see --help",
                                 words.empty() ? file : words.front()));
  }
  // In "--weight FILE", the parser takes the file for a column.
  if (std::error_code absent; file.empty() && fs::exists(read.weight_column, absent))
    file = std::exchange(read.weight_column, "3");
  if (!type.empty() && command.count("--remove-self-loops") == 0)
    read.remove_self_loops = true;  // As Gunrock does.
  if (type == "market") read.format = Format::matrix_market;
  if (type == "csv") read.format = Format::edge_list;
  if (is_generated() || !file.empty()) return;
  if (isatty(STDIN_FILENO) != 0) throw UsageError("name a graph's FILE; see --help");
  file = "-";
}

void GraphInput::default_direction(const CLI::App& command, Direction direction) {
  if (denies_undirected) direction = Direction::directed;
  if (command.count("--directed") == 0 && (denies_undirected || command.count("--undirected") == 0))
    read.direction = direction;
}

bool GraphInput::is_generated() const { return generator_named(type).has_value(); }

std::uint64_t GraphInput::estimated_arcs() const {
  if (is_generated()) return 2 * random_graph_of(*this).edges;
  const std::uintmax_t bytes_per_arc = graph::has_compression_suffix(file) ? 2 : 8;
  std::error_code unknown;
  const std::uintmax_t bytes = fs::file_size(file, unknown);
  return unknown ? 0 : bytes / bytes_per_arc;
}

graph::LoadedGraph GraphInput::load(const mpi::Communicator& ranks,
                                    const graph::Foresight& on_unweighted) const {
  if (!ranks.is_alone() && (reads_binary_copy || stores_binary_copy))
    throw UsageError("no rank has the whole graph; make its binary copy with `kernwell convert`");
  return detail::with_threads(read.threads, [&] {
    return is_generated() ? graph::generate_graph(random_graph_of(*this), read, ranks)
                          : load_file(*this, ranks, on_unweighted);
  });
}

void add_reading_flags(CLI::App& command, ReadOptions& read) {
  add_threads(command, read.threads);
  add_choice(
      command, "--format", read.format,
      {{"market", Format::matrix_market}, {"metis", Format::metis}, {"edges", Format::edge_list}},
      "By default the file's content and name tell");
  command
      .add_option("--source", read.source_column,
                  "An edge list's column of one end, by name or number")
      ->type_name("COLUMN");
  command.add_option("--target", read.target_column, "Of the other end")->type_name("COLUMN");
  command.add_option("--weight", read.weight_column, "Of the weights; alone, the third")
      ->type_name("[COLUMN]")
      ->expected(0, 1)
      ->default_str("3");
  command.add_flag("--unweighted", read.unweighted, "Ignore the file's weights");
  command.add_flag(
      "--remove-self-loops", read.remove_self_loops,
      "Drop edges from a vertex to itself; the default only after Gunrock's input words");
  CLI::Option* directed = command.add_flag_function(
      "--directed",
      [&read](std::int64_t votes) {
        read.direction = votes > 0 ? Direction::directed : Direction::undirected;
      },
      "Each row is an arc, from its first vertex to its second");
  command.add_flag("--undirected")
      ->description("Each row is an edge, whatever the file says")
      ->excludes(directed);
  // Bound to an optional, CLI11 would set it even when the flag is absent.
  command.add_flag_function(
      "--header", [&read](std::int64_t votes) { read.header = votes > 0; },
      "=true or =false says whether an edge list has a header row");
}

void add_graph_input(CLI::App& command, GraphInput& input) {
  command.add_option("FILE", input.words,
                     "Matrix Market, METIS, GraphML, GEXF, an edge list or a binary graph, plain "
                     "or compressed; - is standard "
                     "input. Or as for Gunrock: market FILE, csv FILE, rmat, rgg or smallworld");
  add_reading_flags(command, input.read);
  add_gunrock_input(command, input);
}

}  // namespace kernwell::cli
