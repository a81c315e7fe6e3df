// Reads rows of a vertex and its weight, or of only a vertex, as for PageRank's personalisation.
#include <fmt/format.h>

#include "graph/io/label_file.hpp"
#include "graph/io/table/header.hpp"
#include "graph/io/vertex_finder.hpp"

namespace kernwell::graph {
namespace {

class VertexWeightReader {
 public:
  VertexWeightReader(const VertexIds& ids, const Sample& sample)
      : finder_(ids), separator_(sample.separator), weights_(ids.count), are_listed_(ids.count) {
    if (sample.rows.empty()) throw Error("the file lists no vertex");
    find_columns(sample);
  }

  [[nodiscard]] std::uint64_t line() const { return line_; }

  std::vector<double> read(TextFile& file) {
    FieldSplitter splitter(separator_);
    detail::HostArray<char> room;
    for (auto text = file.next_block(room); !text.empty(); text = file.next_block(room)) {
      for (Lines lines(text); !lines.done();) {
        const std::string_view row = lines.take();
        if (++line_ >= first_line_ && !is_comment(row)) read_row(splitter.split(row));
      }
    }
    if (std::ranges::all_of(weights_, [](double weight) { return weight == 0; }))
      throw Error("no vertex has a weight above 0");
    return std::move(weights_);
  }

 private:
  // Titles and a header are the rows that lack a weight. In a list of vertices nothing tells a
  // header from a misspelt name, so only the usual words count as one.
  void find_columns(const Sample& sample) {
    const auto is_single = [](const SampleRow& row) { return row.fields.size() == 1; };
    columns_ = is_single(sample.rows.back()) ? 1 : sample.usual_fields;
    for (const SampleRow& row : Rows(sample.rows).first(std::min(sample.rows.size(), max_titles))) {
      const bool has_id = std::ranges::any_of(
          row.fields, [&](const auto& id) { return finder_.find(id).has_value(); });
      const bool has_number = std::ranges::any_of(
          row.fields, [](const auto& field) { return parse_number(field).has_value(); });
      for (const char* name : {"vertex", "node", "id", "name"}) {
        const auto named = find_column(row.fields, name);
        if (!named || has_number || (columns_ == 1 && has_id)) continue;
        vertex_ = *named;
        first_line_ = row.line + 1;
        break;
      }
      if (has_number || (has_id && (columns_ == 1 || first_line_ <= row.line))) break;
      if (columns_ > 1) first_line_ = row.line + 1;
    }
    // A data frame's row labels may stand before a named column of vertices.
    if (columns_ > 2 && !(columns_ == 3 && vertex_ == 1))
      throw Error(
          fmt::format("there are {} columns; keep only the vertices and their weights", columns_));
    weight_ = columns_ == 2 && vertex_ == 1 ? 0 : columns_ - 1;
  }

  void read_row(const std::vector<std::string_view>& fields) {
    if (fields.empty()) return;
    if (fields.size() != columns_)
      throw Error(fmt::format("expected {} and found {}", detail::counted(columns_, "field"),
                              fields.size()));
    const std::uint32_t vertex = finder_.require(fields[vertex_]);
    if (are_listed_[vertex])
      throw Error(fmt::format("vertex {} is listed twice", in_quotes(fields[vertex_])));
    are_listed_[vertex] = true;
    weights_[vertex] = columns_ == 1 ? 1 : parse_weight(fields[weight_], separator_, "mend it");
  }

  VertexFinder finder_;
  char separator_;
  std::size_t columns_ = 1;
  std::size_t vertex_ = 0;
  std::size_t weight_ = 0;
  std::uint64_t first_line_ = 1;
  std::uint64_t line_ = 0;
  std::vector<double> weights_;
  std::vector<bool> are_listed_;
};

}  // namespace

std::vector<double> read_vertex_weights(const std::string& path, const VertexIds& ids) {
  io::InputFile input(path);
  TextFile file(input);
  std::optional<VertexWeightReader> reader;
  try {
    return reader.emplace(ids, Sample(file.head())).read(file);
  } catch (const Error& error) {
    throw file.error(reader ? std::max<std::uint64_t>(reader->line(), 1) : 1, error.what());
  }
}

}  // namespace kernwell::graph
