#pragma once

#include <array>

#include "mapper/io/read_file.hpp"

namespace kernwell::mapper {

struct ReadInputs {
  std::string reads;
  std::string second_mates{};  // If set, `reads` holds the first mates.
  bool is_interleaved = false;
  bool allows_lone_mates = false;
  bool checks_mate_names = true;
  std::string fasta{};  // The reference that CRAM is decoded against.
};

// Single reads and whole pairs from one or two files. Throws FileError.
class ReadSource {
 public:
  explicit ReadSource(const ReadInputs& inputs);

  // Empty at the end.
  ReadBatch next(std::size_t max_reads);
  // Lets each compressed file, but no pipe, be read so far ahead of next(), or with 0 as far as
  // usual.
  void stay_ahead(std::size_t bytes);

  [[nodiscard]] const ReadFile& file() const { return *first_; }
  [[nodiscard]] std::array<std::string, 2> names() const {
    return {first_->name(), second_ ? second_->name() : ""};
  }

 private:
  // Each adds a read or a pair, or returns false at the end.
  bool append_from_both(ReadBatch& batch);
  bool append_from_one(ReadBatch& batch);
  // Makes a pair of the last two records, if their names agree.
  bool join_mates(ReadBatch& batch) const;

  ReadInputs inputs_;
  std::unique_ptr<ReadFile> first_;
  std::unique_ptr<ReadFile> second_;
  bool awaits_mate_ = false;  // The last record may yet become a pair.
  ReadBatch carried_;
  std::size_t usual_records_ = 0;  // Of the last batch.
  std::size_t usual_bytes_ = 0;
};

// Appends a copy of the record and its text to another batch.
void copy_record(const ReadBatch& from, ReadRecord record, ReadBatch& to);

}  // namespace kernwell::mapper
