#include "mapper/io/encoding.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "mapper/align/alignment.hpp"
#include "mapper/letters.hpp"

namespace kernwell::mapper {
namespace {

std::string header_text(const Reference& reference, const RecordOptions& options,
                        std::string_view kept_read_groups) {
  std::string text;
  for (std::size_t i = 0; i < reference.names.size(); ++i)
    text += fmt::format("@SQ\tSN:{}\tLN:{}{}\n", reference.names[i], reference.contigs[i].length,
                        !reference.is_alt.empty() && reference.is_alt[i] ? "\tAH:*" : "");
  if (!options.read_group.empty()) {
    text += "@RG";
    for (const auto& [tag, value] : options.read_group) text += fmt::format("\t{}:{}", tag, value);
    text += '\n';
  } else {
    text += kept_read_groups;
  }
  return text + options.header_lines + "@PG\tID:kernwell\tPN:kernwell\tVN:" KERNWELL_VERSION +
         (options.command_line.empty() ? "" : "\tCL:") + detail::printable(options.command_line) +
         "\n";
}

void append_column(ByteBuffer& out, std::string_view text) {
  out.append(text.empty() ? "*" : text).append('\t');
}

}  // namespace

uint bin_of(int position, uint bases, uint depth) {
  const std::int64_t last = std::int64_t{position} + max(bases, 1U) - 1;
  for (uint shift = 14; depth > 0; shift += 3, --depth) {
    if (position >> shift == last >> shift)
      return first_bin_at(depth) + static_cast<uint>(position >> shift);
  }
  return 0;
}

std::string encode_header(const Reference& reference, const MapOptions& options,
                          std::string_view kept_read_groups) {
  std::string text = (options.sort.is_wanted ? "@HD\tVN:1.6\tSO:coordinate\n"
                                             : "@HD\tVN:1.6\tSO:unsorted\tGO:query\n") +
                     header_text(reference, options.records, kept_read_groups);
  if (options.records.format != Format::bam) return text;
  std::string bytes(bam_magic);
  append_value(bytes, static_cast<uint>(text.size()));
  append_value(bytes += text, static_cast<uint>(reference.names.size()));
  for (std::size_t i = 0; i < reference.names.size(); ++i) {
    append_value(bytes, static_cast<uint>(reference.names[i].size() + 1));
    bytes.append(reference.names[i]).push_back('\0');
    append_value(bytes, static_cast<uint>(reference.contigs[i].length));
  }
  return bytes;
}

void append_sam(ByteBuffer& out, const SamRecord& record, const Reference& reference) {
  const BamCore& core = record.core;
  const auto name_of = [&](int contig) {
    return contig < 0 ? std::string_view() : reference.names[static_cast<std::size_t>(contig)];
  };
  append_column(out, record.name);
  out.append_decimal(core.flags).append('\t');
  append_column(out, name_of(core.contig));
  out.append_decimal(core.position + 1).append('\t');
  out.append_decimal(core.mapping_quality).append('\t');
  for (const uint entry : record.cigar)
    out.append_decimal(entry >> operation_bits)
        .append(cigar_letters[static_cast<uint>(operation_in(entry))]);
  if (record.cigar.empty()) out.append('*');
  out.append('\t');
  append_column(out, core.mate_contig >= 0 && core.mate_contig == core.contig
                         ? "="
                         : name_of(core.mate_contig));
  out.append_decimal(core.mate_position + 1).append('\t');
  out.append_decimal(core.template_length).append('\t');
  append_column(out, record.bases);
  out.append(record.qualities.empty() ? "*" : record.qualities);
  for (std::string_view tags = record.tags.view(); !tags.empty();)
    append_tag_as_text(out.append('\t'), take_tag(tags));
  out.append('\n');
}

void append_bam(ByteBuffer& out, const SamRecord& record) {
  BamCore core = record.core;
  core.name_bytes = static_cast<uchar>(record.name.size() + 1);
  core.bin = static_cast<ushort>(bin_of(core.position, record.reference_bases));
  core.operations = static_cast<ushort>(record.cigar.size());
  core.bases = static_cast<uint>(record.bases.size());
  const uint packed_bytes = (core.bases + 1) / 2;
  const std::string_view tags = record.tags.view();
  out.append_value(static_cast<uint>(sizeof core + core.name_bytes +
                                     sizeof(uint) * core.operations + packed_bytes + core.bases +
                                     tags.size()));
  out.append_value(core).append(record.name).append('\0');
  for (const uint entry : record.cigar) out.append_value(entry);
  copy_bam_codes(record.bases, out.extend(packed_bytes));
  char* const qualities = out.extend(core.bases);
  if (record.qualities.empty()) std::fill_n(qualities, core.bases, '\xFF');
  copy_phred_values(record.qualities, qualities);
  out.append(tags);
}

}  // namespace kernwell::mapper
