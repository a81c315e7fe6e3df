#include "graph/io/table/id_rules.hpp"

#include <cmath>

#include "base/text.hpp"
#include "graph/io/table/fields.hpp"

namespace kernwell::graph {
namespace {

// A spreadsheet writes 12 digits or more as 1.29403E+11, and a double loses digits from 2^53 on.
bool has_lost_digits(std::string_view id, double value) {
  if (value < 1e11 || id.find_first_of(".+", 1) == std::string_view::npos) return false;
  return value >= 0x1p53 || static_cast<double>(id.find_first_of("eE")) < std::log10(value);
}

IdFacts::Kind kind_of(std::string_view id, bool is_quoted) {
  // Nearly every name is settled here: of these, only "infinity" and "nan(...)" could be numbers.
  const int letter = id.size() > 4 ? id.front() | 0x20 : 0;
  if (letter >= 'a' && letter <= 'z' && letter != 'i' && letter != 'n') return IdFacts::name;
  if (id.empty() || is_spreadsheet_error(id)) return IdFacts::missing;
  if (may_be_missing(id)) return is_quoted ? IdFacts::name : IdFacts::maybe_missing;
  const auto value = parse_number(id);
  if (!value) return IdFacts::name;
  if (!(*value >= 0) || std::isinf(*value)) return IdFacts::negative;
  if (has_lost_digits(id, *value)) return IdFacts::rounded;
  return *value == std::floor(*value) ? IdFacts::whole : IdFacts::fraction;
}

}  // namespace

bool is_spreadsheet_error(std::string_view field) {
  return field.starts_with('#') && (detail::is_one_of(field, {"#N/A", "#NV", "#N/D"}) ||
                                    (detail::contains("!?", field.substr(field.size() - 1)) &&
                                     std::ranges::none_of(field, [](char c) { return c >= 'a'; })));
}

bool may_be_missing(std::string_view field) {
  return is_spreadsheet_error(field) ||
         (field.size() <= 4 &&
          detail::is_one_of(field, {"NA", "na", "N/A", "n/a", "<NA>", "NaN", "nan", "NULL", "null",
                                    "None", "none", "\\N", "?", "-"}));
}

bool IdFacts::add(std::string_view id, std::uint64_t line, bool is_quoted) {
  const Kind kind = kind_of(id, is_quoted);
  if (kind != whole && !first[kind]) first[kind] = {line, detail::printable(id)};
  return kind >= fraction;
}

std::optional<LineText> IdFacts::fault(bool ends_are_assumed) const {
  const auto tell = [&](Kind kind, const char* before, const char* after) {
    return LineText{first[kind]->line, before + first[kind]->text + after};
  };
  // Among names, "NA", "-1" and "2.5" can be names too.
  const Kind gap = first[missing] || first[name] ? missing : maybe_missing;
  if (first[gap]) return tell(gap, "lacks an end: '", "' is no id; fill it in, or delete the row");
  if (first[rounded]) {
    return tell(rounded, "has the end ",
                ", a whole number that was rounded, so that several ids may have become one; "
                "get the ids again, as text or as integers");
  }
  if (first[name]) return std::nullopt;
  if (first[negative])
    return tell(negative, "has the end ", ", which is out of range: numeric ids must be 0 or more");
  if (first[fraction] && ends_are_assumed)
    return tell(fraction, "has the end ",
                ", no whole number; choose the ends with --source and --target");
  return std::nullopt;
}

std::optional<LineText> IdFacts::warning() const {
  const std::optional<LineText>& seen = first[maybe_missing];
  if (!seen) return std::nullopt;
  return LineText{seen->line, "has the end '" + seen->text +
                                  "', which was taken as a name; if it marks a missing value, "
                                  "delete such rows, or they all meet in one vertex"};
}

}  // namespace kernwell::graph
