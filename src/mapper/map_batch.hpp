#pragma once

#include "mapper/alignment.hpp"
#include "mapper/library.hpp"

namespace kernwell::mapper {

struct MappedRead {
  std::vector<Alignment> alignments;  // The primary first; none if it is unmapped.
  uint quality = 0;
  uint best_places = 0;  // Those found with the top score.
};

// For batches that check_and_trim() has passed.
class BatchMapper {
 public:
  BatchMapper(const ReadBatch& batch, const Index& index, const MapOptions& options);

  [[nodiscard]] Survey survey(Steps& steps) const;
  // In the order of the batch's records.
  [[nodiscard]] std::vector<MappedRead> map(Steps& steps, const Library& library) const;

 private:
  [[nodiscard]] bool passes_filters(const Alignment& alignment, uint length) const;

  const Index& index_;
  const MapOptions& options_;
  PackedReads reads_;
  std::vector<Fragment> fragments_;
};

}  // namespace kernwell::mapper
