#pragma once

#include <cstdint>
#include <iosfwd>
#include <span>
#include <string>
#include <vector>

#include "graph/io/vertex_ids.hpp"

namespace kernwell::graph {

struct LabelColumn {
  std::string name;
  std::span<const std::uint32_t> labels;
};

// The caller checks the stream.
void write_labels(std::ostream& out, const VertexIds& ids, const std::vector<LabelColumn>& columns,
                  char separator = '\t');

// See GraphFile::read_labels.
std::vector<std::uint32_t> read_labels(const std::string& path, const VertexIds& ids,
                                       const std::string& column);

}  // namespace kernwell::graph
