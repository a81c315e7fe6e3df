#pragma once

#include "io/streams/line_reader.hpp"
#include "mapper/io/bam_format.hpp"
#include "mapper/io/read_batch.hpp"

namespace kernwell::mapper {

struct BamHeader {
  std::string read_groups;  // The @RG lines.
  bool is_by_coordinate = false;

  void add_line(std::string_view line);
};

// What matters of a SAM, BAM or CRAM record.
struct StoredRead {
  std::string_view name;
  uint flags;
  uint bases;
  std::string_view rest;  // The bases, qualities and tags, as in BAM.
};

class HtsReader;

// The records of a FASTQ, FASTA, SAM, BAM or CRAM file. Throws FileError, which names the record.
class ReadFile {
 public:
  // `fasta` is the reference that CRAM is decoded against.
  ReadFile(const std::string& path, const std::string& fasta);
  ~ReadFile();

  // Returns false at the end. FASTQ and FASTA do not tell which mate a record is.
  bool append_to(ReadBatch& batch);
  void stay_ahead(std::size_t bytes) { lines_.stay_ahead(bytes); }

  [[nodiscard]] bool has_flags() const { return is_bam_ || hts_; }
  [[nodiscard]] const BamHeader& header() const { return header_; }
  [[nodiscard]] const std::string& name() const { return lines_.name(); }
  [[nodiscard]] double fraction_read() const;

 private:
  bool read_stored(ReadBatch& batch, ReadRecord& record);
  bool read_text(ReadBatch& batch, ReadRecord& record);
  uint read_bases(ReadBatch& batch, Field& bases, char terminator);
  void read_qualities(ReadBatch& batch, ReadRecord& record, uint base_lines);

  io::LineReader lines_;
  bool is_bam_ = false;
  std::unique_ptr<HtsReader> hts_;
  BamHeader header_;
  ulong number_ = 0;
};

// A read that is longer than longest_read is passed on unmapped. Past this, it is refused.
constexpr ulong longest_record = 500'000;
// Throws Error.
void check_read_length(ulong bases);

// Reading of BAM. These throw Error, with a reason but no file name.
BamHeader read_bam_header(io::LineReader& file);
// Unset at the end.
std::optional<StoredRead> read_bam_record(io::LineReader& file);
// Restores the read to the strand that was sequenced.
void store_read(const StoredRead& stored, ReadBatch& batch, ReadRecord& record);

}  // namespace kernwell::mapper
