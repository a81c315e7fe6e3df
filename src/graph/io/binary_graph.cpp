#include "graph/io/binary_graph.hpp"

#include <fmt/format.h>

#include <array>
#include <cstring>
#include <ostream>

#include "base/text.hpp"
#include "io/streams/sections.hpp"

namespace kernwell::graph {
namespace {

using io::bytes_of;
using std::uint32_t;
using std::uint64_t;

enum Section { offsets, targets, weights, numbers, names, origin, section_count };

struct Header {
  static constexpr uint32_t own_version = 1;
  std::array<char, binary_graph_magic.size()> magic{};
  uint32_t version = own_version;
  uint32_t is_weighted = 0;
  uint64_t loops = 0;
  uint64_t dropped_loops = 0;
  std::array<uint64_t, section_count> section_bytes{};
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
  if (bytes.size() < sizeof header) damaged("is cut off");
  std::memcpy(&header, bytes.data(), sizeof header);
  if (header.version != Header::own_version) {
    throw Error(fmt::format(
        "the binary graph has format version {}, and this Kernwell reads up to {}; update Kernwell",
        header.version, Header::own_version));
  }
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
                    csr.weights.size() == (header.is_weighted != 0 ? csr.targets.size() : 0);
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
  csr = {*own, csr.targets.subspan(first, end - first),
         csr.weights.empty() ? csr.weights : csr.weights.subspan(first, end - first)};
  graph.storage.push_back(own);
}

// Rebuilds the rows in memory, so the graph no longer points into the mapped file.
LoadedGraph without_loops(LoadedGraph graph, const ReadOptions& options,
                          const mpi::Communicator& ranks) {
  const CsrGraph& csr = graph.csr;
  std::vector<EdgeBlock> blocks;
  for (uint32_t v = 0; v < csr.vertex_count(); ++v) {
    for (uint64_t arc = csr.offsets[v]; arc < csr.offsets[v + 1] && csr.targets[arc] <= v; ++arc)
      append_edge(blocks, v, csr.targets[arc], csr.weights.empty() ? nullptr : &csr.weights[arc]);
  }
  LoadedGraph rebuilt = assemble_graph(std::move(blocks), std::move(graph.ids),
                                       graph.summary.weighted, options, {}, ranks);
  rebuilt.origin = graph.origin;
  return rebuilt;
}

}  // namespace

void write_binary_graph(std::ostream& out, const LoadedGraph& graph, std::string_view origin_text) {
  const CsrGraph& csr = graph.csr;
  const std::array<std::string_view, section_count> sections{
      bytes_of(csr.offsets),   bytes_of(csr.targets),
      bytes_of(csr.weights),   bytes_of<uint32_t>(graph.ids.numbers),
      graph.ids.names.lines(), origin_text};
  Header header{.is_weighted = graph.summary.weighted ? 1U : 0U,
                .loops = 2 * graph.summary.edges - csr.targets.size(),
                .dropped_loops = graph.summary.dropped_self_loops};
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
  const auto [bytes, owner] = input.whole(io::file_bytes_for(sizeof header, header.section_bytes));
  const auto [sections, damage] =
      io::read_sections(bytes, sizeof header, header.section_bytes, ranks);
  if (!damage.empty()) damaged(damage);
  CsrGraph csr{values_in<uint64_t>(sections[offsets]), values_in<uint32_t>(sections[targets]),
               values_in<double>(sections[weights])};
  check_rows(csr, header);
  if (options.unweighted) csr.weights = {};
  LoadedGraph graph{
      ids_in(sections[numbers], sections[names], static_cast<uint32_t>(csr.vertex_count())),
      csr,
      {owner},
      {.edges = (csr.targets.size() + header.loops) / 2,
       .dropped_self_loops = header.dropped_loops,
       .weighted = header.is_weighted != 0 && !options.unweighted,
       .notes = {}},
      std::string(sections[origin])};
  if (header.dropped_loops != 0) {
    graph.summary.notes.push_back("kernwell convert had dropped " +
                                  detail::counted(header.dropped_loops, "self-loop"));
  }
  if (!ranks.is_alone()) keep_own_rows(graph, ranks);
  if (options.remove_self_loops && header.loops != 0)
    return without_loops(std::move(graph), options, ranks);
  return graph;
}

}  // namespace kernwell::graph
