#pragma once

#include "mapper/align/map_batch.hpp"
#include "mapper/io/base_tags.hpp"

// The tags of a record, in BAM's encoding.
namespace kernwell::mapper {

inline void append_tag(ByteBuffer& tags, std::string_view name, int value) {
  if (value >= 0 && value <= 0xFF)
    tags.append_value(std::array{name[0], name[1], 'C', static_cast<char>(value)});
  else if (value >= 0 && value <= 0xFFFF)
    tags.append_value(std::array{name[0], name[1], 'S'}).append_value(static_cast<ushort>(value));
  else
    tags.append_value(std::array{name[0], name[1], 'i'}).append_value(value);
}
void append_tag(ByteBuffer& tags, std::string_view name, std::string_view text);

// `bases` is the whole read, as it lies on the forward strand.
void append_alignment_tags(ByteBuffer& tags, const Alignment& alignment,
                           const Confidence& confidence, std::size_t records,
                           std::string_view bases);
// SAM's NM.
int edit_distance(const Alignment& alignment, std::string_view bases);
// With the clips, as "5S95M".
void append_cigar_text(ByteBuffer& text, const Alignment& alignment, Operation clip);
// The SLAM-seq tags TC, RA and MP. `unwritten` is the number of bases hard-clipped at the front.
void append_slam_tags(ByteBuffer& tags, const Alignment& alignment, std::string_view bases,
                      uint unwritten);

// Appends the input's tags, except those already present and those of an earlier alignment.
void append_kept_tags(ByteBuffer& tags, std::string_view kept, bool may_be_aligned, ReadEdit edit);

}  // namespace kernwell::mapper
