#include "graph/csr_builder.hpp"

#include <oneapi/tbb/enumerable_thread_specific.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cmath>
#include <kernwell/error.hpp>

#include "base/parallel.hpp"
#include "graph/distributed/partition.hpp"

namespace kernwell::graph {
namespace {

using detail::HostArray;
using detail::parallel_each;
using std::uint32_t;

// An arc's key is its target, then a bit that is set if the file listed it the other way round.
struct PlainArc {
  uint32_t source;
  uint32_t key;
  bool operator<(const PlainArc& other) const { return key < other.key; }
};

struct WeightedArc {
  uint32_t source;
  uint32_t key;
  double weight;
  // Fixes the order in which repeats add up.
  bool operator<(const WeightedArc& other) const {
    return std::pair(key, weight) < std::pair(other.key, other.weight);
  }
};

// How much the weights of arcs differ from their reverses'. Rounding, even to fp32 or six digits,
// leaves a difference that is small relative to the weight or, after cancellation, to the heaviest.
struct Asymmetry {
  double excess = 0;  // The largest difference beyond a relative 1e-5.
  double heaviest = 0;

  void add(double forward, double backward) {
    if (forward == backward) return;
    const bool are_exact = forward == std::floor(forward) && backward == std::floor(backward);
    const double beyond = std::abs(forward - backward) - 1e-5 * std::max(forward, backward);
    excess = std::max(excess, are_exact ? INFINITY : beyond);
  }
  void merge(const Asymmetry& other) {
    excess = std::max(excess, other.excess);
    heaviest = std::max(heaviest, other.heaviest);
  }
  [[nodiscard]] bool is_rounding() const { return excess <= 0x1p-22 * heaviest; }
};

// Builds CSR rows by two counting sorts that each stay in cache: arcs into buckets of neighbouring
// sources, then each bucket into its rows.
template <class Arc>
class CsrBuilder {
 public:
  CsrBuilder(uint32_t vertices, const CsrRules& rules, const mpi::Communicator& ranks)
      : vertices_(vertices), rules_(rules), ranks_(ranks) {}

  BuiltCsr build(std::vector<EdgeBlock> blocks) {
    owned_ = edges_to_owners(blocks, vertices_, ranks_);
    csr_.offsets = HostArray<std::uint64_t>(std::size_t{vertices_} + 1);
    fill_buckets(blocks);
    lightest_ = HostArray<double>(weighted && rules_.keeps_lengths ? arcs_.size() : 0);
    tbb::enumerable_thread_specific<std::vector<Arc>> workspaces;
    std::vector<Asymmetry> asymmetries(buckets());
    parallel_each(buckets(), 1, [&](std::size_t bucket) {
      asymmetries[bucket] = merge_bucket(bucket, workspaces.local());
    });
    Asymmetry asymmetry;
    for (const Asymmetry& of_bucket : asymmetries) asymmetry.merge(of_bucket);
    for (const Asymmetry& of_rank : ranks_.allgather(asymmetry)) asymmetry.merge(of_rank);

    const detail::PrefixSum starts(csr_.offsets.size(),
                                   [&](std::size_t v) { return csr_.offsets[v]; });
    starts.each([&](std::size_t v, std::size_t start) { csr_.offsets[v] = start; });
    csr_.targets = HostArray<uint32_t>(starts.total());
    csr_.weights = HostArray<double>(weighted ? starts.total() : 0);
    csr_.loop_rows = ranks_.sum(loop_rows_);
    csr_.kept_loops = ranks_.sum(kept_loops_);
    csr_.mirrored = weighted && rules_.pairing == Pairing::undirected && asymmetry.is_rounding();
    parallel_each(buckets(), 1, [&](std::size_t bucket) { copy_bucket(bucket); });
    arcs_ = {};
    if (has_repeats_) keep_lengths();
    return std::move(csr_);
  }

 private:
  static constexpr bool weighted = std::is_same_v<Arc, WeightedArc>;

  [[nodiscard]] uint32_t owned_count() const { return owned_.end - owned_.first; }
  [[nodiscard]] std::size_t buckets() const { return (std::size_t{owned_count()} >> shift_) + 1; }
  [[nodiscard]] std::size_t first_vertex(std::size_t bucket) const {
    return owned_.first + std::min<std::size_t>(bucket << shift_, owned_count());
  }

