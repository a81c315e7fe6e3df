// GraphML and GEXF, the formats of Gephi, Cytoscape, yEd, NetworkX and igraph.
#pragma once

#include "graph/io/label_file.hpp"
#include "graph/io/loaded_graph.hpp"

namespace kernwell::graph {

// Peeks at the file's start. Throws Error.
bool is_xml(io::InputFile& input);

// Throws FileError, or Error without a file name or line.
LoadedGraph read_xml_graph(io::InputFile& input, const ReadOptions& options,
                           const mpi::Communicator& ranks);

// Throws UsageError for a name that XML cannot hold.
void require_xml_names(const VertexIds& ids);

// Each writes the whole graph, with the columns as its nodes' attributes. The caller checks the
// names before, and the stream afterwards.
void write_graphml(std::ostream& out, const LoadedGraph& graph,
                   const std::vector<VertexColumn>& columns);
void write_gexf(std::ostream& out, const LoadedGraph& graph,
                const std::vector<VertexColumn>& columns);

}  // namespace kernwell::graph
