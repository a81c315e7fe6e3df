#pragma once

#include "mapper/align/mapq.hpp"
#include "mapper/backend.hpp"

namespace kernwell::mapper {

// Finds and scores the placements of a batch's reads, on any back end. A read's result depends only
// on the read and its mate, and not on the rest of the batch.
class Aligner {
 public:
  Aligner(MapperBackend& backend, const PackedReads& reads, const Index& index,
          const MapOptions& options, const LibraryStats& library);

  // A quick search for all fragments, then a thorough one where the true locus may be missing.
  // Short reads that `are_whole` also get an exhaustive search.
  void place(std::span<const Fragment> fragments, bool are_whole);
  // The quick search alone, without regard to mates.
  void quick_search();

  [[nodiscard]] std::span<const ReadState> state(Fragment fragment) const {
    return std::span(state_).subspan(fragment.first, fragment.end() - fragment.first);
  }
  [[nodiscard]] const MapqEstimate& estimate(uint read) const { return estimates_[read]; }
  // Unset for a single read.
  [[nodiscard]] std::optional<uint> mate_of(uint read) const { return mates_[read]; }
  [[nodiscard]] const MapqModel& mapq_model() const { return mapq_model_; }
  [[nodiscard]] const LibraryStats& library() const { return library_; }

 private:
  struct Round;

  [[nodiscard]] Round round(bool is_thorough) const;
  void search_short_reads();
  void complete_round(std::span<const Fragment> fragments, const Round& round);
  void drop_alt_placements(ReadState& state) const;
  void score_candidates(std::span<const Fragment> fragments, const Round& round);
  void rescue_mates(std::span<const Fragment> fragments, const Round& round);
  void add_windows(uint anchor, uint mate, const Round& round, std::vector<Window>& windows);
  void widen_poor_bands(std::span<const Fragment> fragments);
  void request(uint read, ulong locus, uint band, uint votes);
  void score_requests(uint band);
  [[nodiscard]] bool needs_thorough_search(Fragment fragment) const;

  MapperBackend& backend_;
  const PackedReads& reads_;
  const Index& index_;
  const MapOptions& options_;
  const LibraryStats& library_;
  Choice choice_;
  MapqModel mapq_model_;
  std::vector<ReadState> state_;
  std::vector<MapqEstimate> estimates_;
  std::vector<std::optional<uint>> mates_;
  std::vector<Task> requests_;  // Alignments yet to be scored, grouped by read.
};

}  // namespace kernwell::mapper
