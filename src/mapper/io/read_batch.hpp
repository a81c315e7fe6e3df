#pragma once

#include <kernwell/error.hpp>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "mapper/rules.hpp"

namespace kernwell::mapper {

// A stretch of a batch's text.
struct Field {
  uint first = 0;
  uint size = 0;
};

enum class Mate : uchar { none, first, second };

struct ReadRecord {
  Field name;
  Field bases;
  Field qualities;  // Empty for FASTA.
  Field tags;       // As in BAM.
  Field comment;    // Of FASTQ or FASTA, until check_and_trim() takes its tags.
  Mate mate = Mate::none;
  bool is_lone_second = false;  // A second mate without its first; conversions are complemented.
  bool failed_checks = false;   // SAM's flag 0x200.
  bool is_too_long = false;     // It is written, but not mapped.
  uint trimmed_poly_a = 0;
  const std::string* file = nullptr;
  ulong number = 0;  // In that file, from 1.

  [[nodiscard]] bool is_second() const { return mate == Mate::second || is_lone_second; }
};

// Reads, with all their fields in one string. A first mate is directly followed by its second.
struct ReadBatch {
  std::string text;
  std::vector<ReadRecord> records;

  // The text is limited as well, so a batch holds fewer long reads.
  [[nodiscard]] bool is_full(std::size_t max_reads) const {
    return records.size() >= max_reads || text.size() >= 512 * max_reads;
  }
  // An empty field, which the bytes that are stored next can lengthen.
  [[nodiscard]] Field next_field() const { return {static_cast<uint>(text.size()), 0}; }
  Field store(std::string_view bytes) {
    const Field field{static_cast<uint>(text.size()), static_cast<uint>(bytes.size())};
    text.append(bytes);
    return field;
  }
  [[nodiscard]] std::string_view view(Field field) const {
    return {&text[field.first], field.size};
  }
  // A batch is larger than a core's cache, and the hardware does not foresee where a pass reads.
  void prefetch_after(std::size_t record) const {
    constexpr std::size_t reads_ahead = 4;
    constexpr uint cache_line = 64;
    if (record + reads_ahead + 1 >= records.size()) return;
    const uint end = records[record + reads_ahead + 1].bases.first;
    for (uint place = records[record + reads_ahead].bases.first; place < end; place += cache_line)
      __builtin_prefetch(&text[place]);
  }
  std::span<char> edit(Field field) { return {&text[field.first], field.size}; }
};

FileError record_error(const std::string& file, ulong number, std::string_view reason);

enum class Qualities { unknown, phred33, phred64 };

struct TrimOptions {
  Qualities qualities = Qualities::unknown;
  uint five_prime = 0;
  uint longest_poly_a = longest_read;
  bool drops_mate_suffix = false;  // Of a single read's name, as bwa does.
};

// Makes names valid for SAM, bases plain and qualities Phred+33, takes the tags from comments, and
// trims. Throws FileError.
void check_and_trim(ReadBatch& batch, const TrimOptions& options, uint max_bases);

}  // namespace kernwell::mapper
