#include "mapper/io/read_file.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "mapper/hts/htslib.hpp"
#include "mapper/io/fasta.hpp"

namespace kernwell::mapper {
namespace {

bool starts_as_sam_or_cram(std::string_view start) {
  constexpr int least_tabs = 10;
  const std::string_view line = start.substr(0, start.find('\n'));
  if (line.starts_with("@CO\t")) return true;
  if (line.starts_with('@'))
    return line.size() > 6 && line[6] == ':' &&
           detail::is_one_of(line.substr(1, 3), {"HD\t", "SQ\t", "RG\t", "PG\t"});
  if (line.size() > 4 && line.starts_with("CRAM") && line[4] < '\t') return true;
  return !line.starts_with('>') && std::ranges::count(line, '\t') >= least_tabs;
}

}  // namespace

void check_read_length(ulong bases) {
  if (bases > longest_record) {
    throw Error(fmt::format("it has over {} bases, the limit; use a mapper for long reads",
                            longest_record));
  }
}

ReadFile::ReadFile(const std::string& path, const std::string& fasta) : lines_(path) {
  try {
    is_bam_ = lines_.peek(bam_magic.size()) == bam_magic;
    if (is_bam_) {
      header_ = read_bam_header(lines_);
      return;
    }
    lines_.skip_byte_order_mark();
    if (!starts_as_sam_or_cram(lines_.peek(std::size_t{2} * longest_read))) return;
    hts_ = read_with_htslib(lines_, fasta);
    for (const std::string& line : detail::split(hts_->header_text(), "\n")) header_.add_line(line);
  } catch (const Error& error) {
    throw record_error(name(), 1, error.what());
  }
}

ReadFile::~ReadFile() = default;

double ReadFile::fraction_read() const {
  return hts_ ? hts_->fraction_read() : lines_.fraction_read();
}

bool ReadFile::read_stored(ReadBatch& batch, ReadRecord& record) {
  while (const std::optional<StoredRead> stored = hts_ ? hts_->next() : read_bam_record(lines_)) {
    if ((stored->flags & (sam_flag::secondary | sam_flag::supplementary)) != 0) continue;
    store_read(*stored, batch, record);
    return true;
  }
  return false;
}

bool ReadFile::append_to(ReadBatch& batch) {
  ReadRecord record;
  record.file = &name();
  record.number = number_ + 1;
  try {
    if (!(has_flags() ? read_stored(batch, record) : read_text(batch, record))) return false;
  } catch (const Error& error) {
    throw record_error(name(), record.number, error.what());
  }
  ++number_;
  batch.records.push_back(record);
  return true;
}

bool ReadFile::read_text(ReadBatch& batch, ReadRecord& record) {
  constexpr std::size_t usual_record_bytes = 384;
  lines_.prefetch(usual_record_bytes);
  std::optional<std::string_view> header = lines_.line();
  while (header && header->empty()) header = lines_.line();
  if (!header) return false;
  const bool is_fastq = header->starts_with('@');
  if (!is_fastq && !header->starts_with('>')) {
    throw Error(fmt::format("a read starts with '@' in FASTQ and '>' in FASTA, not with {}",
                            detail::in_quotes(*header)));
  }
  const std::string_view name = name_in_header(*header);
  record.name = batch.store(name);
  const std::string_view comment(name.end(), header->end());
  if (detail::contains(comment, ":")) record.comment = batch.store(comment);
  const uint base_lines = read_bases(batch, record.bases, is_fastq ? '+' : '>');
  if (is_fastq) read_qualities(batch, record, base_lines);
  return true;
}

// Returns the number of lines.
uint ReadFile::read_bases(ReadBatch& batch, Field& bases, char terminator) {
  bases = batch.next_field();
  uint count = 0;
  for (auto next = lines_.peek(1); !next.empty() && next[0] != terminator; next = lines_.peek(1)) {
    if (next[0] == '@') throw Error("another read starts before its line of '+' and its qualities");
    const std::string_view line = lines_.line().value_or("");
    check_read_length(bases.size + line.size());
    bases.size += batch.store(line).size;
    count += line.empty() ? 0 : 1;
  }
  return count;
}

// A quality line may start with '@', like a header, so read no more lines than the bases took.
void ReadFile::read_qualities(ReadBatch& batch, ReadRecord& record, uint base_lines) {
  if (!lines_.line()) throw Error("the file ends before its qualities");
  record.qualities = batch.next_field();
  for (uint i = 0; i < base_lines && record.qualities.size < record.bases.size; ++i)
    record.qualities.size += batch.store(lines_.line().value_or("")).size;
  if (record.qualities.size != record.bases.size) {
    throw Error(
        fmt::format("it has {} bases but {} qualities", record.bases.size, record.qualities.size));
  }
}

}  // namespace kernwell::mapper
