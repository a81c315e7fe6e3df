// From OpenCL C to CUDA C++, token by token and before preprocessing. Address spaces are dropped
// from pointers, and become __shared__ or const on variables. A kernel's __local parameter becomes
// an offset into dynamic shared memory. Vector literals become constructor calls, since C++ would
// read (float4)(a, b, c, d) as a comma operator, and swizzles become method calls. Where macros
// hide what a token means, it is left as it is. It then does not compile, which is safer than a
// guess.
#include "runtime/cuda/translation.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <set>

#include "base/text.hpp"
#include "runtime/program/source_text.hpp"

namespace kernwell::detail::cuda {
namespace {

bool is_local(std::string_view word) { return is_one_of(word, {"local", "__local", "KW_LOCAL"}); }

// The call that stands for a member such as xyz, s01 or lo; empty for any other name.
std::string swizzle_call(std::string_view name) {
  if (is_one_of(name, {"lo", "hi", "even", "odd"})) return fmt::format("kw_{}()", name);
  const bool is_numeric = name.front() == 's' || name.front() == 'S';
  const std::string letters = is_numeric ? lower_case(name.substr(1)) : std::string(name);
  std::vector<std::size_t> places;
  for (const char letter : letters)
    places.push_back(std::string_view(is_numeric ? "0123456789abcdef" : "xyzw").find(letter));
  const bool is_width = is_vector_type(fmt::format("int{}", places.size()));
  if (!is_width || std::ranges::count(places, std::string_view::npos) != 0) return "";
  // The commas stay within parentheses, in case this is a macro's argument.
  return fmt::format("kw_swizzle(KwPlaces<{}>())", fmt::join(places, ", "));
}

// Defines a function such as convert_uchar4_sat_rte, of which there are too many to define all.
std::string conversion_named(std::string_view name) {
  if (!name.starts_with("convert_")) return "";
  std::vector<std::string> words = split(name, "_");
  const bool saturates = words.size() > 2 && words[2] == "sat";
  if (saturates) words.erase(words.begin() + 2);
  if (words.size() == 2) words.emplace_back("usual");
  if (words.size() != 3 || !is_scalar_type(without_vector_width(words[1])) ||
      !is_one_of(words[2], {"usual", "rte", "rtz", "rtp", "rtn"}))
    return "";
  return fmt::format("KW_CONVERSION({}, {}, {}, {})\n", name, words[1], saturates, words[2]);
}

// What the source declares anywhere, in any branch of an #if.
struct Names {
  std::set<std::string_view> fields;
  std::set<std::string_view> vector_types{};  // Typedefs and macros.
  std::set<std::string_view> list_macros{};   // Those that may hold a comma.
};

// The ordinary code, or else one macro's definition.
class Translator {
 public:
  using Edits = std::map<const char*, std::pair<std::size_t, std::string>>;

  Translator(std::vector<std::string_view> tokens, bool is_macro, Edits& edits)
      : tokens_(std::move(tokens)),
        is_macro_(is_macro),
        edits_(edits),
        closers_(tokens_.size(), tokens_.size()) {
    std::vector<std::size_t> open;
    for (std::size_t i = 0; i < tokens_.size(); ++i) {
      if (is_one_of(at(i), {"(", "["})) open.push_back(i);
      if (!is_one_of(at(i), {")", "]"}) || open.empty()) continue;
      closers_[open.back()] = i;
      open.pop_back();
    }
  }

  void translate_qualifiers(bool skips_excess) {
    int braces = 0;
    int parentheses = 0;
    for (std::size_t i = 0; i < tokens_.size(); ++i) {
      const std::string_view word = at(i);
      braces += static_cast<int>(word == "{") - static_cast<int>(word == "}");
      parentheses += static_cast<int>(word == "(") - static_cast<int>(word == ")");
      if (is_one_of(word, {"global", "private", "__private"})) replace(i, "");
      if (is_one_of(word, {"constant", "__constant"}))
        replace(i, is_beside(i, "const") ? "" : "const");
      if (word == "__attribute__" &&
          is_one_of(at(i + 3), {"reqd_work_group_size", "work_group_size_hint", "vec_type_hint"}))
        erase(i, closers_[i + 1] + 1);
      if (is_one_of(word, {"kernel", "__kernel", "KW_KERNEL"})) translate_kernel(i, skips_excess);
      if (is_one_of(word, {"local", "__local"})) translate_local(i, parentheses > 0, braces > 0);
    }
  }

  // A member that is named as one of the structs' fields is not taken for a swizzle.
  void translate_vectors(const Names& names) {
    for (std::size_t i = 1; i < tokens_.size(); ++i) {
      if (starts_cast(i)) translate_cast(i, names);
      const bool is_arrow = at(i - 1) == ">" && at(i - 2) == "-" && at(i - 3) != "-";
      if ((at(i - 1) != "." && !is_arrow) || names.fields.contains(at(i))) continue;
      if (const std::string call = swizzle_call(at(i)); !call.empty()) replace(i, call);
    }
  }

