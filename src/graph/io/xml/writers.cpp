#include <fmt/format.h>

#include <array>
#include <ostream>

#include "graph/io/text_output.hpp"
#include "graph/io/xml/xml_graph.hpp"

namespace kernwell::graph {
namespace {

constexpr std::string_view xml_declaration = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n";

void append_id(std::string& text, std::string_view attribute, const VertexIds& ids,
               std::size_t vertex) {
  text.append(" ").append(attribute).append("=\"");
  ids.names.empty() ? append_number(text, ids.number(vertex)) : append_xml(text, ids.names[vertex]);
  text += '"';
}

const char* type_of(const VertexColumn& column, const char* int32) {
  return std::array{int32, "long", "double", "string"}.at(static_cast<std::size_t>(column.type));
}

const char* direction_of(const LoadedGraph& graph) {
  return graph.csr.directed ? "directed" : "undirected";
}

// A vertex that has no value gets no element.
void append_values(std::string& text, const std::vector<VertexColumn>& columns, std::size_t vertex,
                   const std::array<std::string_view, 3>& around) {
  for (const VertexColumn& column : columns) {
    std::string value;
    if (!column.append(value, vertex)) continue;
    append_xml(text.append(around[0]).append(column.name).append(around[1]), value);
    text += around[2];
  }
}

// Writes each edge's opening tag up to its ends, and leaves the rest to finish(text, arc).
template <class Finish>
void write_edges(std::ostream& out, const LoadedGraph& graph, const Finish& finish) {
  constexpr std::size_t piece_arcs = 16384;
  const CsrGraph& csr = graph.csr;
  const auto append_piece = [&](std::string& text, std::size_t piece) {
    const std::uint64_t first = piece * piece_arcs;
    auto row = static_cast<std::size_t>(std::ranges::upper_bound(csr.offsets, first) -
                                        csr.offsets.begin() - 1);
    for (std::uint64_t arc = first; arc < std::min(first + piece_arcs, csr.targets.size()); ++arc) {
      while (csr.offsets[row + 1] <= arc) ++row;
      if (!csr.directed && csr.targets[arc] < row) continue;
      append_id(text += "<edge", "source", graph.ids, row);
      append_id(text, "target", graph.ids, csr.targets[arc]);
      finish(text, arc);
    }
  };
  write_in_pieces(out, csr.targets.size() / piece_arcs + 1, append_piece, 1);
}

}  // namespace

void require_xml_names(const VertexIds& ids) {
  for (std::size_t v = 0; v < ids.names.size(); ++v) {
    for (std::string_view rest = ids.names[v]; !rest.empty();) {
      const std::size_t length = xml_character_length(rest);
      if (length == 0) {
        throw UsageError(fmt::format(
            "XML cannot hold the name {}, which has a control character or is no UTF-8; "
            "save the graph as UTF-8, or write CSV",
            in_quotes(ids.names[v])));
      }
      rest.remove_prefix(length);
    }
  }
}

void write_graphml(std::ostream& out, const LoadedGraph& graph,
                   const std::vector<VertexColumn>& columns) {
  const std::span weights = graph.csr.weights;
  out << xml_declaration << "<graphml xmlns=\"http://graphml.graphdrawing.org/xmlns\">\n";
  for (const VertexColumn& column : columns)
    out << fmt::format(R"(<key id="{0}" for="node" attr.name="{0}" attr.type="{1}"/>)"
                       "\n",
                       column.name, type_of(column, "int"));
  if (!weights.empty())
    out << R"(<key id="weight" for="edge" attr.name="weight" attr.type="double"/>)"
           "\n";
  if (!graph.ids.captions.empty())
    out << R"(<key id="label" for="node" attr.name="label" attr.type="string"/>)"
           "\n";
  out << R"(<graph id="G" edgedefault=")" << direction_of(graph) << "\">\n";
  write_in_pieces(out, graph.ids.count, [&](std::string& text, std::size_t vertex) {
    append_id(text += "<node", "id", graph.ids, vertex);
    text += '>';
    append_values(text, columns, vertex, {"<data key=\"", "\">", "</data>"});
    if (!graph.ids.captions.empty()) {
      append_xml(text += "<data key=\"label\">", graph.ids.captions[vertex]);
      text += "</data>";
    }
    text += "</node>\n";
  });
  write_edges(out, graph, [&](std::string& text, std::uint64_t arc) {
    text += weights.empty() ? "/>\n"
                            : fmt::format("><data key=\"weight\">{}</data></edge>\n", weights[arc]);
  });
  out << "</graph>\n</graphml>\n";
}

// Version 1.2, since more programs read it than 1.3.
void write_gexf(std::ostream& out, const LoadedGraph& graph,
                const std::vector<VertexColumn>& columns) {
  const std::span weights = graph.csr.weights;
  out << xml_declaration << "<gexf xmlns=\"http://www.gexf.net/1.2draft\" version=\"1.2\">\n"
      << R"(<graph mode="static" defaultedgetype=")" << direction_of(graph)
      << "\">\n<attributes class=\"node\">\n";
  for (const VertexColumn& column : columns)
    out << fmt::format(R"(<attribute id="{0}" title="{0}" type="{1}"/>)"
                       "\n",
                       column.name, type_of(column, "integer"));
  out << "</attributes>\n<nodes>\n";
  write_in_pieces(out, graph.ids.count, [&](std::string& text, std::size_t vertex) {
    append_id(text += "<node", "id", graph.ids, vertex);
    append_xml(text += " label=\"", graph.ids.caption(vertex));
    text += "\"><attvalues>";
    append_values(text, columns, vertex, {"<attvalue for=\"", "\" value=\"", "\"/>"});
    text += "</attvalues></node>\n";
  });
  out << "</nodes>\n<edges>\n";
  write_edges(out, graph, [&](std::string& text, std::uint64_t arc) {
    append_number(text += " id=\"", arc);
    text += weights.empty() ? "\"/>\n" : fmt::format("\" weight=\"{}\"/>\n", weights[arc]);
  });
  out << "</edges>\n</graph>\n</gexf>\n";
}

}  // namespace kernwell::graph