  // Returns the number of loops.
  template <class Visit>
  std::size_t each_arc(EdgeBlock& block, const Visit& visit) const {
    std::size_t loops = 0;
    const auto is_owned = [first = owned_.first, count = owned_count()](uint32_t vertex) {
      return vertex - first < count;
    };
    const std::span<const uint32_t> ends = block.ends();
    const bool keeps_loops = rules_.keeps_loops;
    const bool adds_reverses = rules_.pairing != Pairing::directed;
    for (std::size_t i = 0; i < block.count; ++i) {
      const auto arc = [&](uint32_t source, uint32_t key) {
        if constexpr (weighted) {
          return Arc{source, key, block.weights[i]};
        } else {
          return Arc{source, key};
        }
      };
      const uint32_t u = ends[2 * i];
      const uint32_t v = ends[2 * i + 1];
      loops += u == v ? 1 : 0;
      if ((u != v || keeps_loops) && is_owned(u)) visit(arc(u, v << 1));
      if (u != v && adds_reverses && is_owned(v)) visit(arc(v, u << 1 | 1));
    }
    return loops;
  }

  void fill_buckets(std::vector<EdgeBlock>& blocks) {
    const std::size_t wanted = std::min<std::size_t>(2 * blocks.size(), 2048);
    shift_ = static_cast<int>(std::bit_width(owned_count() / (wanted + 1)));
    const auto bucket_of = [first = owned_.first, shift = shift_](const Arc& arc) {
      return (arc.source - first) >> shift;
    };
    std::vector<std::vector<std::size_t>> places(blocks.size());
    parallel_each(blocks.size(), 1, [&](std::size_t b) {
      places[b].resize(buckets());
      loop_rows_ += each_arc(blocks[b], [counts = places[b].data(), bucket_of](const Arc& arc) {
        ++counts[bucket_of(arc)];
      });
    });
    bucket_starts_.assign(1, 0);
    for (std::size_t bucket = 0, total = 0; bucket < buckets(); ++bucket) {
      for (auto& of_block : places) total += std::exchange(of_block[bucket], total);
      bucket_starts_.push_back(total);
    }
    arcs_ = HostArray<Arc>(bucket_starts_.back());
    parallel_each(blocks.size(), 1, [&](std::size_t b) {
      each_arc(blocks[b], [arcs = arcs_.data(), next = places[b].data(),
                           bucket_of](const Arc& arc) { arcs[next[bucket_of(arc)]++] = arc; });
      blocks[b] = {};
    });
  }

  // Leaves the merged arcs at the bucket's start, and each row's length in the offsets.
  Asymmetry merge_bucket(std::size_t bucket, std::vector<Arc>& sorted) {
    const std::span<Arc> arcs(arcs_.data() + bucket_starts_[bucket],
                              arcs_.data() + bucket_starts_[bucket + 1]);
    std::uint64_t* const cursors = csr_.offsets.data();
    for (const Arc& arc : arcs) ++cursors[arc.source];
    std::uint64_t total = 0;
    for (std::size_t v = first_vertex(bucket); v < first_vertex(bucket + 1); ++v) {
      total += std::exchange(cursors[v], total);
    }
    if (sorted.size() < arcs.size()) sorted.resize(arcs.size());
    for (const Arc& arc : arcs) sorted[cursors[arc.source]++] = arc;

    Asymmetry asymmetry;
    Arc* row = sorted.data();
    Arc* merged = arcs.data();
    for (std::size_t v = first_vertex(bucket); v < first_vertex(bucket + 1); ++v) {
      Arc* const row_end = sorted.data() + cursors[v];
      if (!std::is_sorted(row, row_end)) std::sort(row, row_end);
      const Arc* const before = merged;
      for (; row != row_end; ++merged) {
        const Arc* const first = row;
        *merged = merge_repeats(row, row_end, asymmetry);
        if (row - first > 1) note_lightest({first, row}, merged);
      }
      cursors[v] = static_cast<std::uint64_t>(merged - before);
    }
    return asymmetry;
  }

  // Merges the run of arcs that have the target of `next`, and advances `next` past it.
  Arc merge_repeats(Arc*& next, const Arc* end, Asymmetry& asymmetry) {
    Arc merged = *next;
    const bool is_loop = merged.key >> 1 == merged.source;
    if (is_loop) ++kept_loops_;
    std::array<double, 2> by_direction{};
    for (; next != end && next->key >> 1 == merged.key >> 1; ++next) {
      if constexpr (weighted) by_direction[next->key & 1] += next->weight;
    }
    if constexpr (weighted) {
      merged.weight = by_direction[0] + by_direction[1];
      if (std::isinf(merged.weight))
        throw Error("an edge's weights add up to infinity; scale them down");
      asymmetry.heaviest = std::max(asymmetry.heaviest, merged.weight);
      if (!is_loop && asymmetry.excess < INFINITY) asymmetry.add(by_direction[0], by_direction[1]);
    }
    return merged;
  }