 private:
  [[nodiscard]] std::string_view at(std::size_t i) const {
    return i < tokens_.size() ? tokens_[i] : "";
  }

  // The first edit of a token stands. Blanks keep the columns of the rest.
  void replace(std::size_t i, std::string_view text) {
    edits_.try_emplace(at(i).data(), at(i).size(), fmt::format("{:{}}", text, at(i).size()));
  }

  void erase(std::size_t first, std::size_t end) {
    for (std::size_t i = first; i < std::min(end, tokens_.size()); ++i) replace(i, "");
  }

  // The next of these tokens outside brackets, or the end of the brackets that hold `i`.
  [[nodiscard]] std::size_t find(std::size_t i,
                                 std::initializer_list<std::string_view> wanted) const {
    for (; i < tokens_.size() && !is_one_of(at(i), wanted) && !is_one_of(at(i), {")", "]"}); ++i) {
      if (is_one_of(at(i), {"(", "["})) i = closers_[i];
    }
    return std::min(i, tokens_.size());
  }

  // Whether `word` is in the same run of names as token `i`.
  [[nodiscard]] bool is_beside(std::size_t i, std::string_view word) const {
    while (is_identifier(at(i - 1))) --i;
    for (; is_identifier(at(i)); ++i) {
      if (at(i) == word) return true;
    }
    return false;
  }

  // Whether the declarator from `i` on has a star, as in "float* p" or "float (*rows)[16]".
  [[nodiscard]] bool declares_pointer(std::size_t i) const {
    while (is_identifier(at(i)))
      i = at(i + 1) == "(" && at(i + 2) != "*" ? closers_[i + 1] + 1 : i + 1;
    return at(i) == "*" || (at(i) == "(" && at(i + 1) == "*");
  }

  void translate_local(std::size_t i, bool in_parentheses, bool in_body) {
    if (at(i - 1) == "*" || !is_identifier(at(i + 1))) return;
    const bool is_pointer = declares_pointer(i);
    if (in_parentheses) {
      if (is_pointer || (!in_body && !is_macro_)) replace(i, "");
      return;
    }
    // In a macro, a type alone may be followed by anything.
    if (!is_pointer && (is_beside(i, "typedef") || find(i, {";", "["}) == tokens_.size())) return;
    for (std::size_t next = find(i, {",", ";", "{"}); at(next) == ",";
         next = find(next + 1, {",", ";", "{"})) {
      if (declares_pointer(next + 1) != is_pointer) return;
    }
    replace(i, is_pointer ? "" : "__shared__");
  }

  void translate_kernel(std::size_t start, bool skips_excess) {
    const bool follows_type = at(start - 1) == "void";
    if (follows_type) replace(start - 1, "__kernel");
    replace(start, follows_type ? "void" : "__kernel");
    const std::size_t body = find(start, {"{", ";"});
    std::size_t list = body;
    for (std::size_t i = find(start, {"(", "{", ";"}); i < body && at(i) == "(";
         i = find(closers_[i] + 1, {"(", "{", ";"})) {
      if (at(i - 1) != "__attribute__") list = i;
    }
    if (list == body || body == tokens_.size()) return;
    std::string prologue = skips_excess ? " if (kw_is_excess()) return;" : "";
    for (std::size_t first = list + 1; first < closers_[list]; first = find(first, {","}) + 1)
      prologue += translate_parameter(first, find(first, {","}));
    if (at(body) == "{") replace(body, "{" + prologue);
  }

  // Turns a __local pointer into an offset, and returns the statement that makes it a pointer
  // again.
  std::string translate_parameter(std::size_t first, std::size_t end) {
    if (std::ranges::none_of(std::span(tokens_).subspan(first, end - first), is_local)) return "";
    // "float tile[][16]" means "float (*tile)[16]".
    const std::size_t bracket = find(first, {"[", ","});
    std::string declaration;
    for (std::size_t i = first; i < end; ++i) {
      if (i + 1 == bracket && bracket < end) {
        declaration += fmt::format(" (*{})", at(i));
        i = closers_[bracket];
      } else if (!is_local(at(i))) {
        declaration += fmt::format(" {}", at(i));
      }
    }
    replace(first, fmt::format("KwLocalOffset kw_local_{}", first));
    erase(first + 1, end);
    return fmt::format("{} = kw_local_{};", declaration, first);
  }

