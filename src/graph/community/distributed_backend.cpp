// Louvain and Leiden over MPI ranks, with a 1D partition of the rows. Each rank holds the rows of
// one range of vertices, balanced by arcs, and a full replica of the per-vertex arrays. In each
// round it chooses moves for its own vertices; the moves are allgathered and every rank applies
// them all, so the replicas stay equal and the labels are those of a single process. Frontiers are
// merged by a reduce-scatter in each iteration. After a contraction, the partial coarse rows go to
// their new owners, which merge them. The first level that is small enough is gathered on rank 0,
// which runs it and all coarser ones alone. It sends the other ranks only the gains, sizes and
// statistics that make their outer loops take the same branches, and at last its result.
#include "graph/community/distributed_backend.hpp"

#include "graph/community/cpu/level_operations.hpp"
#include "graph/distributed/partition.hpp"

namespace kernwell::graph {
namespace {

using mpi::Bounds;
using mpi::Communicator;
using mpi::larger;
using std::uint32_t;
using std::uint64_t;

template <class T>
std::span<T> as_values(std::span<std::byte> bytes) {
  return {reinterpret_cast<T*>(bytes.data()), bytes.size() / sizeof(T)};
}

// Each rank's range of vertices, from its non-empty rows. An empty row may go to either neighbour.
Bounds owners_of_rows(std::span<const uint64_t> offsets, const Communicator& ranks) {
  const auto end =
      static_cast<uint64_t>(std::ranges::lower_bound(offsets, offsets.back()) - offsets.begin());
  Bounds bounds = ranks.allgather(end);
  bounds.insert(bounds.begin(), 0);
  std::inclusive_scan(bounds.begin(), bounds.end(), bounds.begin(), larger);
  bounds.back() = offsets.size() - 1;
  return bounds;
}

template <class Weight>
class DistributedBackend final : public CommunityBackend {
 public:
  DistributedBackend(std::unique_ptr<PartitionBackend<Weight>> own, const FixedGraph<Weight>& graph,
                     Communicator ranks, std::vector<uint64_t>& sent_bytes)
      : own_(std::move(own)), graph_(graph), ranks_(std::move(ranks)), sent_bytes_(sent_bytes) {}

  void load() override { own_->load(); }

  void start(Objective objective) override {
    // Coarse arcs carry weights, so this many take half the memory of a rank's unweighted rows.
    max_gathered_arcs_ = ranks_.sum(graph_.targets.size()) / ranks_.size() / 4;
    counted_bytes_ = ranks_.sent_bytes();
    owners_.assign(1, owners_of_rows(graph_.offsets, ranks_));
    gathered_levels_ = 0;
    own_->start(objective);
    own_->edit(Column::strengths,
               [&](auto bytes) { ranks_.allgatherv(as_values<Weight>(bytes), owners_.back()); });
    own_->resume({});
  }

  void resume(std::span<const uint32_t> labels) override { own_->resume(labels); }

  void plan(const Sweep& sweep, VertexRange all) override {
    if (is_idle()) return;
    if (is_gathered()) return own_->plan(sweep, all);
    const Bounds& owners = owners_.back();
    const auto first = static_cast<uint32_t>(owners[ranks_.rank()]);
    const auto end = static_cast<uint32_t>(owners[ranks_.rank() + 1]);
    // Merges the ranks' frontiers. Only a vertex's latest activation counts, which is the maximum.
    own_->edit(Column::active, [&](std::span<std::byte> active) {
      ranks_.reduce_scatter(active, owners, larger);
      std::ranges::fill(active.first(first), std::byte{});
      std::ranges::fill(active.subspan(end), std::byte{});
    });
    own_->plan(sweep, {first, end});
  }

  void choose(const Sweep& sweep, uint32_t round) override {
    if (!is_idle()) own_->choose(sweep, round);
  }

  void exchange_moves(const Sweep& sweep, uint32_t round) override {
    if (is_idle()) return;
    if (is_gathered()) return own_->exchange_moves(sweep, round);
    const MoveList chosen = own_->chosen_moves(round);
    own_->apply_moves(sweep,
                      {ranks_.concatenate(chosen.vertices), ranks_.concatenate(chosen.moves)});
  }

  uint64_t take_gain() override {
    return is_gathered() ? ranks_.broadcast_value(own_->take_gain()) : own_->take_gain();
  }

  void begin_refinement() override {
    if (!is_idle()) own_->begin_refinement();
  }

  uint32_t contract() override {
    if (is_gathered()) {
      const uint32_t count = ranks_.broadcast_value(is_idle() ? 0 : own_->contract());
      count_sent_bytes();
      gathered_levels_ += count != 0 ? 1 : 0;
      return count;
    }
    const uint32_t count =
        own_->contract_with([&](auto marks) { ranks_.allreduce(marks, larger); });
    if (count != 0)
      own_->replace_rows([&](const RowOf<Weight>& row_of) { return redistribute(row_of, count); });
    return count;
  }

