// The default scores are lenient, so that divergent reads are found. They also carry an alignment
// on through a noisy tail, or across a gap into a few chance matches, and a variant caller would
// take those for variants. So once a read is placed, its path is cut to the stretch that scores
// best by bwa mem's weights. A read that is too divergent for those to map keeps its whole
// alignment.
#include "mapper/align/end_clipping.hpp"

#include <utility>

#include "mapper/letters.hpp"

namespace kernwell::mapper {
namespace {

// A run of identical bases, a mismatch, or a whole gap.
struct Step {
  Operation operation;
  uint length;
  int strict;
  int score;
  bool is_identical = false;
  // Gaps are placed leftmost. A path that stops at this one still matches so many further bases.
  uint slack = 0;
};

using Steps = boost::container::small_vector<Step, 16>;

// Joins runs of identical bases.
void add_step(Steps& steps, const Step& step) {
  if (!step.is_identical || steps.empty() || !steps.back().is_identical)
    return steps.push_back(step);
  steps.back().length += step.length;
  steps.back().strict += step.strict;
  steps.back().score += step.score;
}

// `bases` are on the alignment's strand.
Steps steps_of(const Alignment& alignment, std::string_view bases, bool is_second_mate,
               const Scoring& scoring) {
  const auto oriented = [&](uint code) {
    return alignment.is_reverse != is_second_mate ? 3 - code : code;
  };
  const auto pair_of = [&](char letter, char other_letter) -> Step {
    const uint own = static_cast<uchar>(base_code(letter));
    const uint other = static_cast<uchar>(base_code(other_letter));
    if (own == unknown_code) return {Operation::match, 1, -1, -scoring.unknown};
    if (own == other) return {Operation::match, 1, 1, scoring.match, true};
    if (own == oriented(scoring.converts_to) && other == oriented(scoring.converts_from))
      return {Operation::match, 1, 1, scoring.conversion, true};
    return {Operation::match, 1, other == unknown_code ? -1 : -4, -scoring.mismatch};
  };
  const std::string letters = alignment.reference_letters(bases);
  const std::string_view reference = letters;
  Steps steps;
  steps.reserve(std::size_t{2} * (alignment.columns - alignment.identical) + 1);
  alignment.each_operation([&](Operation operation, uint length, uint in_read, uint in_reference) {
    if (operation != Operation::match) {
      const bool follows_match = !steps.empty() && steps.back().operation == Operation::match;
      const uint slack =
          follows_match ? same_bases(bases.substr(in_read), reference.substr(in_reference)) : 0;
      steps.push_back({operation, length, -6 - static_cast<int>(length),
                       -gap_cost(scoring, operation, length), false, slack});
    }
    for (uint i = 0; operation == Operation::match && i < length;) {
      const uint same =
          same_bases(bases.substr(in_read + i, length - i), reference.substr(in_reference + i));
      const auto score = static_cast<int>(same);
      add_step(steps, same == 0 ? pair_of(bases[in_read + i], reference[in_reference + i])
                                : Step{operation, same, score, score * scoring.match, true});
      i += max(same, 1U);
    }
  });
  return steps;
}

// Kadane's algorithm, with a bonus for reaching an end of the read. Empty if it scores too little.
std::span<const Step> best_stretch(std::span<const Step> steps, const Alignment& alignment) {
  constexpr int bonus = 4;
  // A read that is mostly clipped is noisy and not divergent, so a short stretch of it is enough.
  const bool is_mostly_clipped =
      alignment.clipped_front + alignment.clipped_back > alignment.columns;
  int best_score = is_mostly_clipped
                       ? min(least_strict_score, static_cast<int>(2 * alignment.columns / 3))
                       : least_strict_score;
  std::span<const Step> best;
  int score = alignment.clipped_front == 0 ? bonus : 0;
  for (std::size_t first = 0, end = 1; end <= steps.size(); ++end) {
    score += steps[end - 1].strict;
    const int closing = end < steps.size() ? static_cast<int>(steps[end].slack)
                                           : (alignment.clipped_back == 0 ? bonus : 0);
    if (score + closing >= best_score) {
      best = steps.subspan(first, end - first);
      best_score = score + closing;
    }
    if (score < 0) std::tie(first, score) = std::pair(end, 0);
  }
  return best;
}

// Whether an alignment has no gap, and either one mismatch at most, or a score above 0 in every
// stretch at its ends. Then nothing is clipped, which is the usual case.
bool has_clean_ends(const Alignment& alignment) {
  if (alignment.cigar.size() != 1) return false;
  if (alignment.columns - alignment.identical < 2) return true;
  constexpr uint bases_lost = 5;  // To a mismatch.
  const auto count = static_cast<uint>(alignment.differences.size());
  for (uint i = 0; i < count; ++i) {
    const uint offset = alignment.differences[i].offset;
    if (offset + 1 <= bases_lost * (i + 1) ||
        alignment.reference_bases - offset <= bases_lost * (count - i))
      return false;
  }
  return true;
}

// Keeps those within `size` reference bases from `first` on, which becomes their origin.
void keep_differences(Alignment& alignment, uint first, uint size) {
  for (const auto [offset, letter] : std::exchange(alignment.differences, {})) {
    if (offset >= first && offset - first < size)
      alignment.differences.push_back({static_cast<ushort>(offset - first), letter});
  }
}

}  // namespace

void clip_noisy_ends(Alignment& alignment, std::string_view bases, bool is_second_mate,
                     const Scoring& scoring) {
  if (has_clean_ends(alignment)) return;
  std::string turned(alignment.is_reverse ? bases : "");
  if (alignment.is_reverse) copy_reverse_complement(bases, turned.data());
  const Steps steps =
      steps_of(alignment, alignment.is_reverse ? turned : bases, is_second_mate, scoring);
  const std::span<const Step> kept = best_stretch({steps.data(), steps.size()}, alignment);
  if (kept.empty() || kept.size() == steps.size()) return;

  const uint old_position = alignment.position;
  alignment.cigar.clear();
  alignment.score = 0;
  alignment.columns = alignment.identical = 0;
  uint reference_bases = 0;
  for (const Step& step : steps) {
    const uint in_read = step.operation != Operation::deletion ? step.length : 0;
    const uint in_reference = step.operation != Operation::insertion ? step.length : 0;
    if (&step < kept.data()) {
      alignment.clipped_front += in_read;
      alignment.position += in_reference;
    } else if (&step > &kept.back()) {
      alignment.clipped_back += in_read;
    } else {
      if (alignment.cigar.empty() || operation_in(alignment.cigar.back()) != step.operation)
        alignment.cigar.push_back(cigar_entry(step.operation, 0));
      alignment.cigar.back() += step.length << operation_bits;
      alignment.score += step.score;
      alignment.columns += step.length;
      alignment.identical += step.is_identical ? step.length : 0;
      reference_bases += in_reference;
    }
  }
  const uint slack = &kept.back() != &steps.back() ? (&kept.back() + 1)->slack : 0;
  if (slack != 0) {
    alignment.cigar.back() += slack << operation_bits;
    alignment.clipped_back -= slack;
    alignment.score += static_cast<int>(slack) * scoring.match;
    alignment.columns += slack;
    alignment.identical += slack;
    reference_bases += slack;
  }
  alignment.reference_bases = reference_bases;
  keep_differences(alignment, alignment.position - old_position, reference_bases - slack);
}

}  // namespace kernwell::mapper
