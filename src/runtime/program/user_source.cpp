#include "runtime/program/user_source.hpp"

#include <fmt/format.h>

#include <kernwell/error.hpp>
#include <set>

#include "base/text.hpp"
#include "runtime/program/includes.hpp"
#include "runtime/program/source_text.hpp"

namespace kernwell {
namespace detail {
namespace {

bool is_lane_function(std::string_view name) {
  return is_one_of(name, {"lane_id", "lane_read", "lane_read_ulong", "team_sum", "team_sum_ulong",
                          "team_max_ulong", "team_sum_before"});
}

bool is_dialect_function(std::string_view name) {
  return is_lane_function(name) || is_one_of(name, {"local_id", "group_barrier", "global_add_ulong",
                                                    "local_add_ulong", "pick_bytes"});
}

bool concerns_groups(std::string_view name) {
  return is_one_of(name, {"local", "__local", "barrier", "get_group_id", "get_num_groups"}) ||
         name.starts_with("get_local_") || contains(name, "work_group") ||
         contains(name, "sub_group");
}

// The dialect's functions that are called. Plain OpenCL C may define its own of the same names,
// and a definition comes before any call, with a type or #define in front.
std::set<std::string_view> dialect_calls_in(const std::vector<Token>& tokens) {
  std::set<std::string_view> seen;
  std::set<std::string_view> called;
  for (std::size_t i = 1; i + 1 < tokens.size(); ++i) {
    const std::string_view name = tokens[i].text;
    if (tokens[i + 1].text != "(" || !is_dialect_function(name) || !seen.insert(name).second)
      continue;
    const std::string_view before = tokens[i - 1].text;
    const bool follows_macro_name = i >= 2 && tokens[i - 2].text == "define";
    if (!is_identifier(before) || follows_macro_name || is_one_of(before, {"return", "else", "do"}))
      called.insert(name);
  }
  return called;
}

}  // namespace

std::string definition(const std::string& name, const std::string& value) {
  const bool spills = value.find_first_of(std::string_view("\r\n\0", 3)) != std::string::npos ||
                      value.find("/*") != std::string::npos;
  if (!is_identifier(name) || spills) {
    throw UsageError(fmt::format("define '{}' needs an identifier and a one-line value", name));
  }
  // The comment keeps a final backslash from joining the next line.
  return fmt::format("#define {} {} //\n", name, value);
}

UserSource::UserSource(const std::vector<SourceFile>& files, const ProgramOptions& options) {
  for (const auto& [name, value] : options.defines)
    (name.starts_with("KW_") ? dialect_settings : text) += definition(name, value);
  text += with_includes_expanded(files, options.include_folders);

  const std::vector<Token> tokens = tokens_of(text);
  const auto has = [&](const auto& fits) {
    return std::ranges::any_of(tokens, fits, &Token::text);
  };
  const auto has_one_of = [&](std::initializer_list<std::string_view> names) {
    return has([&](std::string_view name) { return is_one_of(name, names); });
  };
  const std::set<std::string_view> calls = dialect_calls_in(tokens);
  is_plain = calls.empty() && !has([](std::string_view name) { return name.starts_with("KW_"); });
  uses_lanes = !is_plain && (std::ranges::any_of(calls, is_lane_function) ||
                             has_one_of({"KW_LANES", "GroupScratch"}));
  uses_group_size = uses_lanes || has_one_of({"KW_GROUP_SIZE"});
  uses_groups = !is_plain || has(concerns_groups);
  requires_group = has_one_of({"reqd_work_group_size"});
  // Pasted tokens may spell any name.
  uses_vectors = contains(text, "##") || has([](std::string_view name) {
                   const std::string_view stem = name.substr(name.starts_with("as_") ? 3 : 0);
                   return is_vector_type(stem) || name.starts_with("vload") ||
                          name.starts_with("vstore") || name.starts_with("convert_");
                 });
  has_unread_header = std::ranges::count(tokens, "include", &Token::directive_name) != 0;
  // The translation for CUDA cannot stop the excess work-items of a kernel whose head it cannot
  // see.
  const bool hides_kernel = std::ranges::any_of(tokens, [](const Token& token) {
    return token.directive_name == "define" && is_one_of(token.text, {"kernel", "__kernel"});
  });
  needs_whole_groups = hides_kernel || has_unread_header ||
                       has_one_of({"get_global_size", "get_global_offset", "get_global_linear_id"});
}

}  // namespace detail

bool is_plain_opencl(const std::vector<SourceFile>& files, const ProgramOptions& options) {
  return detail::UserSource(files, options).is_plain;
}

}  // namespace kernwell
