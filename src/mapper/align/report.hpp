#pragma once

#include "mapper/align/aligner.hpp"
#include "mapper/align/alignment.hpp"

namespace kernwell::mapper {

struct Confidence {
  uint quality = 0;
  uint best_places = 0;  // How many loci were found with the top score.
  int rival_score = 0;   // Of the best other locus.
};

// A further part of a chimeric read.
struct ReadPart {
  Alignment alignment;
  Confidence confidence;
};

using Alignments = boost::container::small_vector<Alignment, 1>;

struct MappedRead {
  Alignments alignments;  // The primary, then secondary ones; none if it is unmapped.
  Confidence confidence{};
  std::vector<ReadPart> other_parts{};
};

// Traces back each read's chosen placements, drops those that are no evidence of its origin, and
// gives it its MAPQ.
std::vector<MappedRead> report(const Aligner& aligner, MapperBackend& backend,
                               const PackedReads& reads, const Reference& reference,
                               const MapOptions& options);

}  // namespace kernwell::mapper
