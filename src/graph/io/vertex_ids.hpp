#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "graph/io/name_list.hpp"
#include "graph/io/table/rows.hpp"

namespace kernwell::graph {

// The file's own id for each vertex. With neither numbers nor names, they run from 1.
struct VertexIds {
  std::uint32_t count = 0;
  detail::HostArray<std::uint32_t> numbers;
  NameList names;
  NameList captions{};  // What to show for each vertex, if the file has that beside its id.

  [[nodiscard]] std::uint32_t number(std::size_t vertex) const {
    return numbers.empty() ? static_cast<std::uint32_t>(vertex + 1) : numbers[vertex];
  }
  [[nodiscard]] std::string text(std::size_t vertex) const {
    return names.empty() ? std::to_string(number(vertex)) : std::string(names[vertex]);
  }
  [[nodiscard]] std::string caption(std::size_t vertex) const {
    return captions.empty() ? text(vertex) : std::string(captions[vertex]);
  }
};

// Sorts numerically if all ids are numbers, else bytewise. Throws Error if one has two spellings.
void sort_ids(std::span<NameTable::Entry> entries, const IdFacts& facts);

// Replaces an edge list's ends by the indices of the sorted ids. Throws Error, without a line.
VertexIds index_vertices(FileRows& rows, NameTable& names, const mpi::Communicator& ranks);

}  // namespace kernwell::graph
