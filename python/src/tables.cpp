// The rules for a file's columns and ids, applied to a table in memory.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "base/parallel.hpp"
#include "calls.hpp"
#include "graph/io/table/layout.hpp"
#include "graph/io/vertex_ids.hpp"

namespace kernwell::python {
namespace {

using Texts = std::vector<std::string>;

graph::Layout choose_columns(const Texts& header, const std::vector<Texts>& rows,
                             const ReadOptions& options) {
  if (header.size() < 2) throw UsageError("a table of edges needs two columns for their ends");
  std::vector<graph::SampleRow> edges;
  edges.reserve(rows.size());
  for (const Texts& row : rows) edges.push_back({0, row});
  return graph::table_layout(header, edges, options);
}

// Each finding has an id's index, and a text that continues a sentence such as "edge 7 ...".
struct IdReview {
  using Finding = std::optional<std::pair<std::uint64_t, std::string>>;
  Finding fault, warning;
  std::optional<std::string> warning_of_case;
  std::vector<std::uint32_t> order;
};

IdReview review_ids(const Texts& ids, bool ends_are_assumed, unsigned threads) {
  const auto finding = [](const std::optional<graph::LineText>& seen) {
    return seen ? IdReview::Finding({seen->line, seen->text}) : std::nullopt;
  };
  graph::IdFacts facts;
  std::vector<graph::NameTable::Entry> entries;
  for (const std::string& id : ids) {
    facts.add(id, entries.size(), false);
    entries.push_back({id, static_cast<std::uint32_t>(entries.size())});
  }
  IdReview review{finding(facts.fault(ends_are_assumed)), finding(facts.warning()), {}, {}};
  if (review.fault) return review;
  run_here([&] {
    detail::with_threads(threads, [&] {
      graph::sort_ids(entries, facts);
      review.warning_of_case = graph::warning_of_case(graph::NameList(entries));
    });
  });
  for (const graph::NameTable::Entry& entry : entries) review.order.push_back(entry.ticket);
  return review;
}

}  // namespace

void bind_tables(nb::module_& module) {
  using graph::Layout;
  nb::class_<Layout>(module, "Columns")
      .def_ro("source", &Layout::source)
      .def_ro("target", &Layout::target)
      .def_ro("weight", &Layout::weight)
      .def_ro("weight_key", &Layout::weight_key)
      .def_ro("ends_are_assumed", &Layout::ends_are_assumed)
      .def_ro("notes", &Layout::notes)
      .def_ro("warnings", &Layout::warnings);
  nb::class_<IdReview>(module, "IdReview")
      .def_ro("fault", &IdReview::fault)
      .def_ro("warning", &IdReview::warning)
      .def_ro("warning_of_case", &IdReview::warning_of_case)
      .def_ro("order", &IdReview::order);
  module.attr("sample_rows") = graph::Sample::max_rows;
  module.attr("sample_columns") = graph::Sample::max_columns;
  module.def("choose_columns", choose_columns);
  module.def("review_ids", review_ids);
}

}  // namespace kernwell::python
