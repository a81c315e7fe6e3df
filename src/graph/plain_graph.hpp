#pragma once

#include <algorithm>
#include <functional>
#include <kernwell/graph.hpp>
#include <optional>

#include "graph/csr_builder.hpp"

namespace kernwell::graph {

// Visits the vertices in parallel.
void each_row(const CsrGraph& rows, const std::function<void(std::size_t vertex)>& visit);

// Whether each row strictly ascends, and so has no duplicates.
bool has_plain_rows(const CsrGraph& rows, bool may_have_loops);

// The place of an arc in plain rows or, if there is none, of the next.
inline std::uint64_t find_arc(const CsrGraph& rows, std::size_t vertex, std::uint32_t target) {
  const std::uint32_t* const targets = rows.targets.data();
  return static_cast<std::uint64_t>(
      std::lower_bound(targets + rows.offsets[vertex], targets + rows.offsets[vertex + 1], target) -
      targets);
}

inline bool has_arc(const CsrGraph& rows, std::size_t vertex, std::uint32_t target) {
  const std::uint64_t arc = find_arc(rows, vertex, target);
  return arc != rows.offsets[vertex + 1] && rows.targets[arc] == target;
}

// What the arcs of plain rows have in common with their reverses.
enum class Symmetry { none, arcs, arcs_and_weights };
Symmetry symmetry_of(const CsrGraph& rows);

// A checked graph whose rows are plain, with the other forms that algorithms need of it. Those are
// made on first use, and have no weights.
class PlainGraph {
 public:
  // Uses the graph's arrays in place if it can. Throws UsageError.
  explicit PlainGraph(const CsrGraph& graph);

  [[nodiscard]] const CsrGraph& out() const { return out_; }
  // Whether some arc has no reverse. Only then do the next two differ from out().
  bool has_one_way_arcs();
  CsrGraph in();
  CsrGraph undirected();
  [[nodiscard]] bool has_transpose() const { return in_.has_value(); }

 private:
  BuiltCsr merged_;
  CsrGraph out_;
  std::optional<bool> has_one_way_arcs_;
  std::optional<BuiltCsr> in_;
  std::optional<BuiltCsr> undirected_;
};

}  // namespace kernwell::graph
