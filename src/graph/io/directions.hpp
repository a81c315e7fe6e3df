#pragma once

#include <cstdint>
#include <vector>

#include "graph/edge_block.hpp"

namespace kernwell::graph {

// What a file says of its edges' direction. A binary graph stores these numbers.
enum class Stated : std::uint32_t {
  nothing,
  directed,
  undirected,  // By a comment or the like, which the user may overrule.
  symmetric,   // By its format, in which a row stands for both arcs.
};

struct Directions {
  Stated stated = Stated::nothing;
  // For a directed file that has some undirected edges too, the reverses of those.
  std::vector<EdgeBlock> reverses{};
};

// The message for a graph whose direction the user must settle.
constexpr const char* direction_question =
    "nothing says whether the edges have a direction, and some have no reverse; say --directed or "
    "--undirected";

}  // namespace kernwell::graph
