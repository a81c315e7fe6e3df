#pragma once

#include <cstdint>
#include <functional>
#include <iosfwd>
#include <span>
#include <string>
#include <vector>

#include "graph/io/vertex_ids.hpp"

namespace kernwell::graph {

// A value for each vertex.
struct VertexColumn {
  enum class Type { int32, int64, real, id };

  VertexColumn(std::string title, std::span<const std::uint32_t> labels);
  VertexColumn(std::string title, Type kind, std::size_t size,
               std::function<bool(std::string&, std::size_t)> write)
      : name(std::move(title)), type(kind), count(size), append(std::move(write)) {}

  std::string name;
  Type type;
  std::size_t count;
  // Appends a vertex's value, unquoted. Returns false, and appends nothing, if it has none.
  std::function<bool(std::string& text, std::size_t vertex)> append;
};

// A number that is absent is written as inf. The caller checks the stream.
void write_labels(std::ostream& out, const VertexIds& ids, const std::vector<VertexColumn>& columns,
                  char separator = '\t');

// Reads a table of vertices and their weights, or a list of vertices that weigh 1 each. Those that
// it leaves out weigh 0. Throws FileError.
std::vector<double> read_vertex_weights(const std::string& path, const VertexIds& ids);

// See GraphFile::read_labels.
std::vector<std::uint32_t> read_labels(const std::string& path, const VertexIds& ids,
                                       const std::string& column);

}  // namespace kernwell::graph
