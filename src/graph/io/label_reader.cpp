// Reads labels from rows of a vertex and its community, or of only a community, in vertex order.
#include <fmt/format.h>

#include <unordered_map>

#include "base/text.hpp"
#include "graph/io/label_file.hpp"
#include "graph/io/table/header.hpp"
#include "graph/io/vertex_finder.hpp"

namespace kernwell::graph {
namespace {

using std::uint32_t;
using Fields = std::vector<std::string_view>;

constexpr uint32_t unlabelled = ~0U;

struct Columns {
  std::optional<std::size_t> vertex;
  std::size_t community = 0;
  std::size_t count = 0;
};

// A data frame's row labels are the vertices only if no other column can be.
std::size_t vertex_column(const std::vector<std::string>& header, const std::string& chosen) {
  for (const char* name : {"vertex", "node"}) {
    if (const auto named = find_column(header, name)) return *named;
  }
  const auto community = find_column(header, chosen.empty() ? "community" : chosen);
  const bool skips_row_labels = first_data_column(header) == 1 && community != 1;
  return skips_row_labels || (!header.empty() && community == 0) ? 1 : 0;
}

std::size_t community_column(const std::vector<std::string>& header, const Columns& columns,
                             const std::string& chosen) {
  if (!chosen.empty()) {
    const auto column = find_column(header, chosen);
    if (column < columns.count && column && column != columns.vertex) return *column;
    throw Error(fmt::format("--column {} is no column of communities here", in_quotes(chosen)));
  }
  if (const auto named = find_column(header, "community")) return *named;
  const std::size_t first = first_data_column(header);
  if (columns.count > first + 2) {
    throw Error(fmt::format("there are {} columns; choose that of the communities with --column",
                            columns.count));
  }
  return columns.vertex == first ? first + 1 : first;
}

// Titles and a header are the rows above the first that has a vertex.
std::size_t first_label_row(const Sample& sample, VertexFinder& finder, bool has_vertices) {
  for (std::size_t i = 0; i < std::min(sample.rows.size(), max_titles); ++i) {
    const std::vector<std::string>& fields = sample.rows[i].fields;
    if (find_column(fields, "vertex") || find_column(fields, "community")) {
      const bool is_vertex_too = finder.find(fields[0]) && parse_number(fields.back());
      if (!is_vertex_too) return i + 1;
    }
    if (fields.empty() || (has_vertices && fields.size() < 2)) continue;
    if (parse_number(fields[0]) || (has_vertices && finder.find(fields[0]))) return i;
  }
  return 0;
}

class LabelReader {
 public:
  explicit LabelReader(const VertexIds& ids)
      : ids_(ids),
        finder_(ids),
        by_number_(ids.count, unlabelled),
        labels_(ids.count, unlabelled) {}

  std::vector<uint32_t> read(TextFile& file, const std::string& chosen) {
    Sample sample(file.head());
    restore_unnamed_column(sample, false, file);
    try {
      const std::uint64_t first_line = read_preamble(sample, chosen);
      FieldSplitter splitter(sample.separator);
      detail::HostArray<char> room;
      line_ = 0;
      for (auto text = file.next_block(room); !text.empty(); text = file.next_block(room)) {
        for (Lines lines(text); !lines.done();) {
          const std::string_view line = lines.take();
          if (++line_ >= first_line && !is_comment(line)) read_row(splitter.split(line));
        }
      }
      check_that_all_have_labels();
    } catch (const Error& error) {
      throw file.error(std::max<std::uint64_t>(line_, 1), error.what());
    }
    return std::move(labels_);
  }

 private:
  // Returns the line at which the rows begin.
  std::uint64_t read_preamble(const Sample& sample, const std::string& chosen) {
    if (sample.rows.empty()) return 1;
    const auto width = [](const SampleRow& row) { return row.fields.size(); };
    columns_.count = 2 * static_cast<std::size_t>(std::ranges::count(sample.rows, 1U, width)) >
                             sample.rows.size()
                         ? 1
                         : sample.usual_fields;
    const std::size_t first = first_label_row(sample, finder_, columns_.count > 1);
    std::vector<std::string> header;
    if (first > 0 && sample.rows[first - 1].fields.size() == columns_.count)
      header = sample.rows[first - 1].fields;
    line_ = sample.rows[first > 0 ? first - 1 : 0].line;
    if (columns_.count > 1) columns_.vertex = vertex_column(header, chosen);
    if (!columns_.vertex && (!ids_.names.empty() || find_column(header, "vertex"))) {
      throw Error("each row needs a vertex and its community");
    }
    columns_.community = community_column(header, columns_, chosen);
    return first > 0 ? line_ + 1 : 1;
  }

  void read_row(const Fields& fields) {
    if (fields.empty()) return;
    if (fields.size() > columns_.count ||
        fields.size() <= std::max(columns_.community, columns_.vertex.value_or(0))) {
      throw Error(fmt::format("expected {} fields and found {}", columns_.count, fields.size()));
    }
    const uint32_t vertex = vertex_of(fields);
    const std::string_view community = fields[columns_.community];
    if (community.empty() || may_be_missing(community) ||
        may_be_missing(detail::lower_case(community))) {
      throw Error(
          fmt::format("the community of vertex {} is missing", in_quotes(ids_.text(vertex))));
    }
    const uint32_t label = label_of(community);
    const uint32_t before = std::exchange(labels_[vertex], label);
    if (before != unlabelled && before != label) {
      throw Error(fmt::format("vertex {} is in two communities", in_quotes(ids_.text(vertex))));
    }
  }

  // Communities are mostly small numbers, which need no hashing.
  uint32_t label_of(std::string_view community) {
    const auto number = whole_number(community);
    uint32_t& label =
        number && *number < ids_.count
            ? by_number_[*number]
            : by_name_
                  .try_emplace(number ? std::to_string(*number) : std::string(community),
                               unlabelled)
                  .first->second;
    if (label == unlabelled) label = communities_++;
    return label;
  }

  uint32_t vertex_of(const Fields& fields) {
    if (!columns_.vertex) {
      if (rows_ < ids_.count) return rows_++;
      throw Error(fmt::format("there are more rows than the graph's {} vertices", ids_.count));
    }
    return finder_.require(fields[*columns_.vertex]);
  }

  void check_that_all_have_labels() const {
    const auto missing = std::ranges::find(labels_, unlabelled);
    if (missing == labels_.end()) return;
    throw Error(
        fmt::format("the file ends without a community for {} of the {} vertices, such as {}",
                    std::ranges::count(labels_, unlabelled), labels_.size(),
                    in_quotes(ids_.text(static_cast<std::size_t>(missing - labels_.begin())))));
  }

  const VertexIds& ids_;
  VertexFinder finder_;
  Columns columns_;
  std::uint64_t line_ = 0;
  uint32_t rows_ = 0;
  uint32_t communities_ = 0;
  std::vector<uint32_t> by_number_;
  std::unordered_map<std::string, uint32_t> by_name_;
  std::vector<uint32_t> labels_;
};

}  // namespace

std::vector<uint32_t> read_labels(const std::string& path, const VertexIds& ids,
                                  const std::string& column) {
  io::InputFile input(path);
  TextFile file(input);
  if (file.head().starts_with("<?xml"))
    throw file.error(1, "labels are read from a table, not from XML; write them as .tsv or .csv");
  return LabelReader(ids).read(file, column);
}

}  // namespace kernwell::graph
