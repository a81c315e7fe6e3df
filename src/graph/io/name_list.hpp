#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "graph/io/name_table.hpp"

namespace kernwell::graph {

// Vertices' names, in one block of memory.
class NameList {
 public:
  NameList() = default;
  explicit NameList(std::span<const NameTable::Entry> entries);
  // Skips empty lines.
  static NameList of_lines(std::string_view lines);

  [[nodiscard]] bool empty() const { return size() == 0; }
  [[nodiscard]] std::size_t size() const { return ends_.size(); }
  std::string_view operator[](std::size_t i) const {
    const std::uint64_t start = i != 0 ? ends_[i - 1] + 1 : 0;
    return {text_.data() + start, ends_[i] - start};
  }
  // Each name, followed by a line feed.
  [[nodiscard]] std::string_view lines() const { return {text_.data(), text_.size()}; }
  // A linear search. Returns size() if the name is absent.
  [[nodiscard]] std::size_t index_of(std::string_view name) const;

 private:
  detail::HostArray<char> text_;
  detail::HostArray<std::uint64_t> ends_;
};

// A warning if two of the names differ only in letter case.
std::optional<std::string> warning_of_case(const NameList& names);

}  // namespace kernwell::graph
