#include "graph/io/binary_graph.hpp"

#include <fmt/format.h>

#include <array>
#include <cstring>
#include <ostream>

#include "base/text.hpp"
#include "graph/csr_builder.hpp"
#include "graph/fixed_point.hpp"
#include "io/streams/sections.hpp"

namespace kernwell::graph {
namespace {

using io::bytes_of;
using std::uint32_t;
using std::uint64_t;

using Direction = ReadOptions::Direction;

// Version 1 ends before `lengths`.
enum Section {
  offsets,
  targets,
  weights,
  numbers,
  names,
  origin,
  lengths,
  arc_offsets,
  arc_targets,
  arc_weights,
  arc_lengths,
  section_count
};

struct Header {
  static constexpr uint32_t own_version = 2;
  std::array<char, binary_graph_magic.size()> magic{};
  uint32_t version = own_version;
  uint32_t is_weighted = 0;
  uint64_t loops = 0;
  uint64_t dropped_loops = 0;
  std::array<uint64_t, section_count> section_bytes{};
  Stated stated = Stated::nothing;
  uint32_t reserved = 0;

  [[nodiscard]] std::span<const uint64_t> sections() const {
    return std::span(section_bytes).first(version == 1 ? lengths : section_count);
  }
  [[nodiscard]] std::size_t bytes() const {
    return version == 1 ? offsetof(Header, section_bytes) + sections().size_bytes()
                        : sizeof(Header);
  }
};

[[noreturn]] void damaged(std::string_view how) {
  throw Error(fmt::format("the binary graph {}; copy it, or run kernwell convert, again", how));
}

template <class T>
std::span<const T> values_in(std::string_view bytes) {
  if (bytes.size() % sizeof(T) != 0) damaged("is inconsistent");
  return io::values_in<T>(bytes);
}

// Checks the header before the rest is read, since that may decompress to any size.
Header header_of(io::InputFile& input) {
  Header header;
  const std::string_view bytes = input.peek(sizeof header);
  constexpr std::size_t version_at = offsetof(Header, version);
  if (bytes.size() < version_at + sizeof header.version) damaged("is cut off");
  std::memcpy(&header.version, bytes.data() + version_at, sizeof header.version);
  if (header.version == 0 || header.version > Header::own_version) {
    throw Error(fmt::format(
        "the binary graph has format version {}, and this Kernwell reads up to {}; update Kernwell",
        header.version, Header::own_version));
  }
  if (bytes.size() < header.bytes()) damaged("is cut off");
  std::memcpy(&header, bytes.data(), header.bytes());
  if (header.stated > Stated::symmetric) damaged("is inconsistent");
  return header;
}

VertexIds ids_in(std::string_view number_bytes, std::string_view name_lines, uint32_t count) {
  const auto stored = values_in<uint32_t>(number_bytes);
  VertexIds ids{count, detail::HostArray<uint32_t>(stored.size()), NameList::of_lines(name_lines)};
  std::ranges::copy(stored, ids.numbers.begin());
  const std::size_t given = stored.size() + ids.names.size();
  if (given != 0 && (given != count || (!stored.empty() && !ids.names.empty())))
    damaged("is inconsistent");
  return ids;
}

void check_rows(const CsrGraph& csr, const Header& header) {
  const bool fits = !csr.offsets.empty() && csr.vertex_count() <= max_vertices &&
                    csr.offsets.front() == 0 && csr.offsets.back() == csr.targets.size() &&
                    csr.weights.size() == (header.is_weighted != 0 ? csr.targets.size() : 0) &&
                    (csr.lengths.empty() || csr.lengths.size() == csr.weights.size());
  if (!fits || !std::ranges::is_sorted(csr.offsets)) damaged("is inconsistent");
}

// The file is mapped, so the pages of the other ranks' arcs are never read here.
void keep_own_rows(LoadedGraph& graph, const mpi::Communicator& ranks) {
  CsrGraph& csr = graph.csr;
  const mpi::Bounds even = ranks.even_bounds(csr.targets.size());
  const uint64_t first = *std::ranges::lower_bound(csr.offsets, even[ranks.rank()]);
  const uint64_t end = *std::ranges::lower_bound(csr.offsets, even[ranks.rank() + 1]);
  const auto own = std::make_shared<detail::HostArray<uint64_t>>(csr.offsets.size());
  std::ranges::transform(csr.offsets, own->begin(),
                         [&](uint64_t offset) { return std::clamp(offset, first, end) - first; });
  const auto own_part = [&](auto all) {
    return all.empty() ? all : all.subspan(first, end - first);
  };
  csr = {*own, own_part(csr.targets), own_part(csr.weights), csr.directed, own_part(csr.lengths)};
  graph.storage.push_back(own);
}

// Rebuilds the rows in memory, so that they no longer point into the mapped file.
void drop_loops(CsrGraph& rows, LoadedGraph& graph, const mpi::Communicator& ranks) {
  check_graph(rows, ranks);
  const auto built = std::make_shared<BuiltCsr>(
      rebuild_csr(rows, {graph.summary.weighted, false, Pairing::directed, true}, ranks));
  rows = built->view(rows.directed);
  graph.storage.push_back(built);
}

bool takes_arcs(const Header& header, Direction wanted) {
  if (wanted == Direction::undirected || wanted == Direction::both) return false;
  const bool has_arcs = header.section_bytes[arc_offsets] != 0;
  if (!has_arcs && header.stated != Stated::undirected && header.stated != Stated::symmetric) {
    throw Error(
        "this binary graph was stored without its direction, so its edges may have been arcs; say "
        "--undirected, or run kernwell convert on its source again");
  }
  if (wanted == Direction::from_file && header.stated == Stated::nothing)
    throw Error(direction_question);
  return has_arcs;
}

}  // namespace

void write_binary_graph(std::ostream& out, const LoadedGraph& graph, std::string_view origin_text) {
  // Both readings are stored, so that neither has to be built when the file is loaded.
  const CsrGraph& arcs = graph.csr.directed ? graph.csr : graph.arcs;
  if (graph.csr.directed) check_graph(arcs);
  const BuiltCsr built =
      graph.csr.directed
          ? rebuild_csr(arcs, {.weighted = graph.summary.weighted, .keeps_lengths = true})
          : BuiltCsr{};
  const CsrGraph csr = graph.csr.directed ? built.view(false) : graph.csr;
  const std::array<std::string_view, section_count> sections{
      bytes_of(csr.offsets),   bytes_of(csr.targets),
      bytes_of(csr.weights),   bytes_of<uint32_t>(graph.ids.numbers),
      graph.ids.names.lines(), origin_text,
      bytes_of(csr.lengths),   bytes_of(arcs.offsets),
      bytes_of(arcs.targets),  bytes_of(arcs.weights),
      bytes_of(arcs.lengths)};
  Header header{
      .is_weighted = graph.summary.weighted ? 1U : 0U,
      .loops = graph.csr.directed ? built.kept_loops : 2 * graph.summary.edges - csr.targets.size(),
      .dropped_loops = graph.summary.dropped_self_loops,
      .stated = graph.stated};
  std::ranges::copy(binary_graph_magic, header.magic.begin());
  std::ranges::transform(sections, header.section_bytes.begin(), &std::string_view::size);
  io::write_sections(out, bytes_of<Header>({&header, 1}), sections);
}

LoadedGraph read_binary_graph(io::InputFile& input, const ReadOptions& options,
                              const mpi::Communicator& ranks) {
  if (!(options.source_column + options.target_column + options.weight_column).empty() ||
      options.count_repeats) {
    throw Error(
        "a binary graph's columns and repeats were settled when it was converted; give such flags "
        "to kernwell convert");
  }
  const Header header = header_of(input);
  const auto [bytes, owner] = input.whole(io::file_bytes_for(header.bytes(), header.sections()));
  io::Sections file = io::read_sections(bytes, header.bytes(), header.sections(), ranks);
  if (!file.damage.empty()) damaged(file.damage);
  std::vector<std::string_view>& sections = file.bytes;
  sections.resize(section_count);
  const auto rows_in = [&](bool of_arcs) {
    CsrGraph rows{values_in<uint64_t>(sections[of_arcs ? arc_offsets : offsets]),
                  values_in<uint32_t>(sections[of_arcs ? arc_targets : targets]),
                  values_in<double>(sections[of_arcs ? arc_weights : weights]), of_arcs,
                  values_in<double>(sections[of_arcs ? arc_lengths : lengths])};
    check_rows(rows, header);
    if (rows.offsets.size_bytes() != sections[offsets].size()) damaged("is inconsistent");
    if (options.unweighted) rows.weights = rows.lengths = {};
    return rows;
  };
  const CsrGraph csr = rows_in(takes_arcs(header, options.direction));
  LoadedGraph graph{
      ids_in(sections[numbers], sections[names], static_cast<uint32_t>(csr.vertex_count())),
      csr,
      {owner},
      {.edges = csr.directed ? csr.targets.size() : (csr.targets.size() + header.loops) / 2,
       .dropped_self_loops = header.dropped_loops,
       .weighted = header.is_weighted != 0 && !options.unweighted,
       .notes = {},
       .directed = csr.directed},
      std::string(sections[origin]),
      csr.directed ? Stated::directed : header.stated};
  if (options.direction == Direction::both && !sections[arc_offsets].empty())
    graph.arcs = rows_in(true);
  if (header.dropped_loops != 0) {
    graph.summary.notes.push_back("kernwell convert had dropped " +
                                  detail::counted(header.dropped_loops, "self-loop"));
  }
  if (!ranks.is_alone()) keep_own_rows(graph, ranks);
  if (!options.remove_self_loops || header.loops == 0) return graph;
  drop_loops(graph.csr, graph, ranks);
  if (graph.arcs.directed) drop_loops(graph.arcs, graph, ranks);
  graph.summary.edges -= header.loops;
  graph.summary.dropped_self_loops = header.loops;
  graph.summary.notes = {"dropped " + detail::counted(header.loops, "self-loop")};
  return graph;
}

}  // namespace kernwell::graph
