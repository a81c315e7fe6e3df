#include "mapper/io/records.hpp"

#include <fmt/format.h>

#include "mapper/io/encoding.hpp"
#include "mapper/io/tags.hpp"
#include "mapper/letters.hpp"

namespace kernwell::mapper {
namespace {

const Alignment* primary_of(const MappedRead& mapped) {
  return mapped.alignments.empty() ? nullptr : mapped.alignments.data();
}

// SAM's TLEN as `samtools fixmate` has it: from the read's 5' end to its mate's.
int template_length(const Alignment& own, const Alignment& mate) {
  const auto start = [](const Alignment& one) {
    return static_cast<int>(one.is_reverse ? one.end() : one.position);
  };
  return own.contig == mate.contig ? start(mate) - start(own) : 0;
}

bool is_proper_pair(const Alignment& first, const Alignment& second, const LibraryStats& library) {
  const Alignment& forward = first.is_reverse ? second : first;
  const Alignment& backward = first.is_reverse ? first : second;
  const std::int64_t insert = std::int64_t{backward.end()} - forward.position;
  return first.contig == second.contig &&
         (first.is_reverse == second.is_reverse) == library.is_same_strand &&
         insert >= library.shortest_proper && insert <= library.longest_proper;
}

// One record of a mapped read.
struct Reported {
  const Alignment& alignment;
  const Confidence& confidence;
  uint flag;  // Secondary, supplementary, or 0 for the primary.
};

class RecordEncoder {
 public:
  RecordEncoder(const ReadBatch& batch, const Reference& reference, const MapOptions& options,
                const LibraryStats& library)
      : batch_(batch),
        reference_(reference),
        options_(options.records),
        library_(library),
        scores_mates_(options.sort.marks_duplicates),
        pairs_mates_(options.search.pairs_mates) {
    encoded_.bytes.reserve(batch.text.size() * 3 / 2);
  }

  void add(const ReadRecord& read, const MappedRead& mapped, const MappedRead* mate) {
    const auto add_mapped = [&](const Reported& reported) {
      add_record(read, mapped, &reported, mate);
    };
    if (mapped.alignments.empty() && options_.writes_unmapped)
      add_record(read, mapped, nullptr, mate);
    for (const Alignment& alignment : mapped.alignments)
      add_mapped({alignment, mapped.confidence,
                  &alignment == primary_of(mapped) ? 0 : sam_flag::secondary});
    for (const ReadPart& part : mapped.other_parts)
      add_mapped({part.alignment, part.confidence, sam_flag::supplementary});
    ++encoded_.counts.reads;
    encoded_.counts.mapped += mapped.alignments.empty() ? 0 : 1;
    encoded_.counts.paired += mate != nullptr ? 1 : 0;
    encoded_.counts.too_long += read.is_too_long ? 1 : 0;
  }

  EncodedBatch take() { return std::move(encoded_); }

 private:
  void add_record(const ReadRecord& read, const MappedRead& mapped, const Reported* reported,
                  const MappedRead* mate) {
    record_.core = {};
    record_.reference_bases = 0;
    record_.cigar.clear();
    record_.tags.clear();
    record_.name = batch_.view(read.name);
    record_.bases = batch_.view(read.bases);
    record_.qualities = batch_.view(read.qualities);
    if (read.failed_checks) set(sam_flag::failed_checks);
    if (reported != nullptr)
      describe_alignment(read, mapped, *reported);
    else
      set(sam_flag::unmapped);
    if (mate != nullptr) describe_mate(read, mapped, reported, *mate);

    if (options_.has_poly_a_tag)
      append_tag(record_.tags, "XA", static_cast<int>(read.trimmed_poly_a));
    if (!options_.read_group.empty()) append_tag(record_.tags, "RG", options_.read_group[0].second);
    ReadEdit edit{read.bases.size, reported != nullptr && reported->alignment.is_reverse};
    if (reported != nullptr && record_.bases.size() != edit.length) {
      edit.first = reported->alignment.clipped_front;
      edit.size = static_cast<uint>(record_.bases.size());
    }
    append_kept_tags(record_.tags, batch_.view(read.tags), read.comment.size == 0, edit);
    line_.clear();
    if (options_.format == Format::bam || options_.format == Format::cram)
      append_bam(line_, record_);
    else
      append_sam(line_, record_, reference_);
    encoded_.bytes += line_.view();
  }

  void set(uint flag) { record_.core.flags = static_cast<ushort>(record_.core.flags | flag); }

  void describe_alignment(const ReadRecord& read, const MappedRead& mapped,
                          const Reported& reported) {
    const Alignment& alignment = reported.alignment;
    const bool is_part = reported.flag == sam_flag::supplementary;
    record_.core.contig = static_cast<int>(alignment.contig);
    record_.core.position = static_cast<int>(alignment.position);
    record_.reference_bases = alignment.end() - alignment.position;
    set(is_part && options_.marks_parts_secondary ? sam_flag::secondary : reported.flag);
    if (reported.flag != sam_flag::secondary)
      record_.core.mapping_quality = static_cast<uchar>(reported.confidence.quality);
    if (alignment.is_reverse) reverse_read();

    const bool clips_hard = options_.clips_hard || (is_part && !options_.clips_parts_softly);
    append_alignment_tags(record_.tags, alignment, reported.confidence, mapped.alignments.size(),
                          record_.bases);
    if (!mapped.other_parts.empty() && reported.flag != sam_flag::secondary)
      list_other_parts(read, mapped, alignment);
    if (options_.has_slam_tags)
      append_slam_tags(record_.tags, alignment, record_.bases,
                       clips_hard ? alignment.clipped_front : 0);
    // BSMAP's tag: the strand of the reference that was converted, then whether the read is its
    // copy.
    if (options_.has_strand_tag)
      append_tag(record_.tags, "ZS",
                 std::string{alignment.is_reverse == read.is_second() ? '+' : '-',
                             read.is_second() ? '-' : '+'});

    const Operation clip = clips_hard ? Operation::hard_clip : Operation::soft_clip;
    if (alignment.clipped_front != 0)
      record_.cigar.push_back(cigar_entry(clip, alignment.clipped_front));
    record_.cigar.insert(record_.cigar.end(), alignment.cigar.begin(), alignment.cigar.end());
    if (alignment.clipped_back != 0)
      record_.cigar.push_back(cigar_entry(clip, alignment.clipped_back));
    for (std::string_view* text : {&record_.bases, &record_.qualities}) {
      if (!clips_hard || text->empty()) continue;
      text->remove_prefix(alignment.clipped_front);
      text->remove_suffix(alignment.clipped_back);
    }
  }

