#include "graph/io/loaded_graph.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/host.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "graph/community/estimates.hpp"
#include "graph/plain_graph.hpp"

namespace kernwell::graph {
namespace {

using detail::counted;
using Direction = ReadOptions::Direction;

void note_changes(ReadSummary& summary, bool mirrored) {
  if (summary.merged_rows != 0) {
    const char* how = !summary.weighted ? ""
                      : mirrored
                          ? "; every arc has an equal reverse, so a pair has that weight once"
                          : "; their weights add up";
    summary.notes.push_back(fmt::format("merged {} that repeated {}{}",
                                        counted(summary.merged_rows, "row"),
                                        summary.directed ? "an arc" : "a pair", how));
  }
  if (summary.dropped_self_loops != 0) {
    summary.notes.push_back("dropped " + counted(summary.dropped_self_loops, "self-loop"));
  }
}

// Returns the number of rows.
std::uint64_t weigh_rows(std::vector<EdgeBlock>& blocks, bool weighs_each_as_one) {
  std::uint64_t rows = 0;
  for (EdgeBlock& block : blocks) {
    rows += block.count;
    if (!weighs_each_as_one) continue;
    block.weights = detail::HostArray<double>(block.count);
    std::ranges::fill(block.weights, 1);
  }
  return rows;
}

std::vector<EdgeBlock> copy_of(std::vector<EdgeBlock>& blocks) {
  std::vector<EdgeBlock> copies(blocks.size());
  detail::parallel_each(blocks.size(), 1, [&](std::size_t i) {
    const std::size_t count = copies[i].count = blocks[i].count;
    copies[i].room_for_ends = detail::HostArray<std::uint32_t>(2 * count);
    copies[i].weights = detail::HostArray<double>(blocks[i].weights.empty() ? 0 : count);
    std::ranges::copy(blocks[i].ends(), copies[i].room_for_ends.begin());
    std::copy_n(blocks[i].weights.data(), copies[i].weights.size(), copies[i].weights.data());
  });
  return copies;
}

bool needs_arcs(Direction wanted, Stated stated) {
  return wanted != Direction::undirected && stated != Stated::symmetric &&
         (stated != Stated::undirected || wanted == Direction::directed);
}

// Where nobody says anything, arcs that all have their reverses leave no doubt.
Stated settled(Direction wanted, Stated stated, const CsrGraph& arcs) {
  if (wanted == Direction::directed) return Stated::directed;
  if (stated != Stated::nothing) return stated;
  const Symmetry symmetry = symmetry_of(arcs);
  if (symmetry != Symmetry::none)
    return symmetry == Symmetry::arcs ? Stated::directed : Stated::symmetric;
  if (wanted == Direction::from_file) throw Error(direction_question);
  return Stated::nothing;
}

}  // namespace

LoadedGraph assemble_graph(std::vector<EdgeBlock> blocks, VertexIds ids, bool weighted,
                           const ReadOptions& options, std::vector<std::string> notes,
                           const mpi::Communicator& ranks, Directions directions) {
  std::uint64_t rows = weigh_rows(blocks, !weighted && options.count_repeats);
  const std::uint64_t reverses =
      weigh_rows(directions.reverses, !weighted && options.count_repeats);
  weighted = weighted || options.count_repeats;
  LoadedGraph graph{std::move(ids), {}, {}, {}, "", directions.stated};
  std::shared_ptr<const BuiltCsr> built;
  const auto build = [&](std::vector<EdgeBlock> edges, Pairing pairing) {
    if (pairing == Pairing::directed)
      std::ranges::move(directions.reverses, std::back_inserter(edges));
    const CsrRules rules{weighted, !options.remove_self_loops, pairing, options.keep_lengths};
    built = std::make_shared<BuiltCsr>(build_csr(std::move(edges), graph.ids.count, rules, ranks));
    graph.storage.push_back(built);
    return built->view(pairing == Pairing::directed);
  };

  const Direction wanted = options.direction;
  const bool is_of_arcs = needs_arcs(wanted, graph.stated) && wanted != Direction::both;
  if (needs_arcs(wanted, graph.stated) && wanted == Direction::both) {
    graph.arcs = build(copy_of(blocks), Pairing::directed);
    graph.stated = settled(wanted, graph.stated, graph.arcs);
    if (graph.stated == Stated::symmetric) graph.arcs = {};
  }
  graph.csr = build(std::move(blocks), is_of_arcs ? Pairing::directed : Pairing::undirected);
  if (is_of_arcs) {
    rows += reverses;
    graph.stated = settled(wanted, graph.stated, graph.csr);
    graph.csr.directed = graph.stated == Stated::directed;
  } else if (wanted == Direction::directed) {
    notes.emplace_back("the format is symmetric, so each edge leads both ways");
  }

  const std::uint64_t arcs = ranks.sum(graph.csr.targets.size());
  graph.summary = {.edges = graph.csr.directed ? arcs : (arcs + built->kept_loops) / 2,
                   .dropped_self_loops = options.remove_self_loops ? built->loop_rows : 0,
                   .weighted = weighted,
                   .notes = std::move(notes),
                   .directed = graph.csr.directed};
  graph.summary.merged_rows =
      ranks.sum(rows) - graph.summary.dropped_self_loops - graph.summary.edges;
  note_changes(graph.summary, built->mirrored || (is_of_arcs && !graph.csr.directed));
  return graph;
}

std::uint32_t checked_vertex_count(std::uint64_t promised) {
  if (promised > max_vertices) {
    throw Error(
        fmt::format("the header promises {} vertices; the limit is {}", promised, max_vertices));
  }
  detail::require_memory(promised * host_bytes_per_vertex,
                         fmt::format("{} vertices need at least", promised));
  return static_cast<std::uint32_t>(promised);
}

}  // namespace kernwell::graph