  void end_refinement() override {
    if (has_top_level()) own_->end_refinement();
  }

  void expand() override {
    if (gathered_levels_ == 1) {
      for (const Column column :
           {Column::labels, Column::totals, Column::active, Column::on_border})
        own_->edit(column, [&](auto bytes) { ranks_.broadcast(bytes); });
    } else if (!is_gathered()) {
      for (const Column column : {Column::active, Column::on_border})
        own_->edit(column, [&](auto bytes) { ranks_.allreduce(bytes, larger); });
    }
    if (has_top_level()) own_->expand();
    count_sent_bytes();
    if (is_gathered())
      --gathered_levels_;
    else
      owners_.pop_back();
  }

  // Only the first level is ever split, and the host has its rows.
  void split_components() override {
    cpu::Level<Weight> level = cpu::level_of(graph_);
    level.labels = detail::HostArray<uint32_t>(level.count);
    own_->edit(Column::labels, [&](auto bytes) {
      std::ranges::copy(as_values<uint32_t>(bytes), level.labels.begin());
    });
    own_->resume(cpu::connected_components(level, ranks_));
  }

  std::vector<uint32_t> parents() override {
    if (gathered_levels_ <= 1) return own_->parents();
    return ranks_.concatenate(is_idle() ? std::vector<uint32_t>() : own_->parents());
  }

  CommunityStats stats() override {
    CommunityStats stats = is_idle() ? CommunityStats{} : own_->stats();
    if (is_gathered())
      stats = {ranks_.concatenate(stats.sizes), ranks_.concatenate(stats.totals), stats.cut};
    stats.cut = ranks_.sum(stats.cut);
    count_sent_bytes();
    return stats;
  }

  void renumber(std::span<const uint32_t> numbers, uint32_t first_single) override {
    own_->renumber(numbers, first_single);
  }
  std::vector<uint32_t> labels() override { return own_->labels(); }
  void finish() override { own_->finish(); }
  [[nodiscard]] uint64_t peak_device_bytes() const override { return own_->peak_device_bytes(); }

 private:
  [[nodiscard]] bool is_gathered() const { return gathered_levels_ != 0; }
  [[nodiscard]] bool is_idle() const { return is_gathered() && !ranks_.is_root(); }
  // The first gathered level exists on every rank, to take rank 0's result.
  [[nodiscard]] bool has_top_level() const { return ranks_.is_root() || gathered_levels_ <= 1; }

  // Sends a new level's rows to their owners, and counts those bytes towards the new level.
  HostRows<Weight> redistribute(const RowOf<Weight>& row_of, uint32_t count) {
    count_sent_bytes();
    ArcHistogram histogram(count, ranks_);
    uint64_t arcs = 0;
    for (uint32_t v = 0; v < count; ++v) {
      const std::size_t length = row_of(v).length;
      histogram.add(v, length);
      arcs += length;
    }
    if (ranks_.sum(arcs) > max_gathered_arcs_)
      return rows_to_owners(row_of, owners_.emplace_back(std::move(histogram).balanced_bounds()),
                            ranks_);
    gathered_levels_ = 1;
    Bounds all_to_first(ranks_.size() + 1, count);
    all_to_first[0] = 0;
    return rows_to_owners(row_of, all_to_first, ranks_);
  }

  void count_sent_bytes() {
    const std::size_t levels = owners_.size() + gathered_levels_;
    if (sent_bytes_.size() < levels) sent_bytes_.resize(levels);
    const uint64_t before = std::exchange(counted_bytes_, ranks_.sent_bytes());
    sent_bytes_[levels - 1] += counted_bytes_ - before;
  }

  std::unique_ptr<PartitionBackend<Weight>> own_;
  const FixedGraph<Weight>& graph_;
  Communicator ranks_;
  std::vector<Bounds> owners_;  // For each level that is distributed, not gathered.
  unsigned gathered_levels_ = 0;
  uint64_t max_gathered_arcs_ = 0;
  std::vector<uint64_t>& sent_bytes_;
  uint64_t counted_bytes_ = 0;
};

}  // namespace

template <class Weight>
std::unique_ptr<CommunityBackend> distribute_backend(std::unique_ptr<PartitionBackend<Weight>> own,
                                                     const FixedGraph<Weight>& graph,
                                                     Communicator ranks,
                                                     std::vector<uint64_t>& sent_bytes) {
  if (ranks.is_alone()) return own;
  return std::make_unique<DistributedBackend<Weight>>(std::move(own), graph, std::move(ranks),
                                                      sent_bytes);
}

template std::unique_ptr<CommunityBackend> distribute_backend(
    std::unique_ptr<PartitionBackend<uint32_t>>, const FixedGraph<uint32_t>&, Communicator,
    std::vector<uint64_t>&);
template std::unique_ptr<CommunityBackend> distribute_backend(
    std::unique_ptr<PartitionBackend<uint64_t>>, const FixedGraph<uint64_t>&, Communicator,
    std::vector<uint64_t>&);

}  // namespace kernwell::graph
