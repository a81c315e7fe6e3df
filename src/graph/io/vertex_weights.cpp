// Reads rows of a vertex and its weight, or of only a vertex, as for PageRank's personalisation.
#include <fmt/format.h>

#include "graph/io/label_file.hpp"
#include "graph/io/table/header.hpp"
#include "graph/io/vertex_finder.hpp"

namespace kernwell::graph {
namespace {

bool has_number(const SampleRow& row) {
  return std::ranges::any_of(row.fields, [](std::string field) {
    std::ranges::replace(field, ',', '.');
    return parse_number(field).has_value();
  });
}

std::optional<std::size_t> vertex_column_in(const std::vector<std::string>& header) {
  for (const char* name : {"vertex", "node", "id", "name"}) {
    if (const auto named = find_column(header, name)) return named;
  }
  return std::nullopt;
}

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
        if (++line_ < first_line_ || is_comment(row)) continue;
        const std::vector<std::string_view>& fields = splitter.split(row);
        const bool is_one_name = columns_ == 1 && separator_ == blanks && fields.size() > 1;
        is_one_name ? read_row({detail::trimmed(row)}) : read_row(fields);
      }
    }
    if (std::ranges::all_of(weights_, [](double weight) { return weight == 0; }))
      throw Error("no vertex has a weight above 0");
    return std::move(weights_);
  }

 private:
  // A list of vertices, whose names may hold blanks. Nothing tells a header from a misspelt name
  // there, so only the usual words count as one.
  void take_as_list(const SampleRow& first) {
    if (first.fields.size() == 1 && vertex_column_in(first.fields) && !finder_.find(first[0]))
      first_line_ = first.line + 1;
  }

  void find_columns(const Sample& sample) {
    const auto has_weight = [&](const SampleRow& row) {
      return row.fields.size() > 1 && (separator_ != blanks || has_number(row));
    };
    if (std::ranges::none_of(sample.rows, has_weight)) return take_as_list(sample.rows.front());
    columns_ = sample.usual_fields;
    // Titles and a header have neither a number nor a vertex.
    std::vector<std::string> header;
    for (const SampleRow& row : Rows(sample.rows).first(std::min(sample.rows.size(), max_titles))) {
      if (has_number(row) || (finder_.find(row[0]) && !vertex_column_in(row.fields))) break;
      header = row.fields;
      first_line_ = row.line + 1;
    }
    const std::size_t first = first_data_column(header);
    const auto vertex = vertex_column_in(header);
    const auto weight = find_column(header, "weight");
    if (columns_ > first + 2 && !(vertex && weight))
      throw Error(
          fmt::format("there are {} columns; name two of them vertex and weight", columns_));
    vertex_ = vertex.value_or(weight == first ? first + 1 : first);
    weight_ = weight.value_or(vertex_ == first ? first + 1 : first);
  }

  void read_row(const std::vector<std::string_view>& fields) {
    if (fields.empty()) return;
    if (fields.size() > columns_ || fields.size() <= std::max(vertex_, weight_))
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
