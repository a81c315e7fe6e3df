#pragma once

#include <span>
#include <vector>

#include "graph/plot/svg.hpp"

namespace kernwell::graph {

// Places a few boxes of these sizes within `room`, so that strongly linked ones are near each other
// and none overlap. `links` is a dense matrix of weights. Returns the boxes' centres, or nothing if
// they do not fit.
std::vector<Point> lay_out(std::span<const Point> sizes, std::span<const double> links, Point room);

}  // namespace kernwell::graph
