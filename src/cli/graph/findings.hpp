// The results of `bfs`, `pagerank` and the like, in the form in which all are written and shown.
#pragma once

#include <kernwell/graph_algorithms.hpp>
#include <nlohmann/json_fwd.hpp>
#include <variant>

#include "graph/io/label_file.hpp"

namespace kernwell::cli {

// An unreached vertex has no value.
struct Values {
  std::string name;
  std::variant<std::vector<std::uint32_t>, std::vector<std::uint64_t>, std::vector<double>>
      of_vertices;
  bool are_vertices = false;  // They are shown as ids.

  bool operator==(const Values&) const = default;
};

// One figure about the whole graph. The name is its key in JSON.
struct Fact {
  std::string name;
  std::variant<std::uint64_t, double, bool, std::string, std::vector<std::uint32_t>> value;
};

struct Findings {
  RunReport run;
  std::vector<Values> columns{};
  std::vector<Fact> facts{};
  // For each of the first columns that has one, the title of the list of its highest values.
  std::vector<std::string> rankings{};
};

// These point into the findings and the ids.
std::vector<graph::VertexColumn> columns_of(const Findings& findings, const graph::VertexIds& ids);

std::string as_text(const Findings& findings, const graph::VertexIds& ids);
nlohmann::ordered_json as_json(const Findings& findings, const graph::VertexIds& ids);

}  // namespace kernwell::cli
