#include "mapper/align/alignment.hpp"

#include <bit>
#include <utility>

namespace kernwell::mapper {
namespace {

// Iterates over the steps of a traceback, from the alignment's end to its start.
class PathCursor {
 public:
  PathCursor(const Task& task, const Path& path, const uint* steps)
      : in_read(path.ending.row + 1U),
        in_reference(position_in(task.first_locus) + path.ending.column + in_read),
        steps_(steps),
        count_(path.steps) {}

  [[nodiscard]] bool has_ended() const { return taken_ == count_; }
  [[nodiscard]] uint step() const {
    return steps_[taken_ / STEPS_PER_WORD] >> taken_ % STEPS_PER_WORD * STEP_BITS &
           low_bits(STEP_BITS);
  }

  // Consumes a run of equal steps, down to reference position `lowest`. Returns its CIGAR entry.
  uint take_run(ulong lowest) {
    const uint kind = step();
    const ulong room = kind == INSERTED ? count_ : in_reference - lowest;
    uint length = 0;
    while (!has_ended() && length < room && step() == kind) {
      const uint unlike = (steps_[taken_ / STEPS_PER_WORD] ^ ~0U / low_bits(STEP_BITS) * kind) >>
                          taken_ % STEPS_PER_WORD * STEP_BITS;
      const uint in_word = min<uint>(static_cast<uint>(std::countr_zero(unlike)) / STEP_BITS,
                                     STEPS_PER_WORD - taken_ % STEPS_PER_WORD);
      const auto alike =
          static_cast<uint>(min<ulong>(min(in_word, count_ - taken_), room - length));
      taken_ += alike;
      length += alike;
    }
    if (kind != DELETED) in_read -= length;
    if (kind != INSERTED) in_reference -= length;
    return cigar_entry(Operation{kind - PAIRED}, length);
  }

  // The ends (exclusive) of the parts of the read and the reference that are not yet consumed.
  uint in_read;
  ulong in_reference;

 private:
  const uint* steps_;
  uint count_;
  uint taken_ = 0;
};

// Bases beyond a contig's end become an insertion, at the back of `cigar`.
void insert_overhang(Cigar& cigar, uint& clipped) {
  if (clipped == 0) return;
  if (operation_in(cigar.back()) != Operation::insertion)
    cigar.push_back(cigar_entry(Operation::insertion, 0));
  cigar.back() += std::exchange(clipped, 0) << operation_bits;
}

}  // namespace

std::optional<Alignment> PathReader::read(const Task& task, const Path& path,
                                          const uint* steps) const {
  PathCursor cursor(task, path, steps);
  const std::size_t number = reference_.contig_at(cursor.in_reference - (path.steps + 1) / 2);
  const Contig& contig = reference_.contigs[number];
  while (!cursor.has_ended() && cursor.in_reference > contig.end()) cursor.take_run(contig.end());
  // A high penalty for clipping can make a gap the cheapest end, but an end is better shown as
  // clipped.
  const auto is_loose = [&](uint step) {
    return step == DELETED || (step == INSERTED && scoring_.is_end_to_end == 0);
  };
  while (!cursor.has_ended() && is_loose(cursor.step())) cursor.take_run(0);

  Alignment alignment;
  const ulong end = cursor.in_reference;
  alignment.clipped_back = reads_.reads[task.read].length - cursor.in_read;
  while (!cursor.has_ended() && cursor.in_reference > contig.first)
    alignment.cigar.push_back(cursor.take_run(contig.first));
  ulong first = cursor.in_reference;
  alignment.clipped_front = cursor.in_read;
  for (; !alignment.cigar.empty(); alignment.cigar.pop_back()) {
    const uint step = static_cast<uint>(operation_in(alignment.cigar.back())) + PAIRED;
    if (!is_loose(step)) break;
    if (step == DELETED) first += alignment.cigar.back() >> operation_bits;
    if (step == INSERTED) alignment.clipped_front += alignment.cigar.back() >> operation_bits;
  }
  if (first >= end) return std::nullopt;

  if (scoring_.is_end_to_end != 0) insert_overhang(alignment.cigar, alignment.clipped_front);
  std::ranges::reverse(alignment.cigar);
  if (scoring_.is_end_to_end != 0) insert_overhang(alignment.cigar, alignment.clipped_back);
  alignment.contig = static_cast<uint>(number);
  alignment.position = static_cast<uint>(first - contig.first);
  alignment.is_reverse = strand_in(task.first_locus) != 0;
  alignment.reference_bases = static_cast<uint>(end - first);
  score(task, first, alignment);
  return alignment;
}

void PathReader::add_matches(const Task& task, uint length, uint in_read, uint offset, ulong first,
                             Alignment& alignment) const {
  const PackedRead& read = reads_.reads[task.read];
  const uint strand = strand_in(task.first_locus);
  const Bases* const sequence = strand_of(reads_.words.data(), read, strand);
  alignment.score += scoring_.match * static_cast<int>(length);
  alignment.identical += length;
  for (uint done = 0; done < length; done += 32) {
    const Bases own = bases_at(sequence, in_read + done);
    const Bases other = bases_at(reference_.words.data(), first + offset + done);
    for (uint unlike = low_bits(min(length - done, 32U)) & ~equal_bases(own, other); unlike != 0;
         unlike &= unlike - 1) {
      const uint i = lowest_bit(unlike);
      const bool is_conversion =
          code_in(own, i) == oriented_code(scoring_.converts_to, read, strand) &&
          code_in(other, i) == oriented_code(scoring_.converts_from, read, strand);
      const int penalty = code_in(own, i) > 3 ? scoring_.unknown : scoring_.mismatch;
      alignment.score += (is_conversion ? scoring_.conversion : -penalty) - scoring_.match;
      alignment.identical -= is_conversion ? 0 : 1;
      alignment.differences.push_back({static_cast<ushort>(offset + done + i),
                                       reference_.letter_at(first + offset + done + i)});
    }
  }
}

// Scores the CIGAR anew, since the path's score includes bases that have since been clipped.
void PathReader::score(const Task& task, ulong first, Alignment& alignment) const {
  alignment.each_operation([&](Operation operation, uint length, uint in_read, uint offset) {
    alignment.columns += length;
    if (operation == Operation::match)
      return add_matches(task, length, in_read, offset, first, alignment);
    alignment.score -= gap_cost(scoring_, operation, length);
    for (uint i = offset; operation == Operation::deletion && i < offset + length; ++i)
      alignment.differences.push_back({static_cast<ushort>(i), reference_.letter_at(first + i)});
  });
}

std::string Alignment::reference_letters(std::string_view bases) const {
  std::string letters(reference_bases, 'N');
  each_operation([&](Operation operation, uint length, uint in_read, uint offset) {
    if (operation == Operation::match) bases.copy(&letters[offset], length, in_read);
  });
  for (const auto [offset, letter] : differences) letters[offset] = letter;
  return letters;
}

}  // namespace kernwell::mapper
