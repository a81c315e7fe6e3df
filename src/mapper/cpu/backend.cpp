#include "mapper/backend.hpp"

#include <numeric>

#include "mapper/cpu/hit_sorter.hpp"
#include "mapper/cpu/lane_aligner.hpp"

namespace kernwell::mapper {
namespace {

using Scores8 = std::int16_t __attribute__((vector_size(16)));
using Scores16 = std::int16_t __attribute__((vector_size(32)));
using Scores32 = std::int16_t __attribute__((vector_size(64)));

// Inserts into `best`, which keeps the top `room` in descending order. Returns the new count.
uint rank_candidate(ulong candidate, ulong* best, uint count, uint room) {
  if (count == room && candidate < best[count - 1]) return count;
  uint place = min(count, room - 1);
  for (; place > 0 && best[place - 1] < candidate; --place) best[place] = best[place - 1];
  best[place] = candidate;
  return min(count + 1, room);
}

class CpuBackend final : public MapperBackend {
 public:
  CpuBackend(const Index& index, const Scoring& scoring, InstructionSet set)
      : index_(index), scoring_(scoring), set_(set) {}

  void load(const PackedReads& reads) override { reads_ = &reads; }

  SeedResults find(std::span<const Query> queries, SearchLimits limits, Choice choice) override {
    SeedResults found(queries.size(), limits);
    std::vector<ulong> hits(limits.max_hits);
    HitSorter sorter(limits.max_hits, index_.reference.positions());
    run_with(set_, [&](auto) {
      // A software pipeline of three reads, so that one's prefetches overlap the others' work.
      std::array<std::array<Seed, MAX_SEEDS>, 3> seeds;
      const auto seeds_of = [&](std::size_t i) {
        return std::span(seeds[i % seeds.size()]).first(found.seed_stats[i].seeds);
      };
      for (std::size_t i = 0; i < queries.size() + 2; ++i) {
        if (i < queries.size())
          found.seed_stats[i].seeds = prefetch_buckets(queries[i].read, seeds_of(i).data());
        if (i - 1 < queries.size()) prefetch_entries(seeds_of(i - 1), limits.max_copies);
        if (i - 2 < queries.size()) {
          finish_search(queries[i - 2].read, seeds_of(i - 2).data(), limits, hits.data(), sorter,
                        found.seed_stats[i - 2],
                        &found.candidates[(i - 2) * limits.max_candidates]);
        }
      }
      for (std::size_t i = 0; i < queries.size(); ++i) {
        for (uint rank = 0; rank < found.seed_stats[i].candidates; ++rank) {
          found.is_chosen[i * limits.max_candidates + rank] = static_cast<uchar>(
              is_chosen(i, rank, queries.data(), reads_->reads.data(), found.seed_stats.data(),
                        found.candidates.data(), limits.max_candidates, choice));
        }
      }
    });
    return found;
  }

  std::vector<RescueHits> scan(std::span<const Window> windows) override {
    std::vector<RescueHits> rescue_hits(windows.size());
    run_with(set_, [&](auto) {
      for (std::size_t i = 0; i < windows.size(); ++i) {
        rescue_hits[i] =
            scan_window(windows[i], index_.reference.words.data(), reads_->words.data(),
                        reads_->reads[windows[i].read], index_.shape.is_bisulfite);
      }
    });
    return rescue_hits;
  }

  std::vector<AlignmentEnd> score(std::span<const Task> tasks, uint band) override {
    std::vector<AlignmentEnd> endings(tasks.size());
    align<false>(tasks, band, [&](std::size_t i, const auto& aligner, uint lane) {
      endings[i] = aligner.ending(lane);
    });
    return endings;
  }

  Paths trace(std::span<const Task> tasks, uint band) override {
    const uint words = path_words(reads_->longest_of(tasks), band);
    Paths traced{std::vector<Path>(tasks.size()), words, std::vector<uint>(tasks.size() * words)};
    align<true>(tasks, band, [&](std::size_t i, const auto& aligner, uint lane) {
      const AlignmentEnd ending = aligner.ending(lane);
      traced.paths[i] = {ending, traceback(ending, aligner.moves(lane), aligner.lanes, band,
                                           &traced.steps[i * words])};
    });
    return traced;
  }

