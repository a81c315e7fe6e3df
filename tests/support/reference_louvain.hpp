#pragma once

#include <cstdint>
#include <vector>

#include "support/graphs.hpp"

// The textbook definitions, serial and in double precision. They share no code with the library.
namespace kernwell::test {

double reference_modularity(const TestGraph& graph, const std::vector<std::uint32_t>& labels,
                            double resolution = 1);

double reference_cpm(const TestGraph& graph, const std::vector<std::uint32_t>& labels,
                     double resolution);

// How many pieces the communities fall into.
std::size_t connected_parts(const TestGraph& graph, const std::vector<std::uint32_t>& labels);

std::vector<std::uint32_t> reference_louvain(const TestGraph& graph);

}  // namespace kernwell::test
