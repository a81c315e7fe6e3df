#include "runtime/program/includes.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <fstream>
#include <kernwell/error.hpp>
#include <set>

#include "base/text.hpp"
#include "runtime/program/disk_cache.hpp"
#include "runtime/program/source_text.hpp"

namespace kernwell::detail {
namespace {

namespace fs = std::filesystem;

class IncludeExpander {
 public:
  explicit IncludeExpander(const std::vector<std::string>& folders) : folders_(folders) {}

  // NOLINTNEXTLINE(misc-no-recursion): once for each open header.
  void append(const SourceFile& file) {
    const std::string_view text = without_byte_order_mark(file.text);
    text_ += line_marker(1, file.name);
    std::size_t copied = 0;
    std::size_t line = 1;
    const std::vector<Token> tokens = tokens_of(text);
    for (std::size_t i = 0; i < tokens.size(); ++i) {
      const Token& token = tokens[i];
      if (token.directive == 0 || (i > 0 && tokens[i - 1].directive == token.directive)) continue;
      const auto start = static_cast<std::size_t>(token.text.data() - text.data());
      const std::string_view directive = text.substr(start, text.find('\n', start) - start);
      const fs::path header =
          token.directive_name == "include" ? find_header(directive, file.name) : "";
      // A compiler skips the markers of a header in a false #if, and so miscounts the lines after.
      const bool ends_branch = copied != 0 &&
                               is_one_of(token.directive_name, {"else", "elif", "endif"}) &&
                               fits_one_line(directive);
      if (header.empty() && !ends_branch) continue;
      const std::size_t end =
          start + (ends_branch
                       ? directive.size()
                       : directive.find_first_of("\">", directive.find_first_of("\"<") + 1) + 1);
      const std::string_view passed = text.substr(copied, (ends_branch ? end : start) - copied);
      line += static_cast<std::size_t>(std::ranges::count(passed, '\n'));
      text_.append(passed).append("\n");
      if (!header.empty()) append_header(header);
      text_ += line_marker(line, file.name);
      copied = end;
    }
    text_.append(text.substr(copied)).append("\n");
  }

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  static std::string line_marker(std::size_t line, std::string_view name) {
    return fmt::format("#line {} \"{}\"\n", line, marker_name(name));
  }

  static bool fits_one_line(std::string_view directive) {
    return !trimmed(directive).ends_with('\\') &&
           (!contains(directive, "/*") || contains(directive, "*/"));
  }

  // Empty if there is none, since the directive may lie in a branch that is never compiled.
  [[nodiscard]] fs::path find_header(std::string_view directive, std::string_view includer) const {
    const std::size_t first = directive.find_first_of("\"<");
    const std::size_t last = directive.find_first_of("\">", first + 1);
    if (first == std::string_view::npos || last == std::string_view::npos) return {};
    std::vector<fs::path> folders(folders_.begin(), folders_.end());
    if (directive[first] == '"') folders.insert(folders.begin(), fs::path(includer).parent_path());
    folders.emplace_back();
    for (const fs::path& folder : folders) {
      fs::path file = folder / directive.substr(first + 1, last - first - 1);
      std::error_code error;
      if (is_regular_file(file, error)) return file;
    }
    return {};
  }

  // A header that includes itself has a guard, which would leave nothing of the inner copy.
  // NOLINTNEXTLINE(misc-no-recursion): as above.
  void append_header(const fs::path& file) {
    const fs::path identity = canonical(file);
    if (!open_.insert(identity).second) return;
    if (text_.size() + file_size(file) > max_source_bytes)
      throw UsageError("with its headers, the source is over the limit of 64 MiB");
    std::ifstream in(file, std::ios::binary);
    if (!in) throw FileError("cannot read the header " + file.string());
    const std::string text(std::istreambuf_iterator<char>(in), {});
    // A guard stands in for #pragma once, since only the compiler knows which #include counts
    // first.
    const bool is_read_once = std::ranges::any_of(tokens_of(text), [](const Token& token) {
      return token.directive_name == "pragma" && token.text == "once";
    });
    if (is_read_once)
      text_ +=
          fmt::format("#ifndef kw_once_{0:x}\n#define kw_once_{0:x}\n", fnv1a(identity.string()));
    append({file.string(), text});
    if (is_read_once) text_ += "#endif\n";
    open_.erase(identity);
  }

  const std::vector<std::string>& folders_;
  std::set<fs::path> open_;
  std::string text_;
};

}  // namespace

std::string marker_name(std::string_view name) {
  std::string plain(name);
  std::ranges::replace_if(
      plain, [](unsigned char c) { return c == '"' || c == '\\' || c < ' '; }, '_');
  return plain;
}

std::string with_line_marker(const SourceFile& file) {
  return fmt::format("#line 1 \"{}\"\n{}\n", marker_name(file.name),
                     without_byte_order_mark(file.text));
}

std::string with_includes_expanded(const std::vector<SourceFile>& files,
                                   const std::vector<std::string>& folders) {
  IncludeExpander expander(folders);
  for (const SourceFile& file : files) expander.append(file);
  return expander.text();
}

}  // namespace kernwell::detail
