#pragma once

#include <functional>

#include "mapper/index/index.hpp"
#include "mapper/io/bam_format.hpp"
#include "mapper/options.hpp"

// Encodes headers and records as SAM or BAM.
namespace kernwell::mapper {

using ByteSink = std::function<void(std::string_view)>;

constexpr uint bai_depth = 5;

// The bins of an index form a tree with eight branches, whose leaves span 16 kb.
constexpr uint first_bin_at(uint level) { return ((1U << 3 * level) - 1) / 7; }
// The SAM specification's reg2bin(): the smallest bin that holds these bases.
uint bin_of(int position, uint bases, uint depth = bai_depth);

struct SamRecord {
  BamCore core;  // Its sizes are filled in when it is encoded.
  uint reference_bases = 0;
  std::string_view name;
  std::vector<uint> cigar;
  std::string_view bases;
  std::string_view qualities;  // Phred+33; empty if unknown.
  ByteBuffer tags;
};

// `kept_read_groups` are the @RG lines of a BAM input.
std::string encode_header(const Reference& reference, const MapOptions& options,
                          std::string_view kept_read_groups);
void append_sam(ByteBuffer& out, const SamRecord& record, const Reference& reference);
void append_bam(ByteBuffer& out, const SamRecord& record);

}  // namespace kernwell::mapper
