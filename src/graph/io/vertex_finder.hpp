#pragma once

#include <cmath>
#include <unordered_map>

#include "graph/io/table/fields.hpp"
#include "graph/io/vertex_ids.hpp"

namespace kernwell::graph {

// Data frames often save whole numbers as 7.0.
inline std::optional<std::uint64_t> whole_number(std::string_view text) {
  if (const auto plain = detail::parse_unsigned(text)) return plain;
  const double value = parse_number(text).value_or(-1);
  if (!(value >= 0 && value < 0x1p53 && value == std::floor(value))) return std::nullopt;
  return static_cast<std::uint64_t>(value);
}

// Finds vertices by the ids that their file has.
class VertexFinder {
 public:
  explicit VertexFinder(const VertexIds& ids) : ids_(ids) {}

  std::optional<std::uint32_t> find(std::string_view id) {
    const auto found = ids_.names.empty() ? find_number(id) : find_name(id);
    if (found) expected_ = *found + 1;
    return found;
  }

  // Throws UsageError.
  std::uint32_t require(std::string_view id) {
    if (const auto vertex = find(id)) return *vertex;
    throw UsageError("the graph has no vertex " + in_quotes(id));
  }

 private:
  [[nodiscard]] std::optional<std::uint32_t> find_number(std::string_view id) const {
    const auto number = whole_number(id);
    if (!number) return std::nullopt;
    if (expected_ < ids_.count && ids_.number(expected_) == *number) return expected_;
    const std::uint64_t place =
        ids_.numbers.empty()
            ? *number - 1
            : static_cast<std::uint64_t>(std::ranges::lower_bound(ids_.numbers, *number) -
                                         ids_.numbers.begin());
    if (place >= ids_.count || ids_.number(place) != *number) return std::nullopt;
    return static_cast<std::uint32_t>(place);
  }

  std::optional<std::uint32_t> find_name(std::string_view id) {
    if (expected_ < ids_.count && ids_.names[expected_] == id) return expected_;
    for (auto v = static_cast<std::uint32_t>(by_name_.size()); v < ids_.count; ++v)
      by_name_.emplace(ids_.names[v], v);
    const auto found = by_name_.find(id);
    return found != by_name_.end() ? std::optional(found->second) : std::nullopt;
  }

  const VertexIds& ids_;
  std::uint32_t expected_ = 0;  // The vertex to try first, since rows are mostly in order.
  std::unordered_map<std::string_view, std::uint32_t> by_name_;
};

}  // namespace kernwell::graph