  // Whether `i` starts "(NAME)", and not as the arguments of a call or the parameters of a macro.
  [[nodiscard]] bool starts_cast(std::size_t i) const {
    if (at(i) != "(" || !is_identifier(at(i + 1)) || at(i + 2) != ")") return false;
    if (is_macro_ && i == 3) return at(2).data() + at(2).size() != at(i).data();
    return !is_identifier(at(i - 1)) || is_one_of(at(i - 1), {"return", "else"});
  }

  // Any cast from a scalar to a vector that this leaves alone is an error; see cuda_vectors.cl.
  void translate_cast(std::size_t i, const Names& names) {
    const std::string_view type = at(i + 1);
    const std::string_view next = at(i + 3);
    const bool is_vector = is_vector_type(type) || names.vector_types.contains(type);
    // No other cast is followed by a list.
    const bool has_list = next == "(" && at(find(i + 4, {","})) == ",";
    if (has_list || (is_vector && (next == "(" || (next.empty() && is_macro_)))) {
      replace(i, "kw_literal<");
      replace(i + 2, " >");
    } else if (is_vector && !names.list_macros.contains(next)) {
      replace(i + 2, fmt::format(")(KwBroadcast<{}>)", type));
    }
  }

  std::vector<std::string_view> tokens_;
  bool is_macro_;
  Edits& edits_;
  std::vector<std::size_t> closers_;  // For each opening bracket.
};

// The names within the braces of structs and unions.
std::set<std::string_view> fields_in(const std::vector<Token>& tokens) {
  std::set<std::string_view> fields;
  int depth = 0;
  int parentheses = 0;
  bool follows_keyword = false;
  for (std::size_t i = 1; i < tokens.size(); ++i) {
    const std::string_view word = tokens[i].text;
    if (word == "{" && (depth > 0 || follows_keyword)) ++depth;
    if (word == "}" && depth > 0) --depth;
    if (depth > 0) fields.insert(word);
    // Only a tag and attributes can lie between the keyword and its brace.
    const bool opens_attribute =
        word == "(" && (parentheses > 0 || tokens[i - 1].text == "__attribute__");
    const bool in_attribute = opens_attribute || parentheses > 0;
    parentheses +=
        static_cast<int>(opens_attribute) - static_cast<int>(word == ")" && parentheses > 0);
    if (is_one_of(word, {"struct", "union"})) follows_keyword = true;
    if (!is_identifier(word) && !in_attribute) follows_keyword = false;
  }
  return fields;
}

Names names_in(const std::vector<Token>& tokens) {
  Names names{fields_in(tokens)};
  const auto is_vector = [&](std::string_view name) {
    return is_vector_type(name) || names.vector_types.contains(name);
  };
  std::string_view macro;
  for (std::size_t i = 2; i < tokens.size(); ++i) {
    const auto [first, second, third] =
        std::tie(tokens[i - 2].text, tokens[i - 1].text, tokens[i].text);
    if (first == "typedef" && is_vector(second)) names.vector_types.insert(third);
    if (first == "define" && is_vector(third)) names.vector_types.insert(second);
    if (first == "#" && second == "define") macro = third;
    const bool may_list = third == "," || names.list_macros.contains(third);
    if (tokens[i].directive_name == "define" && may_list) names.list_macros.insert(macro);
  }
  return names;
}

// A vector's alignment would count even so.
bool packs_vectors(const UserSource& source, const std::vector<Token>& tokens) {
  for (std::size_t i = 3; i < tokens.size() && source.uses_vectors; ++i) {
    if (tokens[i - 3].text == "__attribute__" &&
        is_one_of(tokens[i].text, {"packed", "__packed__"}))
      return true;
  }
  return false;
}

}  // namespace

std::string translate(const UserSource& source) {
  const std::vector<Token> tokens = tokens_of(source.text);
  std::map<std::size_t, std::vector<std::string_view>> units;
  std::set<std::string> conversions;
  for (const Token& token : tokens) {
    if (token.directive == 0 || token.directive_name == "define")
      units[token.directive].push_back(token.text);
    conversions.insert(conversion_named(token.text));
  }
  const Names names = names_in(tokens);
  Translator::Edits edits;
  for (auto& [directive, words] : units) {
    Translator translator(std::move(words), directive != 0, edits);
    translator.translate_qualifiers(!source.uses_groups);
    if (source.uses_vectors) translator.translate_vectors(names);
  }

  std::string text = fmt::format("{}", fmt::join(conversions, ""));
  if (packs_vectors(source, tokens))
    text += "#error the dialect on CUDA lacks packed structs in a source with vectors\n";
  const char* copied = source.text.data();
  for (const auto& [place, edit] : edits) {
    text.append(copied, place).append(edit.second);
    copied = place + edit.first;
  }
  return text.append(copied, source.text.data() + source.text.size());
}

}  // namespace kernwell::detail::cuda
