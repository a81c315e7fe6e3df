#include <fmt/format.h>

#include <sstream>

#include "base/text.hpp"
#include "runtime/opencl/compiler.hpp"

namespace kernwell::detail::opencl {
namespace {

std::string place_of(std::uint64_t wanted, std::string_view source) {
  constexpr std::string_view directive = "#line ";
  std::istringstream lines{std::string(source)};
  std::string file = "preamble";
  std::uint64_t file_start = 0;
  std::string line;
  for (std::uint64_t number = 1; number < wanted && getline(lines, line); ++number) {
    if (!line.starts_with(directive)) continue;
    const std::size_t quote = line.find('"');
    const auto first =
        parse_unsigned(trimmed(line.substr(directive.size(), quote - directive.size())));
    if (!first) continue;
    if (quote != std::string::npos) file = trimmed(std::string_view(line).substr(quote), "\"\r");
    file_start = number + 1 - *first;
  }
  return fmt::format("{}:{}", file, wanted - file_start);
}

}  // namespace

std::string with_own_lines(std::string_view log, std::string_view source) {
  std::istringstream lines{std::string(log)};
  std::string mended;
  for (std::string line; getline(lines, line);) {
    // NVIDIA's driver says this of every kernel.
    if (contains(line, "is a kernel, so overriding noinline")) continue;
    const std::size_t first = line.find(':') + 1;
    const std::size_t end = line.find(':', first);
    const auto number = parse_unsigned(line.substr(first, end - first));
    if (number && (line.starts_with("<kernel>:") || line.starts_with("input.cl:")))
      line.replace(0, end, place_of(*number, source));
    mended += (mended.empty() ? "" : "\n") + line;
  }
  return mended;
}

}  // namespace kernwell::detail::opencl
