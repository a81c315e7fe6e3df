#include <fmt/format.h>

#include <ostream>

#include "graph/io/label_file.hpp"
#include "graph/io/text_output.hpp"

namespace kernwell::graph {

void write_labels(std::ostream& out, const VertexIds& ids, const std::vector<LabelColumn>& columns,
                  char separator) {
  std::string header = "vertex";
  for (const auto& [name, labels] : columns) {
    if (labels.size() != ids.count) {
      throw UsageError(
          fmt::format("{} labels were given for {} vertices", labels.size(), ids.count));
    }
    header += separator + name;
  }
  out << header << '\n';
  write_in_pieces(out, ids.count, [&](std::string& text, std::size_t vertex) {
    ids.names.empty() ? append_number(text, ids.number(vertex))
                      : append_field(text, ids.names[vertex], separator);
    for (const LabelColumn& column : columns)
      append_number(text += separator, column.labels[vertex]);
    text += '\n';
  });
}

}  // namespace kernwell::graph