  // SAM's SA tag, which names the primary record first.
  void list_other_parts(const ReadRecord& read, const MappedRead& mapped, const Alignment& own) {
    ByteBuffer& list = record_.tags.append("SAZ");
    const auto add_part = [&](const Alignment& part, const Confidence& confidence) {
      if (&part == &own) return;
      std::string bases(batch_.view(read.bases));
      if (part.is_reverse) reverse_complement(bases);
      list.append(fmt::format("{},{},{},", reference_.names[part.contig], part.position + 1,
                              part.is_reverse ? '-' : '+'));
      append_cigar_text(list, part, Operation::soft_clip);
      list.append(fmt::format(",{},{};", confidence.quality, edit_distance(part, bases)));
    };
    add_part(mapped.alignments.front(), mapped.confidence);
    for (const ReadPart& part : mapped.other_parts) add_part(part.alignment, part.confidence);
    list.append('\0');
  }

  void reverse_read() {
    set(sam_flag::reverse);
    reversed_bases_.resize(record_.bases.size());
    reversed_qualities_.resize(record_.qualities.size());
    copy_reverse_complement(record_.bases, reversed_bases_.data());
    copy_reversed(record_.qualities, reversed_qualities_.data());
    record_.bases = reversed_bases_;
    record_.qualities = reversed_qualities_;
  }

  // As SAM recommends, an unmapped read gets the contig and position of its mapped mate.
  void describe_mate(const ReadRecord& read, const MappedRead& mapped, const Reported* reported,
                     const MappedRead& mapped_mate) {
    BamCore& core = record_.core;
    const Alignment* mate = primary_of(mapped_mate);
    set(sam_flag::paired |
        (read.mate == Mate::first ? sam_flag::first_mate : sam_flag::second_mate));
    if (const Alignment* filed = mate != nullptr ? mate : primary_of(mapped)) {
      core.mate_contig = static_cast<int>(filed->contig);
      core.mate_position = static_cast<int>(filed->position);
    }
    if (reported == nullptr) {
      core.contig = core.mate_contig;
      core.position = core.mate_position;
    }
    if (scores_mates_) {
      // As in BAM, a read without qualities has 255 for each base.
      const ReadRecord& other = *(&read + (read.mate == Mate::first ? 1 : -1));
      append_tag(record_.tags, "ms",
                 static_cast<int>(other.qualities.size != 0
                                      ? quality_score(batch_.view(other.qualities), '!')
                                      : 255 * other.bases.size));
    }
    if (mate == nullptr) return set(sam_flag::mate_unmapped);
    if (mate->is_reverse) set(sam_flag::mate_reverse);
    append_tag(record_.tags, "MQ", static_cast<int>(mapped_mate.confidence.quality));
    append_cigar_text(record_.tags.append("MCZ"), *mate,
                      options_.clips_hard ? Operation::hard_clip : Operation::soft_clip);
    record_.tags.append('\0');
    if (reported == nullptr) return;
    core.template_length = template_length(reported->alignment, *mate);
    const Alignment& own = *primary_of(mapped);
    const bool is_proper = read.mate == Mate::first ? is_proper_pair(own, *mate, library_)
                                                    : is_proper_pair(*mate, own, library_);
    if (reported->flag == sam_flag::secondary || !is_proper || !pairs_mates_) return;
    set(sam_flag::proper_pair);
    encoded_.counts.properly_paired += reported->flag == 0 ? 1 : 0;
  }

  const ReadBatch& batch_;
  const Reference& reference_;
  const RecordOptions& options_;
  const LibraryStats& library_;
  bool scores_mates_;
  bool pairs_mates_;
  SamRecord record_;
  ByteBuffer line_;
  std::string reversed_bases_;
  std::string reversed_qualities_;
  EncodedBatch encoded_;
};

}  // namespace

MapCounts& MapCounts::operator+=(const MapCounts& more) {
  reads += more.reads;
  mapped += more.mapped;
  paired += more.paired;
  properly_paired += more.properly_paired;
  too_long += more.too_long;
  return *this;
}

EncodedBatch encode_records(const ReadBatch& batch, std::span<const MappedRead> mapped,
                            const Reference& reference, const MapOptions& options,
                            const LibraryStats& library) {
  RecordEncoder encoder(batch, reference, options, library);
  for (std::size_t i = 0; i < mapped.size(); ++i) {
    batch.prefetch_after(i);
    const ReadRecord& read = batch.records[i];
    const std::size_t mate = read.mate == Mate::first ? i + 1 : i - 1;
    encoder.add(read, mapped[i], read.mate == Mate::none ? nullptr : &mapped[mate]);
  }
  return encoder.take();
}

}  // namespace kernwell::mapper
