#pragma once

#include <cstring>
#include <string>
#include <string_view>

#include "mapper/io/byte_buffer.hpp"

// The layout of BAM, from section 4.2 of the SAM specification.
namespace kernwell::mapper {

constexpr std::string_view bam_magic = "BAM\1";

namespace sam_flag {
constexpr uint paired = 0x1;
constexpr uint proper_pair = 0x2;
constexpr uint unmapped = 0x4;
constexpr uint mate_unmapped = 0x8;
constexpr uint reverse = 0x10;
constexpr uint mate_reverse = 0x20;
constexpr uint first_mate = 0x40;
constexpr uint second_mate = 0x80;
constexpr uint secondary = 0x100;
constexpr uint failed_checks = 0x200;
constexpr uint duplicate = 0x400;
constexpr uint supplementary = 0x800;
}  // namespace sam_flag

// A record's fixed fields, which follow its size and precede name, CIGAR, bases, qualities, tags.
struct BamCore {
  int contig = -1;
  int position = -1;
  uchar name_bytes = 0;
  uchar mapping_quality = 0;
  ushort bin = 0;
  ushort operations = 0;
  ushort flags = 0;
  uint bases = 0;
  int mate_contig = -1;
  int mate_position = -1;
  int template_length = 0;
};

// `bytes` must have at least sizeof(T) bytes.
template <class T>
T value_at(std::string_view bytes) {
  T value;
  std::memcpy(&value, bytes.data(), sizeof value);
  return value;
}

template <class T>
void append_value(std::string& bytes, const T& value) {
  bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

// What `samtools markdup` ranks duplicates by: the sum of the qualities from 15 up. `zero` is the
// character of quality 0.
inline uint quality_score(std::string_view qualities, uchar zero) {
  uint sum = 0;
  for (const char letter : qualities) {
    const auto quality = static_cast<uchar>(letter - zero);
    sum += quality >= 15 ? quality : 0U;
  }
  return sum;
}

// Removes the first tag, and returns it with its name and type. Throws Error if it is damaged.
std::string_view take_tag(std::string_view& tags);

// Appends a tag from take_tag() in SAM's text form.
void append_tag_as_text(ByteBuffer& line, std::string_view tag);

}  // namespace kernwell::mapper
