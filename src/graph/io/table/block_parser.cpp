#include "graph/io/table/block_parser.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "base/text.hpp"
#include "graph/io/table/fields.hpp"

namespace kernwell::graph {
namespace {

// Parses the digits at the start of eight bytes without a branch on their number, which it returns.
int parse_eight_bytes(const char* text, std::uint32_t& value) {
  static_assert(std::endian::native == std::endian::little);
  constexpr std::uint64_t each_byte = 0x0101010101010101;
  std::uint64_t bytes = 0;
  std::memcpy(&bytes, text, sizeof bytes);
  bytes ^= '0' * each_byte;
  const int digits = std::countr_zero(((bytes + 0x76 * each_byte) | bytes) & 0x80 * each_byte) / 8;
  if (digits == 0) return 0;
  // With zeros before the digits, neighbours are joined into 2, 4 and then 8 digits.
  bytes <<= 64 - 8 * digits;
  bytes = (10 * bytes + (bytes >> 8)) & 0x00FF00FF00FF00FF;
  bytes = (100 * bytes + (bytes >> 16)) & 0x0000FFFF0000FFFF;
  value = static_cast<std::uint32_t>(10000 * bytes + (bytes >> 32));
  return digits;
}

// Parses up to nine digits with no leading zero, so that printing the number restores the text.
// Returns where the digits end, or null.
const char* parse_plain_id(const char* text, const char* end, std::uint32_t& id) {
  const char* const first = text;
  id = 0;
  if (end - text >= 8) text += parse_eight_bytes(text, id);
  for (; text != end && static_cast<unsigned char>(*text - '0') < 10; ++text) {
    id = 10 * id + static_cast<std::uint32_t>(*text - '0');
  }
  const auto digits = text - first;
  return digits == 1 || (digits > 1 && digits <= 9 && *first != '0') ? text : nullptr;
}

std::size_t max_lines(std::string_view text) {
  const auto is_break = [&](std::size_t i) {
    return static_cast<std::uint8_t>(static_cast<int>(text[i] == '\n') |
                                     static_cast<int>(text[i] == '\r'));
  };
  constexpr std::size_t piece = 256;  // Its count fits a byte, so a vector holds many.
  std::size_t lines = 1;
  for (std::size_t first = 1; first < text.size(); first += piece) {
    std::uint8_t breaks = 0;
    // A break that follows another ends no row.
    for (std::size_t i = first, end = std::min(first + piece, text.size()); i < end; ++i)
      breaks += static_cast<std::uint8_t>(is_break(i) & ~is_break(i - 1));
    lines += breaks;
  }
  return lines;
}

class BlockParser {
 public:
  BlockParser(std::string_view text, const Layout& layout, NameTable& names)
      : layout_(layout), names_(names), lines_(text), splitter_(layout.separator) {
    const std::size_t room = max_lines(text);
    edges_.room_for_ends = detail::HostArray<std::uint32_t>(2 * room);
    if (layout.weight) edges_.weights = detail::HostArray<double>(room);
    for (const char c : {' ', '\t', '\r', '\n', '"', layout.separator})
      ends_name_[static_cast<unsigned char>(c)] = true;
  }

  ParsedBlock parse() {
    try {
      while (!lines_.done()) {
        if (layout_.max_fields != 2 ||
            !(edges_.has_tickets ? take_plain_names() : take_plain_pair()))
          take_row();
      }
      names_.flush();
    } catch (const Error& error) {
      facts_.fault = {lines_.taken(), error.what()};
    }
    facts_.lines = lines_.taken();
    facts_.rows = edges_.count;
    return {std::move(edges_), std::move(facts_)};
  }

 private:
  // The fast path, for two plain integers as in nearly every row. Others are left to take_row().
  bool take_plain_pair() {
    const char* const first = lines_.rest().data();
    const char* const end = first + lines_.rest().size();
    std::uint32_t source = 0;
    std::uint32_t target = 0;
    const char* text = parse_plain_id(first, end, source);
    if (text == nullptr || text == end || *text != layout_.separator) return false;
    text = parse_plain_id(text + 1, end, target);
    if (text == nullptr || (text != end && *text != '\n' && *text != '\r')) return false;
    if (layout_.matrix_size && std::max(--source, --target) >= *layout_.matrix_size) return false;
    lines_.skip(static_cast<std::size_t>(text - first));
    facts_.numeric_ends += 2;
    add(source, target);
    return true;
  }

  // The same for two names that have no quotes or blanks, and could be no comment and no header.
  bool take_plain_names() {
    const std::string_view rest = lines_.rest();
    const auto name_from = [&](std::size_t first) {
      std::size_t end = first;
      while (end < rest.size() && !ends_name_[static_cast<unsigned char>(rest[end])]) ++end;
      return rest.substr(first, end - first);
    };
    const std::string_view first = name_from(0);
    if (first.empty() || is_comment(first) ||
        !rest.substr(first.size()).starts_with(layout_.separator))
      return false;
    const std::array fields{first, name_from(first.size() + 1)};
    const std::size_t length = first.size() + 1 + fields[1].size();
    const bool ends_line = length == rest.size() || rest[length] == '\n' || rest[length] == '\r';
    if (fields[1].empty() || !ends_line || std::ranges::equal(fields, layout_.header)) return false;
    lines_.skip(length);
    add_by_ids(fields[layout_.source], fields[layout_.target]);
    return true;
  }

