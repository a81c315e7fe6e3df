#include "cli/graph/findings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "graph/io/text_output.hpp"

namespace kernwell::cli {
namespace {

using ColumnType = graph::VertexColumn::Type;

bool is_value(std::uint32_t value) { return value != unreached; }
bool is_value(std::uint64_t) { return true; }
bool is_value(double value) { return !std::isinf(value); }

template <class T>
graph::VertexColumn column_of(const Values& column, const std::vector<T>& values,
                              const graph::VertexIds& ids) {
  const ColumnType type = column.are_vertices           ? ColumnType::id
                          : std::is_floating_point_v<T> ? ColumnType::real
                          : sizeof(T) == 4              ? ColumnType::int32
                                                        : ColumnType::int64;
  return {column.name, type, values.size(), [&](std::string& text, std::size_t vertex) {
            const T value = values[vertex];
            if (!is_value(value)) return false;
            if constexpr (std::is_floating_point_v<T>) {
              graph::append_real(text, value);
            } else if (column.are_vertices) {
              text += ids.text(value);
            } else {
              graph::append_number(text, value);
            }
            return true;
          }};
}

// The few vertices with the highest values, and of equal ones the first.
std::vector<std::size_t> highest_in(const Values& column) {
  static constexpr std::size_t most = 5;
  const auto search = [](const auto& values) {
    std::vector<std::size_t> best;
    for (std::size_t v = 0; v < values.size(); ++v) {
      if (!is_value(values[v]) || (best.size() == most && values[v] <= values[best.back()]))
        continue;
      best.insert(
          std::ranges::find_if(best, [&](std::size_t other) { return values[other] < values[v]; }),
          v);
      best.resize(std::min(best.size(), most));
    }
    return best;
  };
  return std::visit(search, column.of_vertices);
}

template <class T>
std::string shown(const T& value) {
  if constexpr (std::is_floating_point_v<T>) {
    return fmt::format("{:.6g}", value);
  } else if constexpr (std::is_same_v<T, std::vector<std::uint32_t>>) {
    return fmt::format("{}", fmt::join(value, ", "));
  } else if constexpr (std::is_same_v<T, bool>) {
    return value ? "yes" : "no";
  } else {
    return fmt::format("{}", value);
  }
}

}  // namespace

std::vector<graph::VertexColumn> columns_of(const Findings& findings, const graph::VertexIds& ids) {
  std::vector<graph::VertexColumn> columns;
  columns.reserve(findings.columns.size());
  for (const Values& column : findings.columns) {
    columns.push_back(std::visit([&](const auto& values) { return column_of(column, values, ids); },
                                 column.of_vertices));
  }
  return columns;
}

std::string as_text(const Findings& findings, const graph::VertexIds& ids) {
  std::string text;
  for (const auto& [name, value] : findings.facts)
    text += fmt::format("{:<12} {}\n", name,
                        std::visit([](const auto& own) { return shown(own); }, value));
  for (std::size_t i = 0; i < findings.rankings.size(); ++i) {
    const Values& column = findings.columns[i];
    text += fmt::format("{:<12} {:>12}  vertex\n", findings.rankings[i], column.name);
    for (const std::size_t vertex : highest_in(column)) {
      const std::string quoted = detail::in_quotes(ids.caption(vertex));
      text += fmt::format(
          "{:>25}  {}\n",
          std::visit([&](const auto& values) { return shown(values[vertex]); }, column.of_vertices),
          quoted.substr(1, quoted.size() - 2));
    }
  }
  return text;
}

nlohmann::ordered_json as_json(const Findings& findings, const graph::VertexIds& ids) {
  auto keys = nlohmann::ordered_json::object();
  for (const Fact& fact : findings.facts)
    std::visit([&](const auto& value) { keys[fact.name] = value; }, fact.value);
  for (std::size_t i = 0; i < findings.rankings.size(); ++i) {
    const Values& column = findings.columns[i];
    auto& top = keys["top"][column.name] = nlohmann::ordered_json::array();
    for (const std::size_t vertex : highest_in(column)) {
      top.emplace_back()["vertex"] = ids.text(vertex);
      std::visit([&](const auto& values) { top.back()["value"] = values[vertex]; },
                 column.of_vertices);
    }
  }
  return keys;
}

}  // namespace kernwell::cli
