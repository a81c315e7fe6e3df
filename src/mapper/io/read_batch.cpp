#include "mapper/io/read_batch.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "mapper/io/base_tags.hpp"
#include "mapper/io/comment_tags.hpp"
#include "mapper/letters.hpp"

namespace kernwell::mapper {
namespace {

void check_name(ReadBatch& batch, ReadRecord& record) {
  constexpr uint longest_name = 254;
  if (record.name.size > longest_name)
    throw Error(fmt::format("its name has over {} characters, SAM's limit", longest_name));
  if (record.name.size == 0) record.name = batch.store("*");
  for (char& c : batch.edit(record.name))
    c = static_cast<uchar>(c) <= ' ' || static_cast<uchar>(c) > '~' || c == '@' ? '_' : c;
}

void check_bases(std::span<char> letters) {
  if (are_all_acgt({letters.data(), letters.size()})) return;
  for (char& letter : letters) {
    if (plain_letter(letter) == 0)
      throw Error(fmt::format("{} is no base or IUPAC code", detail::in_quotes({&letter, 1})));
    letter = plain_letter(letter);
  }
}

void check_qualities(std::span<char> qualities, bool is_phred64) {
  // Solexa's scale goes down to -5.
  const uchar least = is_phred64 ? ';' : '!';
  const auto is_wrong = [least](uchar quality) { return quality < least || quality > '~'; };
  bool has_wrong = false;
  if (qualities.size() < block_letters) {
    has_wrong = std::ranges::any_of(qualities, is_wrong);
  } else {
    LetterBlock are_wrong{};
    each_block(qualities.size(), [&](std::size_t i) {
      const LetterBlock block = block_at(&qualities[i]);
      are_wrong |= (block < static_cast<signed char>(least)) | (block > '~');
    });
    has_wrong = mask_of(are_wrong) != 0;
  }
  if (has_wrong) {
    throw Error(fmt::format(
        "{} is no Phred+{}", detail::in_quotes({&*std::ranges::find_if(qualities, is_wrong), 1}),
        is_phred64 ? "64 quality; if the qualities are Phred+33, give --phred33" : "33 quality"));
  }
  if (!is_phred64) return;
  for (char& quality : qualities) quality = static_cast<char>(max(quality, '@') - ('@' - '!'));
}

void trim(ReadBatch& batch, ReadRecord& record, const TrimOptions& options) {
  const uint front = min(options.five_prime, record.bases.size);
  const std::string_view rest = batch.view(record.bases).substr(front);
  const auto tail = static_cast<uint>(rest.size() - (rest.find_last_not_of('A') + 1));
  record.trimmed_poly_a = tail > options.longest_poly_a ? tail : 0;
  const auto kept = static_cast<uint>(rest.size() - record.trimmed_poly_a);
  if (kept != record.bases.size && record.tags.size != 0)
    record.tags =
        batch.store(edited_tags(batch.view(record.tags), {record.bases.size, false, front, kept}));
  const std::string_view name = batch.view(record.name);
  if (options.drops_mate_suffix && name.size() > 2 &&
      (name.ends_with("/1") || name.ends_with("/2")) && record.mate == Mate::none)
    record.name.size -= 2;
  record.bases = {record.bases.first + front, kept};
  if (record.qualities.size != 0) record.qualities = {record.qualities.first + front, kept};
}

}  // namespace

FileError record_error(const std::string& file, ulong number, std::string_view reason) {
  FileError located(fmt::format("{}: record {}: {}", file, number, reason));
  return located;
}

void check_and_trim(ReadBatch& batch, const TrimOptions& options, uint max_bases) {
  std::string tags;
  for (ReadRecord& record : batch.records) {
    batch.prefetch_after(static_cast<std::size_t>(&record - batch.records.data()));
    try {
      check_name(batch, record);
      check_bases(batch.edit(record.bases));
      check_qualities(batch.edit(record.qualities), options.qualities == Qualities::phred64);
      tags.clear();
      append_comment_tags(tags, batch.view(record.comment));
      if (!tags.empty()) record.tags = batch.store(tags);
      trim(batch, record, options);
      record.is_too_long = record.bases.size > max_bases;
    } catch (const Error& error) {
      throw record_error(*record.file, record.number, error.what());
    }
  }
}

}  // namespace kernwell::mapper
