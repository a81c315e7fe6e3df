#include "graph/io/block_parser.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "runtime/text.hpp"

namespace kernwell::graph {
namespace {

// Up to nine digits with no leading zero, which is text that the number gives back exactly.
// Returns where they end, or null.
const char* parse_plain_id(const char* text, const char* end, std::uint32_t& id) {
  const char* const first = text;
  id = 0;
  for (; text != end && static_cast<unsigned char>(*text - '0') < 10; ++text) {
    id = 10 * id + static_cast<std::uint32_t>(*text - '0');
  }
  const auto digits = text - first;
  return digits == 1 || (digits > 1 && digits <= 9 && *first != '0') ? text : nullptr;
}

std::size_t most_lines(std::string_view text) {
  const auto is_break = [&](std::size_t i) {
    return static_cast<std::uint32_t>(text[i] == '\n') |
           static_cast<std::uint32_t>(text[i] == '\r');
  };
  std::uint32_t breaks = 0;
  // A break that follows another ends no row.
  for (std::size_t i = 1; i < text.size(); ++i) breaks += is_break(i) & ~is_break(i - 1);
  return breaks + 1;
}

class BlockParser {
 public:
  BlockParser(std::string_view text, const Layout& layout, NameTable& names)
      : layout_(layout), names_(names), lines_(text), splitter_(layout.separator) {
    const std::size_t room = most_lines(text);
    edges_.room_for_ends = detail::HostArray<std::uint32_t>(2 * room);
    if (layout.weight) edges_.weights = detail::HostArray<double>(room);
  }

  ParsedBlock parse() {
    try {
      while (!lines_.done()) {
        if (layout_.most_fields != 2 || edges_.has_tickets || !take_plain_pair()) take_row();
      }
    } catch (const Error& error) {
      facts_.fault = {lines_.taken(), error.what()};
    }
    facts_.lines = lines_.taken();
    facts_.rows = edges_.count;
    return {std::move(edges_), std::move(facts_)};
  }

 private:
  // The form of nearly every row of a big file. Anything else is left to take_row().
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

  void take_row() {
    const std::string_view line = lines_.take();
    if (is_comment(line)) {
      if (may_be_hashtag_edge(line, layout_.separator)) {
        throw Error(
            "this could be a comment or an edge; put a space after the # of a comment, and "
            "double quotes round an id that starts with #");
      }
      ++facts_.skipped_lines;
      return;
    }
    const std::vector<std::string_view>& fields = splitter_.split(line);
    if (fields.empty()) return;
    if (std::ranges::equal(fields, layout_.header)) {
      ++facts_.skipped_lines;
      return;
    }
    if (fields.size() < layout_.least_fields || fields.size() > layout_.most_fields) {
      throw Error(fmt::format("expected {} fields and found {} in {}", layout_.most_fields,
                              fields.size(), in_quotes(line)));
    }
    if (layout_.weight) add_weight(parse_weight(fields[*layout_.weight], layout_.separator));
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
    if (source.empty() || target.empty()) throw Error("a vertex id is empty");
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
    classify(source);
    classify(target);
    add(names_.ticket_for(source), names_.ticket_for(target));
  }

  void classify(std::string_view id) {
    const auto number = parse_number(id);
    const bool is_good = number && std::isfinite(*number) && *number >= 0;
    facts_.numeric_ends += is_good ? 1 : 0;
    if (is_good) return;
    auto& first = number || marks_missing_value(id) ? facts_.first_bad_number : facts_.first_name;
    if (!first) first = {lines_.taken(), in_quotes(id)};
  }

  void add_weight(double weight) {
    edges_.weights[edges_.count] = weight;
    facts_.lightest = std::min(facts_.lightest, weight);
    facts_.heaviest = std::max(facts_.heaviest, weight);
  }

  void add(std::uint32_t source, std::uint32_t target) {
    edges_.room_for_ends[2 * edges_.count] = source;
    edges_.room_for_ends[2 * edges_.count++ + 1] = target;
  }

  const Layout& layout_;
  NameTable& names_;
  Lines lines_;
  FieldSplitter splitter_;
  EdgeBlock edges_;
  RowFacts facts_;
};

}  // namespace

void RowFacts::append(const RowFacts& later) {
  for (const auto member : sightings) {
    const std::optional<Sighting>& sighting = later.*member;
    if (sighting && !(this->*member)) this->*member = {lines + sighting->line, sighting->text};
  }
  lines += later.lines;
  rows += later.rows;
  skipped_lines += later.skipped_lines;
  numeric_ends += later.numeric_ends;
  lightest = std::min(lightest, later.lightest);
  heaviest = std::max(heaviest, later.heaviest);
}

ParsedBlock parse_block(std::string_view text, const Layout& layout, NameTable& names) {
  return BlockParser(text, layout, names).parse();
}

void issue_tickets(EdgeBlock& edges, NameTable& names) {
  if (std::exchange(edges.has_tickets, true)) return;
  for (std::uint32_t& end : edges.ends()) end = names.ticket_for(std::to_string(end));
}

}  // namespace kernwell::graph
