#include "diagnose/compile/options.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <kernwell/error.hpp>

#include "base/text.hpp"
#include "runtime/program/source_text.hpp"

namespace kernwell::diagnose {

Options separated(const Options& lines) {
  Options options{""};
  char quote = 0;
  const auto lacks_value = [&] {
    const std::string& last = options.back();
    return last == "-D" || last == "-U" || last == "-I" || last == "-include " ||
           last == "-cl-nv-arch ";
  };
  for (const char c : fmt::format("{} ", fmt::join(lines, " "))) {
    if (c == quote || (quote == 0 && (c == '"' || c == '\''))) quote = c == quote ? '\0' : c;
    std::string& last = options.back();
    if (quote != 0 || (c != ' ' && c != '\t' && c != '\n' && c != '\r')) {
      last += c;
    } else if (last == "-include" || last == "-cl-nv-arch") {
      last += ' ';
    } else if (!last.empty() && !lacks_value()) {
      options.emplace_back();
    }
  }
  // Some drivers crash on these.
  if (quote != 0) throw UsageError("--options has a quote that is not closed");
  if (lacks_value()) throw UsageError("the option " + options.back() + " needs a value");
  options.pop_back();
  return options;
}

detail::UserSource source_under(const SourceFile& file, const Options& options) {
  ProgramOptions settings;
  for (const std::string& option : options) {
    const std::string value(
        detail::trimmed(option.substr(std::min<std::size_t>(2, option.size())), "'"));
    const std::string name = value.substr(0, value.find('='));
    if (option.starts_with("-I"))
      settings.include_folders.emplace_back(detail::trimmed(value, "\""));
    if (option.starts_with("-D") && detail::is_identifier(name))
      settings.defines[name] =
          name == value ? "1"
                        : detail::trimmed(std::string_view(value).substr(name.size() + 1), "'\"");
  }
  return {{file}, settings};
}

Options without_defines(Options options) {
  std::erase_if(options, [](const std::string& option) {
    return option.starts_with("-D") &&
           detail::is_identifier(option.substr(2, option.find('=') - 2));
  });
  return options;
}

}  // namespace kernwell::diagnose
