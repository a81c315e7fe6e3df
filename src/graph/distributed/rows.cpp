#include <bit>

#include "graph/community/cpu/hash_map.hpp"
#include "graph/distributed/partition.hpp"

namespace kernwell::graph {
namespace {

using detail::HostArray;
using mpi::Bounds;
using mpi::Communicator;
using std::uint32_t;
using std::uint64_t;

// Turns each row's length into its start; the last entry becomes the total.
void accumulate(HostArray<uint64_t>& offsets) {
  std::exclusive_scan(offsets.begin(), offsets.end(), offsets.begin(), uint64_t{0});
}

// Sends this rank's rows from `first` to `end` to the rank `step` ahead in the ring. Returns the
// rows received from the rank `step` behind.
template <class Weight>
HostRows<Weight> pass_rows(const RowOf<Weight>& row_of, uint64_t first, uint64_t end, unsigned step,
                           const Communicator& ranks) {
  HostRows<Weight> rows{HostArray<uint64_t>(end - first + 1), {}, {}};
  for (uint64_t v = first; v < end; ++v) rows.offsets[v - first] = row_of(v).length;
  accumulate(rows.offsets);
  rows.targets = HostArray<uint32_t>(rows.offsets[end - first]);
  rows.weights = HostArray<Weight>(rows.targets.size());
  detail::parallel_each(end - first, detail::light_grain / 16, [&](std::size_t i) {
    const cpu::Row<Weight> row = row_of(first + i);
    std::copy_n(row.targets, row.length, rows.targets.data() + rows.offsets[i]);
    std::copy_n(row.weights, row.length, rows.weights.data() + rows.offsets[i]);
  });
  if (step == 0) return rows;
  return {ranks.sendrecv<uint64_t>(step, rows.offsets),
          ranks.sendrecv<uint32_t>(step, rows.targets), ranks.sendrecv<Weight>(step, rows.weights)};
}

// Calls visit(i, hash_map) with row i of all pieces, summed by target.
template <class Weight, class Visit>
void merge_row_pieces(const std::vector<HostRows<Weight>>& pieces, uint32_t vertices,
                      const Visit& visit) {
  const std::size_t count = pieces.front().offsets.size() - 1;
  detail::parallel_ranges(count, 1 + count / 64, [&](std::size_t first, std::size_t last) {
    cpu::LocalHashMap<Weight> hash_map;
    for (std::size_t i = first; i < last; ++i) {
      std::size_t arcs = 0;
      for (const HostRows<Weight>& piece : pieces) arcs += piece.offsets[i + 1] - piece.offsets[i];
      hash_map.clear();
      hash_map.begin_row(std::min<std::size_t>(arcs, vertices));
      for (const auto& [offsets, targets, weights] : pieces)
        hash_map.add(targets.data() + offsets[i], weights.data() + offsets[i],
                     offsets[i + 1] - offsets[i]);
      visit(i, hash_map);
    }
  });
}

}  // namespace

ArcHistogram::ArcHistogram(uint32_t vertices, const Communicator& ranks)
    : ranks_(ranks),
      vertices_(vertices),
      shift_(static_cast<int>(std::bit_width(vertices / (256 * ranks.size())))),
      counts_((vertices >> shift_) + 1) {}

Bounds ArcHistogram::balanced_bounds() && {
  ranks_.allreduce(std::span(counts_), std::plus());
  Bounds bounds = ranks_.balanced_bounds(counts_);
  for (uint64_t& bound : bounds) bound = std::min<uint64_t>(bound << shift_, vertices_);
  return bounds;
}

template <class Weight>
HostRows<Weight> rows_to_owners(const RowOf<Weight>& row_of, const Bounds& owners,
                                const Communicator& ranks) {
  std::vector<HostRows<Weight>> pieces;
  for (unsigned step = 0; step < ranks.size(); ++step) {
    const unsigned to = ranks.ahead(step);
    pieces.push_back(pass_rows(row_of, owners[to], owners[to + 1], step, ranks));
  }
  // Merges twice, to count and then to fill: the unmerged rows would take several times the memory.
  const auto vertices = static_cast<uint32_t>(owners.back());
  HostRows<Weight> rows{HostArray<uint64_t>(owners.back() + 1), {}, {}};
  uint64_t* const own_offsets = &rows.offsets[owners[ranks.rank()]];
  merge_row_pieces(pieces, vertices, [&](std::size_t i, cpu::LocalHashMap<Weight>& hash_map) {
    own_offsets[i] = hash_map.size();
  });
  accumulate(rows.offsets);
  rows.targets = HostArray<uint32_t>(rows.offsets[vertices]);
  rows.weights = HostArray<Weight>(rows.targets.size());
  merge_row_pieces(pieces, vertices, [&](std::size_t i, cpu::LocalHashMap<Weight>& hash_map) {
    std::copy_n(hash_map.keys(), hash_map.size(), rows.targets.data() + own_offsets[i]);
    std::copy_n(hash_map.sums(), hash_map.size(), rows.weights.data() + own_offsets[i]);
  });
  return rows;
}

template HostRows<uint32_t> rows_to_owners(const RowOf<uint32_t>&, const Bounds&,
                                           const Communicator&);
template HostRows<uint64_t> rows_to_owners(const RowOf<uint64_t>&, const Bounds&,
                                           const Communicator&);

}  // namespace kernwell::graph