  void note_lightest(std::span<const Arc> repeats, const Arc* merged) {
    if constexpr (weighted) {
      if (lightest_.empty()) return;
      lightest_[static_cast<std::size_t>(merged - arcs_.data())] =
          -std::abs(std::ranges::min(repeats, {}, &Arc::weight).weight);
      if (!has_repeats_) has_repeats_ = true;
    }
  }

  void keep_lengths() {
    csr_.lengths = HostArray<double>(csr_.weights.size());
    parallel_each(buckets(), 1, [&](std::size_t bucket) {
      const double* noted = lightest_.data() + bucket_starts_[bucket];
      const std::uint64_t end = csr_.offsets[first_vertex(bucket + 1)];
      for (std::uint64_t i = csr_.offsets[first_vertex(bucket)]; i < end; ++i, ++noted)
        csr_.lengths[i] = std::signbit(*noted) ? -*noted : csr_.weights[i];
    });
    if (std::ranges::equal(csr_.lengths, csr_.weights)) csr_.lengths = {};
  }

  void copy_bucket(std::size_t bucket) {
    const Arc* arc = arcs_.data() + bucket_starts_[bucket];
    const std::uint64_t end = csr_.offsets[first_vertex(bucket + 1)];
    for (std::uint64_t i = csr_.offsets[first_vertex(bucket)]; i < end; ++i, ++arc) {
      csr_.targets[i] = arc->key >> 1;
      if constexpr (weighted) {
        csr_.weights[i] =
            csr_.mirrored && arc->key >> 1 != arc->source ? arc->weight / 2 : arc->weight;
      }
    }
  }

  uint32_t vertices_;
  CsrRules rules_;
  const mpi::Communicator& ranks_;
  VertexRange owned_;
  int shift_ = 0;
  HostArray<Arc> arcs_;
  // Beside each merged arc that had repeats, the lightest of them with its sign bit set. The pages
  // of all others stay untouched.
  HostArray<double> lightest_;
  std::atomic<bool> has_repeats_ = false;
  std::vector<std::size_t> bucket_starts_;
  std::atomic<std::uint64_t> loop_rows_ = 0;
  std::atomic<std::uint64_t> kept_loops_ = 0;
  BuiltCsr csr_;
};

std::vector<EdgeBlock> blocks_of(const CsrGraph& graph, std::span<const double> weights,
                                 bool weighted) {
  constexpr std::size_t most = EdgeBlock::usual_count;
  std::vector<EdgeBlock> blocks((graph.targets.size() + most - 1) / most);
  parallel_each(blocks.size(), 1, [&](std::size_t b) {
    EdgeBlock& block = blocks[b];
    block.count = std::min(most, graph.targets.size() - b * most);
    block.room_for_ends = HostArray<uint32_t>(2 * block.count);
    block.weights = HostArray<double>(weighted ? block.count : 0);
    auto row = static_cast<uint32_t>(std::ranges::upper_bound(graph.offsets, b * most) -
                                     graph.offsets.begin() - 1);
    for (std::size_t i = 0, arc = b * most; i < block.count; ++i, ++arc) {
      while (graph.offsets[row + 1] <= arc) ++row;
      block.room_for_ends[2 * i] = row;
      block.room_for_ends[2 * i + 1] = graph.targets[arc];
      if (weighted) block.weights[i] = weights.empty() ? 1 : weights[arc];
    }
  });
  return blocks;
}

}  // namespace

BuiltCsr build_csr(std::vector<EdgeBlock> blocks, uint32_t vertices, const CsrRules& rules,
                   const mpi::Communicator& ranks) {
  return rules.weighted ? CsrBuilder<WeightedArc>(vertices, rules, ranks).build(std::move(blocks))
                        : CsrBuilder<PlainArc>(vertices, rules, ranks).build(std::move(blocks));
}

BuiltCsr rebuild_csr(const CsrGraph& graph, const CsrRules& rules, const mpi::Communicator& ranks) {
  const auto build_with = [&](std::span<const double> weights) {
    return build_csr(blocks_of(graph, weights, rules.weighted),
                     static_cast<uint32_t>(graph.vertex_count()), rules, ranks);
  };
  BuiltCsr built = build_with(graph.weights);
  if (!rules.weighted || !rules.keeps_lengths || !ranks.any(!graph.lengths.empty())) return built;
  BuiltCsr by_length = build_with(graph.lengths);
  built.lengths = std::move(by_length.lengths.empty() ? by_length.weights : by_length.lengths);
  return built;
}

}  // namespace kernwell::graph
