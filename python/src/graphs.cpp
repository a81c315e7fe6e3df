#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <csignal>

#include "base/parallel.hpp"
#include "calls.hpp"
#include "graph/host_graph.hpp"
#include "io/file_bytes.hpp"

namespace kernwell::python {
namespace {

using Vector = nb::ndarray<nb::ro, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

template <class Any, std::size_t Index = 0>
Any span_of(const Vector& array) {
  if constexpr (Index == std::variant_size_v<Any>) {
    throw nb::type_error("an array has a dtype that the package should have converted");
  } else {
    using Value = typename std::variant_alternative_t<Index, Any>::value_type;
    if (array.dtype() != nb::dtype<Value>()) return span_of<Any, Index + 1>(array);
    return std::span(static_cast<const Value*>(array.data()), array.size());
  }
}

std::optional<graph::Weights> weights_of(const std::optional<Vector>& array) {
  return array ? std::optional(span_of<graph::Weights>(*array)) : std::nullopt;
}

graph::HostGraph make_graph(ReadOptions options, nb::handle listener,
                            const std::function<graph::HostGraph(const ReadOptions&)>& make) {
  std::optional<graph::HostGraph> made;
  run(listener, [&](const Monitor& monitor) {
    options.monitor = monitor;
    detail::with_threads(options.threads, [&] { made = make(options); });
  });
  return std::move(made).value();
}

struct sigaction earlier_bus_action {};

// Reading a mapped file that has been truncated raises SIGBUS, which cannot become an exception.
// This handler prints the reason, and then lets the process end as it would have.
extern "C" void explain_bus_error(int signal_number, siginfo_t* fault, void* /*context*/) {
  if (const auto reason = detail::why_mapping_failed(*fault))
    std::fputs(("kernwell: " + *reason + "\n").c_str(), stderr);
  sigaction(signal_number, &earlier_bus_action, nullptr);
  if (fault->si_code <= 0) std::raise(signal_number);  // A fault repeats by itself.
}

graph::HostGraph read_graph(const nb::bytes& path, const ReadOptions& options,
                            nb::handle listener) {
  [[maybe_unused]] static const int once = [] {
    struct sigaction action {};
    action.sa_sigaction = explain_bus_error;
    action.sa_flags = SA_SIGINFO;
    return sigaction(SIGBUS, &action, &earlier_bus_action);
  }();
  return make_graph(options, listener,
                    [name = std::string(path.c_str(), path.size())](const ReadOptions& given) {
                      return graph::HostGraph(graph::load_graph(name, given));
                    });
}

graph::HostGraph graph_of_edges(std::uint64_t vertices, const Vector& sources,
                                const Vector& targets, const std::optional<Vector>& weights,
                                const ReadOptions& options, nb::handle listener) {
  return make_graph(options, listener, [&](const ReadOptions&) {
    return graph::HostGraph::of_edges(vertices, span_of<graph::Indices>(sources),
                                      span_of<graph::Indices>(targets), weights_of(weights),
                                      options);
  });
}

graph::HostGraph graph_of_rows(const Vector& offsets, const Vector& targets,
                               const std::optional<Vector>& weights, const ReadOptions& options,
                               nb::handle listener) {
  return make_graph(options, listener, [&](const ReadOptions&) {
    return graph::HostGraph::of_rows(span_of<graph::Indices>(offsets),
                                     span_of<graph::Indices>(targets), weights_of(weights),
                                     options);
  });
}

template <class Strings>
nb::list texts_of(const Strings& strings, const char* errors) {
  nb::list texts;
  for (std::size_t i = 0; i < strings.size(); ++i) texts.append(to_text(strings[i], errors));
  return texts;
}

nb::bytes numbers_of(const graph::HostGraph& graph) {
  const auto& numbers = graph.loaded().ids.numbers;
  return nb::bytes(numbers.data(), numbers.size() * sizeof(std::uint32_t));
}

// A parallel numpy.arange. On millions of vertices, NumPy's would add a tenth to a GPU run.
nb::object numbers_below(std::size_t count, unsigned threads) {
  using Numbers = detail::HostArray<std::int64_t>;
  auto* numbers = new Numbers(count);
  const nb::capsule owner(numbers, [](void* done) noexcept { delete static_cast<Numbers*>(done); });
  run_here([&] {
    detail::with_threads(threads, [&] {
      detail::parallel_each(count, 16 * detail::light_grain,
                            [&](std::size_t i) { (*numbers)[i] = static_cast<std::int64_t>(i); });
    });
  });
  return nb::ndarray<nb::numpy, std::int64_t>(numbers->data(), {count}, owner).cast();
}

}  // namespace

void bind_graphs(nb::module_& module) {
  nb::enum_<ReadOptions::Format>(module, "Format")
      .value("auto", ReadOptions::Format::automatic)
      .value("market", ReadOptions::Format::matrix_market)
      .value("metis", ReadOptions::Format::metis)
      .value("edges", ReadOptions::Format::edge_list);
  nb::enum_<ReadOptions::Direction>(module, "Direction")
      .value("undirected", ReadOptions::Direction::undirected)
      .value("directed", ReadOptions::Direction::directed)
      .value("from_file", ReadOptions::Direction::from_file);
  nb::class_<ReadOptions>(module, "ReadOptions")
      .def(nb::init())
      .def_rw("unweighted", &ReadOptions::unweighted)
      .def_rw("remove_self_loops", &ReadOptions::remove_self_loops)
      .def_rw("count_repeats", &ReadOptions::count_repeats)
      .def_rw("source_column", &ReadOptions::source_column)
      .def_rw("target_column", &ReadOptions::target_column)
      .def_rw("weight_column", &ReadOptions::weight_column)
      .def_rw("header", &ReadOptions::header, nb::for_setter(nb::arg("value").none()))
      .def_rw("format", &ReadOptions::format)
      .def_rw("direction", &ReadOptions::direction)
      .def_rw("keep_lengths", &ReadOptions::keep_lengths)
      .def_rw("threads", &ReadOptions::threads);
  nb::class_<graph::HostGraph>(module, "Graph")
      .def("count", [](const graph::HostGraph& graph) { return graph.loaded().ids.count; })
      .def("is_in_place", &graph::HostGraph::is_in_place)
      .def("is_directed", [](const graph::HostGraph& graph) { return graph.loaded().csr.directed; })
      .def("undirect_if_symmetric",
           [](graph::HostGraph& graph, unsigned threads) {
             run_here(
                 [&] { detail::with_threads(threads, [&] { graph.undirect_if_symmetric(); }); });
           })
      .def("numbers", numbers_of)
      .def("names",
           [](const graph::HostGraph& graph) {
             return texts_of(graph.loaded().ids.names, "surrogateescape");
           })
      .def("notes", [](const graph::HostGraph& graph) {
        return texts_of(graph.loaded().summary.notes, "replace");
      });

  const auto exact = nb::arg().noconvert();
  const auto exact_or_none = nb::arg().noconvert().none();
  module.def("numbers_below", numbers_below);
  module.def("read_graph", read_graph);
  module.def("graph_of_edges", graph_of_edges, nb::arg(), exact, exact, exact_or_none, nb::arg(),
             nb::arg());
  module.def("graph_of_rows", graph_of_rows, exact, exact, exact_or_none, nb::arg(), nb::arg(),
             nb::keep_alive<0, 1>(), nb::keep_alive<0, 2>(), nb::keep_alive<0, 3>());
}

}  // namespace kernwell::python
