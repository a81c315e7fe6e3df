#pragma once

#include "graph/io/loaded_graph.hpp"
#include "graph/io/text_file.hpp"

namespace kernwell::graph {

// By the file's name, or by rows of whole numbers that are too ragged for an edge list.
bool is_metis(const TextFile& file);

LoadedGraph read_metis(TextFile& file, const ReadOptions& options);

}  // namespace kernwell::graph
