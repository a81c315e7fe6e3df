#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

#include "graph/io/edge_block.hpp"
#include "graph/io/layout.hpp"
#include "graph/io/name_table.hpp"

namespace kernwell::graph {

struct Sighting {
  std::uint64_t line = 0;
  std::string text;
};

struct RowCounts {
  std::uint64_t lines = 0;
  std::uint64_t rows = 0;
  std::uint64_t skipped_lines = 0;  // Comments and repeats of the header.
  std::uint64_t numeric_ends = 0;
  double lightest = std::numeric_limits<double>::infinity();
  double heaviest = 0;
};

// What was seen in a run of lines, besides the edges. Lines count from the run's start.
struct RowFacts : RowCounts {
  std::optional<Sighting> first_name;
  std::optional<Sighting> first_bad_number;  // Negative, or a mark for a missing value.
  std::optional<Sighting> fault;             // The run ends here.

  static constexpr std::array sightings{&RowFacts::first_name, &RowFacts::first_bad_number,
                                        &RowFacts::fault};

  void append(const RowFacts& later);
};

struct ParsedBlock {
  EdgeBlock edges;
  RowFacts facts;
};

ParsedBlock parse_block(std::string_view text, const Layout& layout, NameTable& names);

// Replaces a block's numbers by tickets for their text.
void issue_tickets(EdgeBlock& edges, NameTable& names);

}  // namespace kernwell::graph
