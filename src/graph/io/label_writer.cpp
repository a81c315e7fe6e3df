#include <fmt/format.h>

#include <ostream>

#include "graph/io/label_file.hpp"
#include "graph/io/text_output.hpp"

namespace kernwell::graph {

VertexColumn::VertexColumn(std::string title, std::span<const std::uint32_t> labels)
    : VertexColumn(std::move(title), Type::int32, labels.size(),
                   [labels](std::string& text, std::size_t vertex) {
                     append_number(text, labels[vertex]);
                     return true;
                   }) {}

void write_labels(std::ostream& out, const VertexIds& ids, const std::vector<VertexColumn>& columns,
                  char separator) {
  std::string header = "vertex";
  for (const VertexColumn& column : columns) {
    if (column.count != ids.count) {
      throw UsageError(
          fmt::format("{} labels were given for {} vertices", column.count, ids.count));
    }
    header += separator + column.name;
  }
  out << header << '\n';
  write_in_pieces(out, ids.count, [&](std::string& text, std::size_t vertex) {
    ids.names.empty() ? append_number(text, ids.number(vertex))
                      : append_field(text, ids.names[vertex], separator);
    for (const VertexColumn& column : columns) {
      text += separator;
      if (column.type != VertexColumn::Type::id) {
        if (!column.append(text, vertex)) text += "inf";
      } else if (std::string id; column.append(id, vertex)) {
        append_field(text, id, separator);
      }
    }
    text += '\n';
  });
}

}  // namespace kernwell::graph
