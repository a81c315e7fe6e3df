#include "graph/io/table/fields.hpp"

#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <cmath>

#include "base/text.hpp"
#include "graph/io/text_file.hpp"

namespace kernwell::graph {
namespace {

bool is_blank(char c) { return c == ' ' || c == '\t'; }

std::optional<double> parse_decimal_comma(std::string_view field, char separator) {
  const std::size_t comma = field.find(',');
  if (comma == std::string_view::npos) return std::nullopt;
  // A file that is separated by semicolons comes from a locale whose decimal mark is the comma.
  if (separator != ';' && field.size() == comma + 4 && comma <= 3 && field.front() != '0') {
    throw Error(
        fmt::format("the comma in the weight {} could mark decimals or thousands; write "
                    "weights with a decimal point only",
                    in_quotes(field)));
  }
  std::string pointed(field);
  pointed[comma] = '.';
  return parse_number(pointed);
}

}  // namespace

bool is_comment(std::string_view line) {
  while (!line.empty() && is_blank(line.front())) line.remove_prefix(1);
  return line.starts_with('#') || line.starts_with('%');
}

std::string_view FieldSplitter::take_quoted(std::string_view& rest) {
  const std::size_t first = unquoted_.size();
  for (std::size_t i = 1; i < rest.size(); ++i) {
    if (rest[i] == '"' && !rest.substr(++i).starts_with('"')) {
      rest.remove_prefix(i);
      return std::string_view(unquoted_).substr(first);
    }
    unquoted_ += rest[i];
  }
  throw Error("a quote is not closed on its line");
}

std::string_view FieldSplitter::take_field(std::string_view& rest, bool by_blanks) {
  const auto separates = [&](char c) { return by_blanks ? is_blank(c) : c == separator_; };
  const bool is_quoted = rest.front() == '"';
  const std::string_view inside = is_quoted ? take_quoted(rest) : "";
  std::size_t length = fields_.size() >= 2 && is_dictionary(rest) ? rest.rfind('}') + 1 : 0;
  while (length < rest.size() && !separates(rest[length])) ++length;
  std::string_view bare = rest.substr(0, length);
  while (!bare.empty() && is_blank(bare.back())) bare.remove_suffix(1);
  if (is_quoted && !bare.empty()) throw Error("text follows a closing quote: " + in_quotes(bare));
  rest.remove_prefix(std::min(length + 1, rest.size()));
  return is_quoted ? inside : bare;
}

const std::vector<std::string_view>& FieldSplitter::split(std::string_view line) {
  fields_.clear();
  unquoted_.clear();
  unquoted_.reserve(line.size());  // So that fields within it never move.
  // Files typed by hand mix tab-separated and space-separated rows.
  const bool by_blanks =
      separator_ == blanks || (separator_ == '\t' && line.find('\t') == std::string_view::npos);

  const auto pads = [&](char c) { return is_blank(c) && (by_blanks || c != separator_); };
  while (true) {
    while (!line.empty() && pads(line.front())) line.remove_prefix(1);
    if (line.empty() || (by_blanks && fields_.size() >= 2 && line.front() == '#')) break;
    fields_.push_back(take_field(line, by_blanks));
  }
  while (!fields_.empty() && fields_.back().empty()) fields_.pop_back();
  return fields_;
}

bool FieldSplitter::was_quoted(std::string_view field) const {
  return std::less_equal()(unquoted_.data(), field.data()) &&
         std::less()(field.data(), unquoted_.data() + unquoted_.size());
}

std::optional<double> parse_number(std::string_view field) {
  if (field.starts_with('+')) field.remove_prefix(1);
  double value = 0;
  const auto [end, error] =
      fast_float::from_chars(field.data(), field.data() + field.size(), value);
  if (error != std::errc{} || end != field.data() + field.size()) return std::nullopt;
  return value;
}

std::string without_digits(std::string text) {
  std::erase_if(text, [](char c) { return c >= '0' && c <= '9'; });
  return text;
}

std::uint32_t parse_index(std::string_view field, std::uint32_t count) {
  const std::uint64_t id = detail::parse_unsigned(field).value_or(0);
  if (id == 0 || id > count) {
    throw Error(fmt::format("the index {} is out of range: it must be from 1 to {}",
                            in_quotes(field), count));
  }
  return static_cast<std::uint32_t>(id - 1);
}

double parse_weight(std::string_view field, char separator, const char* advice) {
  auto weight = parse_number(field);
  if (!weight) weight = parse_decimal_comma(field, separator);
  if (weight && std::isfinite(*weight) && *weight >= 0) return *weight;
  const char* fault = !weight || std::isnan(*weight) ? "not a number"
                      : *weight < 0                  ? "negative"
                                                     : "infinite";
  throw Error(fmt::format("the weight {} is {}; {}", in_quotes(field), fault, advice));
}

}  // namespace kernwell::graph
