#include "mapper/io/read_source.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <filesystem>
#include <utility>

#include "base/text.hpp"

namespace kernwell::mapper {
namespace {

// As in "read/1" and "SRR7.5.1".
bool has_mate_suffix(std::string_view name, char digit, std::string_view separators) {
  return name.size() >= 2 && name.back() == digit &&
         std::ranges::find(separators, name[name.size() - 2]) != separators.end();
}

// The length of the name that two mates share.
std::optional<std::size_t> common_name(std::string_view first, std::string_view second,
                                       std::string_view separators) {
  if (first == second) return first.size();
  // Some tools take the suffix off only one mate.
  const auto stem = [](std::string_view name, char digit) {
    return name.substr(0, name.size() - (has_mate_suffix(name, digit, "/") ? 2 : 0));
  };
  if (stem(first, '1') == stem(second, '2')) return stem(first, '1').size();
  if (has_mate_suffix(first, '1', separators) && has_mate_suffix(second, '2', separators) &&
      first.substr(0, first.size() - 1) == second.substr(0, second.size() - 1))
    return first.size() - 2;
  return std::nullopt;
}

bool is_swapped_pair(std::string_view earlier, std::string_view later) {
  return earlier.ends_with("/2") && later.ends_with("/1") && common_name(later, earlier, "/");
}

FileError out_of_step(const ReadBatch& batch, std::string_view remedy) {
  const ReadRecord& second = batch.records.back();
  const ReadRecord& first = *(&second - 1);
  return record_error(
      *second.file, second.number,
      fmt::format("the mates are out of step: {} is not the mate of {}, record {} of {}; {}",
                  detail::in_quotes(batch.view(second.name)),
                  detail::in_quotes(batch.view(first.name)), first.number, *first.file, remedy));
}

FileError without_mate(const ReadRecord& record, const std::string& ended) {
  return record_error(*record.file, record.number,
                      fmt::format("it has no mate, since {} has ended", ended));
}

}  // namespace

void copy_record(const ReadBatch& from, ReadRecord record, ReadBatch& to) {
  for (Field* field :
       {&record.name, &record.bases, &record.qualities, &record.tags, &record.comment})
    *field = to.store(from.view(*field));
  to.records.push_back(record);
}

ReadSource::ReadSource(const ReadInputs& inputs) : inputs_(inputs) {
  const auto open = [&](const std::string& path) {
    return std::make_unique<ReadFile>(path, inputs.fasta);
  };
  // One program may write both pipes, and cannot go on until both are open.
  std::error_code absent;
  const bool are_pipes = std::filesystem::is_fifo(inputs.reads, absent) &&
                         std::filesystem::is_fifo(inputs.second_mates, absent);
  auto second =
      std::async(are_pipes ? std::launch::async : std::launch::deferred, open, inputs.second_mates);
  try {
    first_ = open(inputs.reads);
  } catch (const Error&) {
    // The thread that opens the second pipe may be waiting for a writer, so act as one.
    while (second.wait_for(std::chrono::milliseconds(1)) == std::future_status::timeout)
      close(::open(inputs.second_mates.c_str(), O_WRONLY | O_NONBLOCK | O_CLOEXEC));
    throw;
  }
  if (!inputs.second_mates.empty()) second_ = second.get();
}

ReadBatch ReadSource::next(std::size_t max_reads) {
  ReadBatch batch = std::exchange(carried_, {});
  // Growing would copy the batch several times, while other threads wait to read.
  batch.records.reserve(min(max_reads, usual_records_) + 1);
  batch.text.reserve((usual_bytes_ / max<std::size_t>(usual_records_, 1) + 16) *
                     batch.records.capacity());
  const auto has_room = [&] {
    return !batch.is_full(max_reads) || (awaits_mate_ && batch.records.size() == 1);
  };
  while (has_room() && (second_ ? append_from_both(batch) : append_from_one(batch))) continue;
  if (awaits_mate_) {
    copy_record(batch, batch.records.back(), carried_);
    batch.records.pop_back();
  }
  usual_records_ = batch.records.size();
  usual_bytes_ = batch.text.size();
  return batch;
}

void ReadSource::stay_ahead(std::size_t bytes) {
  first_->stay_ahead(bytes);
  if (second_) second_->stay_ahead(bytes);
}

bool ReadSource::append_from_both(ReadBatch& batch) {
  const bool has_first = first_->append_to(batch);
  if (has_first != second_->append_to(batch))
    throw without_mate(batch.records.back(), has_first ? second_->name() : first_->name());
  if (has_first && !join_mates(batch))
    throw out_of_step(batch, "if only their names differ, give --skip-mate-check");
  return has_first;
}

bool ReadSource::append_from_one(ReadBatch& batch) {
  const bool has_more = first_->append_to(batch);
  if (std::exchange(awaits_mate_, false)) {
    if (has_more && join_mates(batch)) return true;
    ReadRecord& lone = batch.records[batch.records.size() - (has_more ? 2 : 1)];
    // There the mates are far apart, and nearly all would be taken for single reads.
    if (first_->header().is_by_coordinate) {
      throw record_error(*lone.file, lone.number,
                         "its mate is not next to it, since the file is sorted by position; pipe "
                         "it through `samtools collate -u -O FILE`, with -q -");
    }
    if (!inputs_.allows_lone_mates) {
      if (!has_more) throw without_mate(lone, "the file");
      throw out_of_step(
          batch,
          first_->has_flags()
              ? "run `samtools collate` first; give --broken-pairs only if mates were removed"
              : "give --broken-pairs, or --skip-mate-check");
    }
    lone.is_lone_second = lone.mate == Mate::second || batch.view(lone.name).ends_with("/2");
    lone.mate = Mate::none;
  }
  awaits_mate_ = has_more && (inputs_.is_interleaved || batch.records.back().mate != Mate::none);
  return has_more;
}

bool ReadSource::join_mates(ReadBatch& batch) const {
  ReadRecord& second = batch.records.back();
  ReadRecord& first = *(&second - 1);
  if (!second_ && is_swapped_pair(batch.view(first.name), batch.view(second.name)))
    std::swap(first, second);
  const std::string_view name = batch.view(first.name);
  // If reads may lack mates, "SRR7.1" and "SRR7.2" are two SRA spots, and not a pair.
  const auto shared =
      common_name(name, batch.view(second.name), inputs_.allows_lone_mates ? "/" : "/._:");
  if (!shared && inputs_.checks_mate_names) return false;
  if (first.mate == Mate::second && second.mate == Mate::first) std::swap(first, second);
  const bool is_marked = name.ends_with("/1");
  first.name.size =
      static_cast<uint>(is_marked ? name.size() - 2 : shared.value_or(first.name.size));
  second.name = first.name;
  first.mate = Mate::first;
  second.mate = Mate::second;
  return true;
}

}  // namespace kernwell::mapper
