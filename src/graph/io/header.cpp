#include "graph/io/header.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "graph/io/fields.hpp"
#include "runtime/text.hpp"

namespace kernwell::graph {
namespace {

using Rows = std::span<const SampleRow>;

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
    std::string before = first.substr(0, first.size() - one.size());
    std::string after = first.substr(one.size());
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

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

// "start_time" and "end_time", or "valid_from" and "valid_to", are an edge's span, not its ends.
bool is_of_time(const std::string& stem) {
  return std::ranges::any_of(detail::split(stem, " _-.:"), [](const std::string& word) {
    return is_among(word, {"time", "timestamp", "datetime", "date", "day", "year", "valid"});
  });
}

bool is_of_vertices(std::string stem) {
  std::erase_if(stem, [](char c) { return c < 'a' || c > 'z'; });
  return is_among(stem, {"", "id", "name", "node", "nodeid", "vertex", "vertexid"});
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
  if (!ends || !ends->is_certain || recurs(row, later)) return false;
  const std::size_t column = ends->source;
  const std::string stem = stem_of(row.fields[column], row.fields[ends->target]).value_or("");
  const bool is_prefix = !stem.empty() && detail::lower_case(row.fields[column]).starts_with(stem);
  return std::ranges::none_of(later, [&](const SampleRow& other) {
    if (other.fields == row.fields || column >= other.fields.size()) return false;
    return named_ends(other.fields).value_or(NamedEnds{}).is_certain ||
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

bool has_row_numbers(Rows rows) {
  std::uint64_t before = 0;
  return std::ranges::all_of(rows, [&](const SampleRow& row) {
    const auto number = row.fields.empty() ? std::nullopt : detail::parse_unsigned(row.fields[0]);
    return number > std::exchange(before, number.value_or(0));
  });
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

std::size_t first_data_column(const std::vector<std::string>& header) {
  return header.size() > 2 && header[0].empty() ? 1 : 0;
}

std::optional<NamedEnds> named_ends(const std::vector<std::string>& names) {
  const std::size_t columns = std::min<std::size_t>(names.size(), 32);
  const std::size_t second_named = first_data_column(names) + 1;
  std::optional<NamedEnds> doubtful;
  for (std::size_t source = 0; source < columns; ++source) {
    for (std::size_t target = 0; target < columns; ++target) {
      const auto stem = stem_of(names[source], names[target]);
      if (!stem || is_of_time(*stem)) continue;
      const bool may_be_span = detail::lower_case(names[source]) == "start";
      if (std::max(source, target) <= second_named || (is_of_vertices(*stem) && !may_be_span))
        return NamedEnds{source, target, true};
      if (!doubtful) doubtful = {source, target, false};
    }
  }
  return doubtful;
}

void restore_unnamed_column(Sample& sample, bool has_header, const TextFile& file) {
  for (std::size_t i = 0; i + 1 < std::min(sample.rows.size(), most_titles); ++i) {
    SampleRow& row = sample.rows[i];
    const Rows later = Rows(sample.rows).subspan(i + 1);
    if (row.is_numeric() || row.fields.size() >= sample.usual_fields) return;
    if (row.fields.size() < 2 || row.fields.size() + 1 != sample.usual_fields) continue;
    if (later.front().fields.size() != sample.usual_fields) continue;
    const bool has_quoted_labels = row.starts_quoted && later.front().starts_quoted &&
                                   !is_header(later.front(), later.subspan(1));
    if (!has_quoted_labels && !has_row_numbers(later)) continue;
    if (!has_header && !has_quoted_labels && row.fields[0] != "V1" && !named_ends(row.fields) &&
        !find_column(row.fields, "community")) {
      throw file.error(row.line,
                       "this row could be a title, or a header that lacks the column of row "
                       "numbers; put # before a title, or name that column");
    }
    row.fields.emplace(row.fields.begin());
    return;
  }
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
