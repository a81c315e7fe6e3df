#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "base/instruction_set.hpp"
#include "mapper/index/index.hpp"
#include "mapper/rules.hpp"

namespace kernwell::mapper {

struct PackedReads {
  std::vector<PackedRead> reads;
  std::vector<Bases> words;

  // `letters` must have gone through plain_letter().
  void add(std::string_view name, std::string_view letters, bool is_second_mate);
  [[nodiscard]] uint longest_of(std::span<const Task> tasks) const;

 private:
  void pack(std::string_view name, std::string_view letters, bool is_second_mate);
};

struct SeedResults {
  SeedResults(std::size_t queries, SearchLimits limits)
      : seed_stats(queries),
        candidates(queries * limits.max_candidates),
        is_chosen(candidates.size()) {}

  std::vector<SeedStats> seed_stats;
  std::vector<ulong> candidates;  // SearchLimits::max_candidates for each read, the best first.
  std::vector<uchar> is_chosen;   // For each of those.
};

struct Paths {
  std::vector<Path> paths;
  uint words_per_path = 0;
  std::vector<uint> steps;
};

// The mapper's heavy steps on a batch of reads: seeding and the choice of candidates (find), mate
// rescue (scan), Smith-Waterman (score) and traceback (trace). All back ends give identical
// results. Not thread-safe.
class MapperBackend {
 public:
  MapperBackend() = default;
  MapperBackend(const MapperBackend&) = delete;
  MapperBackend& operator=(const MapperBackend&) = delete;
  virtual ~MapperBackend() = default;

  // `reads` must live until the next load(). The calls below must not refer to an empty read.
  virtual void load(const PackedReads& reads) = 0;
  virtual SeedResults find(std::span<const Query> queries, SearchLimits limits, Choice choice) = 0;
  virtual std::vector<RescueHits> scan(std::span<const Window> windows) = 0;
  // `band` is narrow_band or wide_band.
  virtual std::vector<AlignmentEnd> score(std::span<const Task> tasks, uint band) = 0;
  virtual Paths trace(std::span<const Task> tasks, uint band) = 0;
};

using detail::InstructionSet;

// The back end works on the calling thread.
std::unique_ptr<MapperBackend> make_cpu_backend(
    const Index& index, const Scoring& scoring,
    InstructionSet set = detail::best_instruction_set());

}  // namespace kernwell::mapper
