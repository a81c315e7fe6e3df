#include "mapper/io/fasta.hpp"

#include <fmt/format.h>

#include <unordered_set>

#include "base/reporting.hpp"
#include "base/text.hpp"
#include "io/streams/line_reader.hpp"
#include "mapper/letters.hpp"

namespace kernwell::mapper {
namespace {

using detail::in_quotes;

class ReferenceBuilder {
 public:
  void open_contig(std::string_view name) {
    if (name.empty()) throw Error("a contig has no name behind its '>'");
    if (name.starts_with('*') || name.starts_with('=') || detail::printable(name) != name)
      throw Error(fmt::format("SAM cannot hold the contig name {}; rename it", in_quotes(name)));
    if (!seen_names_.emplace(name).second)
      throw Error(fmt::format("a second contig is named {}; rename it", in_quotes(name)));
    close_contig();
    append_unknown(names_.empty() ? reference_margin : contig_gap);
    names_.emplace_back(name);
    arrays_->contigs.push_back({position(), 0});
  }

  void append(std::string_view text) {
    for (const char given : text) {
      const char letter = plain_letter(given);
      if (static_cast<uint>(base_code(letter)) == unknown_code || names_.empty()) {
        if (given == ' ' || given == '\t' || given == '\r') continue;
        note_unusual(given, letter, text);
      }
      letters_.push_back(letter);
    }
    if (letters_.size() > reference_margin) pack();
    if (!names_.empty() && position() - arrays_->contigs.back().first > longest_contig)
      throw Error(fmt::format("a contig has over {} bases, SAM's limit; split it", longest_contig));
    if (position() > longest_reference)
      throw Error(fmt::format("the reference has over {} bases", longest_reference));
  }

  Reference finish() {
    if (names_.empty()) throw Error("there is no contig; a reference is a FASTA file");
    close_contig();
    append_unknown(reference_margin + 32);
    return {std::move(names_), arrays_->contigs, arrays_->words, arrays_->odd_letters, arrays_};
  }

 private:
  struct Arrays {
    std::vector<Contig> contigs;
    std::vector<Bases> words;
    std::vector<ulong> odd_letters;
  };

  [[nodiscard]] ulong position() const { return 32 * arrays_->words.size() + letters_.size(); }

  void note_unusual(char given, char letter, std::string_view text) {
    if (names_.empty()) {
      throw Error(fmt::format("a FASTA reference starts with '>' and a name, not with {}",
                              in_quotes(text)));
    }
    if (letter == 0 || given == '.')
      throw Error(fmt::format("{} is no base or IUPAC code", in_quotes({&given, 1})));
    if (letter != 'N') arrays_->odd_letters.push_back(position() << 8 | static_cast<uchar>(letter));
  }

  void close_contig() {
    if (names_.empty()) return;
    Contig& contig = arrays_->contigs.back();
    contig.length = position() - contig.first;
    if (contig.length == 0)
      throw Error(fmt::format("the contig {} has no bases; remove it", in_quotes(names_.back())));
  }

  void append_unknown(std::size_t count) {
    letters_.append(count, 'N');
    pack();
  }

  void pack() {
    std::string_view rest = letters_;
    for (; rest.size() >= 32; rest.remove_prefix(32))
      arrays_->words.push_back(packed_bases(rest.substr(0, 32)));
    letters_.erase(0, letters_.size() - rest.size());
  }

  std::vector<std::string> names_;
  std::unordered_set<std::string> seen_names_;
  std::string letters_;  // Not yet packed.
  std::shared_ptr<Arrays> arrays_ = std::make_shared<Arrays>();
};

// A chromosome may be one line, so it is taken in pieces.
void append_line(io::LineReader& lines, ReferenceBuilder& builder) {
  while (true) {
    const std::string_view text = lines.peek(reference_margin);
    const std::size_t end = text.find('\n');
    builder.append(text.substr(0, end));
    lines.take(min(end, text.size() - 1) + 1);
    if (text.empty() || end != std::string_view::npos) return;
  }
}

}  // namespace

std::string_view name_in_header(std::string_view line) {
  if (line.find('\r') != std::string_view::npos)
    throw Error("lines end in CR alone; convert them to LF, as with: tr '\\r' '\\n'");
  do line.remove_prefix(min<std::size_t>(line.size(), 1));
  while (line.starts_with(' ') || line.starts_with('\t'));
  line = line.substr(0, line.find(' '));
  return line.substr(0, line.find('\t'));
}

Reference reference_of(std::string_view name, std::string_view letters) {
  ReferenceBuilder builder;
  builder.open_contig(name);
  builder.append(letters);
  return builder.finish();
}

Reference read_reference(const std::string& path, const Monitor& monitor) {
  constexpr ulong lines_per_report = 1 << 16;
  io::LineReader lines(path);
  ReferenceBuilder builder;
  ulong line = 1;
  try {
    for (lines.skip_byte_order_mark(); !lines.peek(1).empty(); ++line) {
      if (line % lines_per_report == 0)
        detail::checkpoint(monitor, "reading", lines.fraction_read());
      if (lines.peek(1) == ">") {
        builder.open_contig(name_in_header(lines.line().value_or("")));
      } else if (lines.peek(1) == ";") {
        lines.line();
      } else {
        append_line(lines, builder);
      }
    }
    return builder.finish();
  } catch (const Stopped&) {
    throw;
  } catch (const Error& error) {
    throw FileError(fmt::format("{}:{}: {}", lines.name(), line, error.what()));
  }
}

}  // namespace kernwell::mapper
