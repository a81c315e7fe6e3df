#include "graph/io/header.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "graph/io/fields.hpp"
#include "runtime/text.hpp"

namespace kernwell::graph {
namespace {

using Rows = std::span<const SampleRow>;

constexpr std::size_t most_titles = 20;

// How two column names differ when they mean an edge's ends: "id_1" and "id_2", "FromNode" and
// "ToNode".
constexpr auto end_marks = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"source", "target"},
    {"source", "destination"},
    {"source", "dest"},
    {"src", "dst"},
    {"src", "dest"},
    {"src", "tgt"},
    {"src", "trg"},
    {"from", "to"},
    {"start", "end"},
    {"origin", "destination"},
    {"sender", "receiver"},
    {"head", "tail"},
    {"1", "2"},
    {"a", "b"},
});

// The shared part of two names that differ by a pair of marks at their start or end.
std::optional<std::string> stem_of(const std::string& first_name, const std::string& second_name) {
  const std::string first = detail::lower_case(first_name);
  const std::string second = detail::lower_case(second_name);
  for (const auto& [one, other] : end_marks) {
    if (first.size() < one.size()) continue;
    const std::string before = first.substr(0, first.size() - one.size());
    const std::string after = first.substr(one.size());
    if (one.size() > 1 && first.starts_with(one) && second == std::string(other) + after)
      return after;
    // A one-letter mark needs a word before it: "a" and "b", or "v1" and "v2", are vertices.
    const bool is_word = before.size() > 1 &&
                         std::ranges::none_of(before, [](char c) { return c >= '0' && c <= '9'; });
    if ((one.size() > 1 || is_word) && first.ends_with(one) &&
        second == before + std::string(other)) {
      return before;
    }
  }
  return std::nullopt;
}

bool is_number(const SampleRow& row, std::size_t column) {
  return column < row.fields.size() && parse_number(row.fields[column]);
}

// Whether one of the row's first two fields is a vertex of a later row.
bool recurs(const SampleRow& row, Rows later) {
  const auto ends = [](const SampleRow& of) {
    return std::span(of.fields).first(std::min<std::size_t>(2, of.fields.size()));
  };
  return std::ranges::any_of(later, [&](const SampleRow& other) {
    return other.fields != row.fields &&
           std::ranges::find_first_of(ends(row), ends(other)) != ends(row).end();
  });
}

// Names for the ends, unless the vertices look the same, as "user1" and "user2" among users.
bool names_the_ends(const SampleRow& row, Rows later) {
  const auto ends = named_ends(row.fields);
  if (!ends || recurs(row, later)) return false;
  const std::size_t column = ends->first;
  const std::string stem = stem_of(row.fields[column], row.fields[ends->second]).value_or("");
  const bool is_prefix = !stem.empty() && detail::lower_case(row.fields[column]).starts_with(stem);
  return std::ranges::none_of(later, [&](const SampleRow& other) {
    if (other.fields == row.fields || column >= other.fields.size()) return false;
    return named_ends(other.fields) ||
           (is_prefix && detail::lower_case(other.fields[column]).starts_with(stem));
  });
}

// Words above a column of numbers.
bool heads_numbers(const SampleRow& row, Rows later) {
  bool heads = false;
  for (std::size_t column = 0; column < row.fields.size(); ++column) {
    if (is_number(row, column)) return false;
    heads = heads || std::ranges::all_of(later, [&](const SampleRow& other) {
              return is_number(other, column) || other.fields == row.fields;
            });
  }
  return heads && !later.empty() && !recurs(row, later);
}

bool is_header(const SampleRow& row, Rows later) {
  return names_the_ends(row, later) || heads_numbers(row, later);
}