 private:
  uint prefetch_buckets(uint read, Seed* seeds) const {
    const uint count = list_seeds(reads_->words.data(), reads_->reads[read], index_.shape, seeds);
    for (uint i = 0; i < count; ++i) __builtin_prefetch(&index_.bucket_starts[seeds[i].first]);
    return count;
  }

  void prefetch_entries(std::span<Seed> seeds, uint max_copies) const {
    constexpr uint entries_per_line = 8;
    for (Seed& seed : seeds) open_bucket(&seed, index_.bucket_starts.data());
    narrow_buckets(seeds.data(), static_cast<uint>(seeds.size()), max_copies,
                   index_.entries.data());
    for (const Seed& seed : seeds) {
      if (seed.copies == 0) continue;
      const auto entries = index_.entries.subspan(seed.first, seed.copies);
      for (uint i = 0; i < seed.copies; i += max(entries_per_line, seed.copies / 8))
        __builtin_prefetch(&entries[i]);
      __builtin_prefetch(&entries.back());
    }
  }

  void finish_search(uint number, Seed* seeds, SearchLimits limits, ulong* hits, HitSorter& sorter,
                     SeedStats& seed_stats, ulong* candidates) const {
    const PackedRead& read = reads_->reads[number];
    const uint count = gather_hits(seeds, &seed_stats, read.length, index_.shape.length, limits,
                                   index_.entries.data(), hits);
    const ulong* const sorted = sorter.sort({hits, count});
    uint ranked = 0;
    for (uint next = 0; next < count;) {
      ranked = rank_candidate(take_cluster(sorted, count, read.hash, &next), candidates, ranked,
                              limits.max_candidates);
    }
    seed_stats.candidates = ranked;
  }

  // Groups reads of like length, since all lanes of a SIMD vector run as long as its longest read.
  [[nodiscard]] std::vector<uint> order_by_length(std::span<const Task> tasks) const {
    std::vector<uint> order(tasks.size());
    std::iota(order.begin(), order.end(), 0);
    const auto length = [&](uint i) { return reads_->reads[tasks[i].read].length; };
    if (!std::ranges::is_sorted(order, {}, length)) std::ranges::sort(order, {}, length);
    return order;
  }

  void prefetch_reference(const Task& task, uint band) const {
    const Bases* const first = &index_.reference.words[position_in(task.first_locus) / 32];
    __builtin_prefetch(first);
    __builtin_prefetch(first + (reads_->reads[task.read].length + band) / 32);
  }

  // Calls take(task's number, aligner, lane) for each task.
  template <bool KeepsMoves, class Take>
  void align(std::span<const Task> tasks, uint band, const Take& take) const {
    const std::vector<uint> order = order_by_length(tasks);
    detail::run_with<64>(set_, [&]<std::size_t Bytes>(detail::VectorBytes<Bytes>) {
      using Score = std::conditional_t<Bytes == 64, Scores32,
                                       std::conditional_t<Bytes == 32, Scores16, Scores8>>;
      constexpr std::size_t lanes = LaneAligner<Score>::lanes;
      LaneAligner<Score> aligner(index_.reference.words.data(), *reads_, scoring_, band);
      std::array<Task, lanes> group{};
      for (std::size_t first = 0; first < order.size(); first += lanes) {
        const std::size_t count = min(lanes, order.size() - first);
        for (std::size_t i = first; i < first + count; ++i) {
          group[i - first] = tasks[order[i]];
          if (i + lanes < order.size()) prefetch_reference(tasks[order[i + lanes]], band);
        }
        aligner.template fill<KeepsMoves>(std::span(group).first(count));
        for (uint lane = 0; lane < count; ++lane) take(order[first + lane], aligner, lane);
      }
    });
  }

  const Index& index_;
  Scoring scoring_;
  InstructionSet set_;
  const PackedReads* reads_ = nullptr;
};

}  // namespace

std::unique_ptr<MapperBackend> make_cpu_backend(const Index& index, const Scoring& scoring,
                                                InstructionSet set) {
  return std::make_unique<CpuBackend>(index, scoring, set);
}

}  // namespace kernwell::mapper
