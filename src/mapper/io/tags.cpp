#include "mapper/io/tags.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <utility>

#include "mapper/io/bam_format.hpp"
#include "mapper/letters.hpp"

namespace kernwell::mapper {
namespace {

// As in samtools, N matches nothing, and any other IUPAC code matches itself.
bool is_same_base(char a, char b) { return a == b && a != 'N' && a != 'X'; }

// Appends the value of the MD tag, and returns the edit distance for the NM tag.
int append_differences(ByteBuffer& text, const Alignment& alignment, std::string_view bases) {
  uint edits = 0;
  uint run_start = 0;
  auto next = alignment.differences.begin();
  const auto end_run = [&](uint offset) { text.append_decimal(offset - run_start); };
  alignment.each_operation([&](Operation operation, uint length, uint in_read, uint offset) {
    if (operation != Operation::match) edits += length;
    if (operation == Operation::insertion) return;
    if (operation == Operation::deletion) {
      end_run(offset);
      text.append('^');
    }
    for (; next != alignment.differences.end() && next->offset < offset + length; ++next) {
      if (operation == Operation::match) {
        if (is_same_base(bases[in_read + next->offset - offset], next->letter)) continue;
        end_run(next->offset);
        ++edits;
      }
      text.append(next->letter);
      run_start = next->offset + 1U;
    }
  });
  end_run(alignment.reference_bases);
  return static_cast<int>(edits);
}

}  // namespace

void append_tag(ByteBuffer& tags, std::string_view name, std::string_view text) {
  tags.append(name).append('Z').append(text).append('\0');
}

int edit_distance(const Alignment& alignment, std::string_view bases) {
  ByteBuffer unused;
  return append_differences(unused, alignment, bases);
}

void append_cigar_text(ByteBuffer& text, const Alignment& alignment, Operation clip) {
  const auto append = [&](Operation operation, uint length) {
    if (length != 0)
      text.append_decimal(length).append(cigar_letters[static_cast<uint>(operation)]);
  };
  append(clip, alignment.clipped_front);
  for (const uint entry : alignment.cigar) append(operation_in(entry), entry >> operation_bits);
  append(clip, alignment.clipped_back);
}

void append_alignment_tags(ByteBuffer& tags, const Alignment& alignment,
                           const Confidence& confidence, std::size_t records,
                           std::string_view bases) {
  append_tag(tags, "AS", alignment.score);
  append_tag(tags, "XS", confidence.rival_score);
  const int edits = append_differences(tags.append("MDZ"), alignment, bases);
  tags.append('\0');
  append_tag(tags, "NM", edits);
  append_tag(tags, "NH", static_cast<int>(records));
  append_tag(tags, "X0", static_cast<int>(confidence.best_places));
  tags.append("XIf").append_value(static_cast<float>(std::round(alignment.identity() * 1e4) / 1e4));
  append_tag(tags, "XR",
             static_cast<int>(bases.size() - alignment.clipped_front - alignment.clipped_back));
}

void append_slam_tags(ByteBuffer& tags, const Alignment& alignment, std::string_view bases,
                      uint unwritten) {
  const auto type_of = [](char reference, char read) {
    return static_cast<uint>(5 * base_code(reference) + base_code(read));
  };
  const std::string letters = alignment.reference_letters(bases);
  std::array<int, 25> counts{};
  std::string mismatches;
  alignment.each_operation([&](Operation operation, uint length, uint in_read, uint in_reference) {
    for (uint i = 0; operation == Operation::match && i < length; ++i) {
      const char reference = letters[in_reference + i];
      const uint type = type_of(reference, bases[in_read + i]);
      ++counts.at(type);
      if (is_same_base(reference, bases[in_read + i])) continue;
      fmt::format_to(std::back_inserter(mismatches), ",{}:{}:{}", type, in_read + i + 1 - unwritten,
                     in_reference + i + 1);
    }
  });
  append_tag(tags, "TC", counts.at(alignment.is_reverse ? type_of('A', 'G') : type_of('T', 'C')));
  append_tag(tags, "RA", fmt::format("{}", fmt::join(counts, ",")));
  if (!mismatches.empty()) append_tag(tags, "MP", std::string_view(mismatches).substr(1));
}

void append_kept_tags(ByteBuffer& tags, std::string_view kept, bool may_be_aligned, ReadEdit edit) {
  if (kept.empty()) return;
  std::string taken = "AS MC MD MQ NH NM PG SA";
  // SAM leaves most of these names to users, so in a FASTQ comment they mean something else.
  if (may_be_aligned) taken += " BQ MP RA TC X0 X1 XA XI XR XS ZS ms";
  for (std::string_view own = tags.view(); !own.empty();)
    taken.append(" ").append(take_tag(own), 0, 2);
  std::string edited;
  while (!kept.empty()) {
    const std::string_view tag = take_tag(kept);
    if (taken.find(tag.substr(0, 2)) != std::string::npos) continue;
    append_edited_tag(edited, tag, edit);
    taken.append(" ").append(tag, 0, 2);
  }
  tags.append(edited);
}

}  // namespace kernwell::mapper