bool is_title(const Sample& sample, std::size_t index) {
  const SampleRow& row = sample.rows[index];
  const Rows later = Rows(sample.rows).subspan(index + 1);
  if (later.empty() || row.is_numeric()) return false;
  if (row.fields.size() < 2) return true;
  if (names_the_ends(row, later)) return false;
  // A row of the usual width is a title only above a header, or above another title of that kind.
  const bool fits = sample.separator == blanks ? row.fields.size() == sample.usual_fields
                                               : row.fields.size() >= sample.usual_fields;
  if (fits && !is_header(later.front(), later.subspan(1))) return false;
  return !recurs(row, later) || std::ranges::all_of(later.last(1), &SampleRow::is_numeric);
}

// A row that has the columns which the user named is the header.
std::optional<Preamble> preamble_by_names(const Sample& sample, const ReadOptions& options) {
  std::vector<std::string> names{options.source_column, options.target_column,
                                 options.weight_column};
  std::erase_if(
      names, [](const std::string& name) { return name.empty() || detail::parse_unsigned(name); });
  const auto has_all = [&](const SampleRow& row) {
    return !names.empty() && std::ranges::all_of(names, [&](const std::string& name) {
      return find_column(row.fields, name).has_value();
    });
  };
  if (!sample.comments.empty() && has_all(sample.comments.back()) &&
      sample.comments.back().fields.size() == sample.usual_fields)
    return Preamble{0, sample.comments.back(), 0};
  for (std::size_t i = 0;
       i < std::min(sample.rows.size(), most_titles) && !sample.rows[i].is_numeric(); ++i) {
    if (has_all(sample.rows[i]) && sample.rows[i].fields.size() >= sample.usual_fields)
      return Preamble{i, sample.rows[i], i + 1};
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::size_t> find_column(const std::vector<std::string>& header,
                                       const std::string& name) {
  if (const auto number = detail::parse_unsigned(name)) return *number - 1;
  const auto found = std::ranges::find(header, detail::lower_case(name), detail::lower_case);
  if (found == header.end()) return std::nullopt;
  return static_cast<std::size_t>(found - header.begin());
}

std::optional<std::pair<std::size_t, std::size_t>> named_ends(
    const std::vector<std::string>& names) {
  const std::size_t columns = std::min<std::size_t>(names.size(), 32);
  for (std::size_t first = 0; first < columns; ++first) {
    for (std::size_t second = 0; second < columns; ++second) {
      // Loose marks count only in the first columns, or "score1" and "score2" could pass.
      const auto stem = stem_of(names[first], names[second]);
      const bool is_loose = stem && names[first].size() == stem->size() + 1;
      if (stem && (!is_loose || std::max(first, second) <= (names[0].empty() ? 2U : 1U))) {
        return std::pair(first, second);
      }
    }
  }
  return std::nullopt;
}

Preamble find_preamble(const Sample& sample, const ReadOptions& options, const TextFile& file) {
  const std::optional<bool> has_header = options.header;
  Preamble preamble;
  if (sample.rows.empty() || has_header == false) return preamble;
  if (const auto named = preamble_by_names(sample, options)) return *named;
  while (preamble.titles < most_titles && is_title(sample, preamble.titles)) ++preamble.titles;
  preamble.first_edge = preamble.titles;

  const SampleRow& row = sample.rows[preamble.titles];
  const Rows later = Rows(sample.rows).subspan(preamble.titles + 1);
  if (has_header == true || is_header(row, later)) {
    preamble.header = row;
    ++preamble.first_edge;
  } else if (!row.is_numeric() && later.size() > 1 &&
             std::ranges::all_of(later, &SampleRow::is_numeric)) {
    throw file.error(row.line,
                     "this row could be a title, a header or an edge; put # before a "
                     "title, or say --header=true or --header=false");
  } else if (!sample.comments.empty() && names_the_ends(sample.comments.back(), sample.rows) &&
             sample.comments.back().fields.size() == sample.usual_fields) {
    preamble.header = sample.comments.back();
  }
  return preamble;
}

}  // namespace kernwell::graph
