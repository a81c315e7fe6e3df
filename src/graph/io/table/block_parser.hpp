#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "graph/edge_block.hpp"
#include "graph/io/name_table.hpp"
#include "graph/io/table/id_rules.hpp"
#include "graph/io/table/layout.hpp"

namespace kernwell::graph {

struct RowCounts {
  std::uint64_t lines = 0;
  std::uint64_t rows = 0;
  std::uint64_t skipped_lines = 0;  // Comments and repeats of the header.
  std::uint64_t numeric_ends = 0;
  std::uint64_t weighted_rows = 0;  // Rows whose NetworkX dictionary has the weight's key.
};

// What was seen in a run of lines, besides the edges. Lines count from the run's start.
struct RowFacts : RowCounts {
  IdFacts ids{};
  std::optional<LineText> skipped_row{};  // The first skipped line that could be taken for an edge.
  std::optional<LineText> fault{};        // The first bad line, at which parsing stopped.

  std::vector<std::optional<LineText>*> line_texts();
  void append(RowFacts later);
};

struct ParsedBlock {
  EdgeBlock edges;
  RowFacts facts;
};

ParsedBlock parse_block(std::string_view text, const Layout& layout, NameTable& names);

// Replaces a block's numbers by tickets for their text, once the batch is flushed.
void issue_tickets(EdgeBlock& edges, NameTable::Batch& names);

}  // namespace kernwell::graph
