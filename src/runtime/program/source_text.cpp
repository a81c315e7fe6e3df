#include "runtime/program/source_text.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace kernwell::detail {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool is_in_name(char c) {
  return is_digit(c) || c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

// The length up to and including `closer`, or else to the end of the line.
std::size_t length_until(char closer, std::string_view rest) {
  std::size_t i = 1;
  while (i < rest.size() && rest[i] != closer && rest[i] != '\n') i += rest[i] == '\\' ? 2U : 1U;
  return std::min(i + 1, rest.size());
}

// The length of the comment, literal or include name that starts `rest`; 0 if it starts with code.
std::size_t length_of_prose(std::string_view rest) {
  if (rest.starts_with("/*")) return std::min(rest.find("*/", 2), rest.size() - 2) + 2;
  if (rest.starts_with("//")) return length_until('\n', rest);
  if (rest.starts_with("include <") || rest.starts_with("include<")) return length_until('>', rest);
  if (rest.front() != '"' && rest.front() != '\'') return 0;
  // A lone quote, as in a #warning, leaves the line's end alone.
  const std::size_t length = length_until(rest.front(), rest);
  return rest[length - 1] == '\n' ? length - 1 : length;
}

// The length of a backslash that joins two lines, with its line end; 0 for anything else.
std::size_t length_of_splice(std::string_view rest) {
  if (rest.starts_with("\\\r\n")) return 3;
  return rest.starts_with("\\\n") ? 2 : 0;
}

// A number keeps its point, so that "1.f" is not taken for a member.
std::size_t length_of_token(std::string_view rest) {
  const bool is_number = is_digit(rest.front());
  const auto* const end = std::ranges::find_if(
      rest, [&](char c) { return !is_in_name(c) && !(is_number && c == '.'); });
  return std::max<std::size_t>(static_cast<std::size_t>(end - rest.begin()), 1);
}

}  // namespace

bool is_identifier(std::string_view name) {
  return !name.empty() && !is_digit(name.front()) && std::ranges::all_of(name, is_in_name);
}

std::string code_only(std::string_view source) {
  std::string code(source);
  for (std::size_t i = 0; i < code.size();) {
    const std::size_t length = length_of_prose(source.substr(i));
    code.replace(i, length, length, ' ');
    i += std::max<std::size_t>(length, 1);
  }
  return code;
}

std::vector<Token> tokens_of(std::string_view source) {
  std::vector<Token> tokens;
  std::size_t directives = 0;
  Token next;
  bool starts_line = true;
  while (!source.empty()) {
    std::size_t length = length_of_splice(source);
    if (length == 0) length = length_of_prose(source);
    const bool is_code = length == 0 && !contains(" \t\r\n\f\v", source.substr(0, 1));
    if (is_code) {
      next.text = source.substr(0, length_of_token(source));
      if (starts_line && next.text == "#") {
        next.directive = ++directives;
        const std::string_view rest = trimmed(source.substr(1, 80), " \t");
        next.directive_name = rest.substr(0, rest.empty() ? 0 : length_of_token(rest));
      }
      starts_line = false;
      length = tokens.emplace_back(next).text.size();
    } else if (source.front() == '\n' || source.starts_with("//")) {
      starts_line = true;
      next = {};
    }
    source.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return tokens;
}

std::string_view without_vector_width(std::string_view name) {
  const std::size_t end = name.find_last_not_of("0123456789") + 1;
  return is_one_of(name.substr(end), {"2", "3", "4", "8", "16"}) ? name.substr(0, end) : name;
}

bool is_scalar_type(std::string_view name) {
  return is_one_of(name, {"char", "uchar", "short", "ushort", "int", "uint", "long", "ulong",
                          "float", "double"});
}

bool is_vector_type(std::string_view name) {
  return !is_scalar_type(name) && is_scalar_type(without_vector_width(name));
}

}  // namespace kernwell::detail