  void take_row() {
    const std::string_view line = lines_.take();
    if (is_comment(line) && !comment_is_a_row(line)) return void(++facts_.skipped_lines);
    const std::vector<std::string_view>& fields = splitter_.split(line);
    if (fields.empty()) return;
    if (std::ranges::equal(fields, layout_.header)) {
      note_skipped_row(line);
      return void(++facts_.skipped_lines);
    }
    if (!has_width_of_row(fields)) {
      throw Error(fmt::format("expected {} fields and found {} in {}", layout_.max_fields,
                              fields.size(), in_quotes(line)));
    }
    if (layout_.weight) edges_.weights[edges_.count] = weight_in(fields[*layout_.weight]);
    const std::string_view source = fields[layout_.source];
    const std::string_view target = fields[layout_.target];
    if (layout_.matrix_size) {
      const std::uint32_t row = parse_index(source, *layout_.matrix_size);
      add(row, parse_index(target, *layout_.matrix_size));
    } else {
      add_by_ids(source, target);
    }
  }

  void add_by_ids(std::string_view source, std::string_view target) {
    const auto is_plain = [](std::string_view field, std::uint32_t& id) {
      return parse_plain_id(field.begin(), field.end(), id) == field.end();
    };
    std::uint32_t u = 0;
    std::uint32_t v = 0;
    if (!edges_.has_tickets && is_plain(source, u) && is_plain(target, v)) {
      facts_.numeric_ends += 2;
      return add(u, v);
    }
    issue_tickets(edges_, names_);
    for (const std::string_view id : {source, target})
      facts_.numeric_ends += facts_.ids.add(id, lines_.taken(), splitter_.was_quoted(id)) ? 1 : 0;
    names_.add(source, edges_.room_for_ends[2 * edges_.count]);
    names_.add(target, edges_.room_for_ends[2 * edges_.count++ + 1]);
  }

  [[nodiscard]] bool has_width_of_row(const std::vector<std::string_view>& fields) const {
    return fields.size() >= layout_.min_fields && fields.size() <= layout_.max_fields;
  }

  // An id can start with # or % too. Throws Error if the line is as likely an edge as a comment.
  bool comment_is_a_row(std::string_view line) {
    const std::size_t start = line.find_first_not_of("#%", line.find_first_of("#%"));
    if (start == std::string_view::npos || line[start] == ' ' || line[start] == '\t') return false;
    std::vector<std::string_view> fields;
    try {
      fields = splitter_.split(line);
    } catch (const Error&) {
      return false;
    }
    if (is_spreadsheet_error(fields[0])) return true;
    if (!has_width_of_row(fields)) return false;
    if (!layout_.starts_with_numbers) {
      throw Error(
          "this could be a comment or an edge; put a space after the mark of a comment, and "
          "double quotes round an id that starts with # or %");
    }
    if (parse_number(fields[0].substr(1)) || parse_number(fields[1])) note_skipped_row(line);
    return false;
  }

  void note_skipped_row(std::string_view line) {
    if (!facts_.skipped_row) facts_.skipped_row = {lines_.taken(), in_quotes(line)};
  }

  double weight_in(std::string_view field) {
    if (layout_.weight_key.empty()) return parse_weight(field, layout_.separator);
    const auto value = value_in_dictionary(field, layout_.weight_key);
    facts_.weighted_rows += value ? 1 : 0;
    return value ? parse_weight(*value, blanks) : 1;  // As NetworkX does.
  }

  void add(std::uint32_t source, std::uint32_t target) {
    edges_.room_for_ends[2 * edges_.count] = source;
    edges_.room_for_ends[2 * edges_.count++ + 1] = target;
  }

  const Layout& layout_;
  NameTable::Batch names_;
  Lines lines_;
  FieldSplitter splitter_;
  std::array<bool, 256> ends_name_{};
  EdgeBlock edges_;
  RowFacts facts_;
};

}  // namespace

std::vector<std::optional<LineText>*> RowFacts::line_texts() {
  std::vector all{&skipped_row, &fault};
  for (std::optional<LineText>& first : ids.first) all.push_back(&first);
  return all;
}

void RowFacts::append(RowFacts later) {
  const auto own = line_texts();
  for (std::size_t i = 0; const std::optional<LineText>* seen : later.line_texts()) {
    if (*seen && !*own[i]) *own[i] = {lines + (*seen)->line, (*seen)->text};
    ++i;
  }
  lines += later.lines;
  rows += later.rows;
  skipped_lines += later.skipped_lines;
  numeric_ends += later.numeric_ends;
  weighted_rows += later.weighted_rows;
}

ParsedBlock parse_block(std::string_view text, const Layout& layout, NameTable& names) {
  return BlockParser(text, layout, names).parse();
}

void issue_tickets(EdgeBlock& edges, NameTable::Batch& names) {
  if (std::exchange(edges.has_tickets, true)) return;
  for (std::uint32_t& end : edges.ends()) names.add(std::to_string(end), end);
}

}  // namespace kernwell::graph
