#pragma once

#include <boost/container/small_vector.hpp>
#include <optional>

#include "mapper/backend.hpp"
#include "mapper/index/index.hpp"

namespace kernwell::mapper {

// CIGAR operations. As in BAM, an entry is length << 4 | operation.
enum class Operation : uint {
  match = 0,
  insertion = 1,
  deletion = 2,
  soft_clip = 4,
  hard_clip = 5
};
constexpr uint operation_bits = 4;
constexpr std::string_view cigar_letters = "MIDNSH";

constexpr uint cigar_entry(Operation operation, uint length) {
  return length << operation_bits | static_cast<uint>(operation);
}
constexpr Operation operation_in(uint entry) {
  return Operation{entry & ((1U << operation_bits) - 1)};
}

inline int gap_cost(const Scoring& scoring, Operation gap, uint length) {
  const auto further = static_cast<int>(length - 1);
  return gap == Operation::insertion ? scoring.insertion_open + further * scoring.insertion_extend
                                     : scoring.deletion_open + further * scoring.deletion_extend;
}

using Cigar = boost::container::small_vector<uint, 4>;

// A reference base that is deleted, or is not the read's A, C, G or T.
struct Difference {
  ushort offset;  // From the alignment's position.
  char letter;
};

// A read's alignment to a contig. All fields refer to the reference's forward strand.
struct Alignment {
  uint contig = 0;
  uint position = 0;
  uint reference_bases = 0;
  bool is_reverse = false;
  uint clipped_front = 0;
  uint clipped_back = 0;
  Cigar cigar;  // Without the clips.
  boost::container::small_vector<Difference, 4> differences;
  int score = 0;
  uint columns = 0;
  uint identical = 0;  // Matching columns. Conversions count as matches, as in NextGenMap.

  [[nodiscard]] uint end() const { return position + reference_bases; }
  // The reference bases that it covers. `bases` is the whole read, on the alignment's strand.
  [[nodiscard]] std::string reference_letters(std::string_view bases) const;
  [[nodiscard]] double identity() const { return static_cast<double>(identical) / columns; }
  [[nodiscard]] std::pair<uint, uint> clips_as_sequenced() const {
    return is_reverse ? std::pair(clipped_back, clipped_front)
                      : std::pair(clipped_front, clipped_back);
  }
  // `least` is a fraction of the read, or a number of bases if above 1.
  [[nodiscard]] bool covers(double least, uint read_length) const {
    const double aligned = read_length - clipped_front - clipped_back;
    return (least > 1 ? aligned : aligned / read_length) >= least;
  }
  // The score that placements are compared by.
  [[nodiscard]] int score_with_clips(const Scoring& scoring) const {
    return score - (clipped_front != 0 ? scoring.clip : 0) - (clipped_back != 0 ? scoring.clip : 0);
  }

  // Calls visit(operation, length, offset in the read, offset from `position`) for each CIGAR
  // entry.
  template <class Visit>
  void each_operation(const Visit& visit) const {
    uint in_read = clipped_front;
    uint in_reference = 0;
    for (const uint entry : cigar) {
      const uint length = entry >> operation_bits;
      visit(operation_in(entry), length, in_read, in_reference);
      if (operation_in(entry) != Operation::deletion) in_read += length;
      if (operation_in(entry) != Operation::insertion) in_reference += length;
    }
  }
};

// Turns traced paths into alignments.
class PathReader {
 public:
  PathReader(const Reference& reference, const PackedReads& reads, const Scoring& scoring)
      : reference_(reference), reads_(reads), scoring_(scoring) {}

  // Bases beyond the contig's ends are clipped, or in end-to-end mode become insertions. Returns
  // nothing if no aligned base is left.
  [[nodiscard]] std::optional<Alignment> read(const Task& task, const Path& path,
                                              const uint* steps) const;

 private:
  // For a run of matches that starts at these places of the read and of the alignment.
  void add_matches(const Task& task, uint length, uint in_read, uint offset, ulong first,
                   Alignment& alignment) const;
  void score(const Task& task, ulong first, Alignment& alignment) const;

  const Reference& reference_;
  const PackedReads& reads_;
  const Scoring& scoring_;
};

}  // namespace kernwell::mapper
