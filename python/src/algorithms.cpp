#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

#include "arrays.hpp"
#include "calls.hpp"
#include "graph/community/estimates.hpp"
#include "kept_graph.hpp"

namespace kernwell::python {
namespace {

template <class T>
std::span<const T> span_or_empty(const std::optional<GivenVector<T>>& array) {
  return array ? std::span(array->data(), array->size()) : std::span<const T>();
}

// Runs call(analyzer, monitor), and fills in the fields that all results have.
template <class Call>
auto analyse(KeptGraph& graph, nb::handle listener, nb::dict& fields, const Call& call) {
  decltype(call(graph.analyzer(), Monitor{})) result;
  run(listener, [&](const Monitor& monitor) {
    result = call(graph.analyzer(), monitor);
    keep_started(result.run.device);
  });
  const auto [prepare, transfer, compute, collect] = result.run.seconds;
  fields["device"] = result.run.device.id;
  fields["seconds"] = prepare + transfer + compute + collect;
  return result;
}

template <auto method, class Shown>
nb::dict paths(KeptGraph& graph, std::uint32_t source, bool parents, nb::handle listener) {
  nb::dict fields;
  auto found = analyse(graph, listener, fields, [&](Analyzer& analyzer, const Monitor& monitor) {
    return (analyzer.*method)(source, {parents, monitor});
  });
  fields["distances"] = to_array<Shown>(std::move(found.distances));
  fields["parents"] = parents ? to_array<std::int32_t>(std::move(found.parents)) : nb::none();
  return fields;
}

nb::dict pagerank(KeptGraph& graph, double damping,
                  const std::optional<GivenVector<double>>& personalization,
                  const std::optional<GivenVector<double>>& dangling, Convergence convergence,
                  nb::handle listener) {
  nb::dict fields;
  PageRank found =
      analyse(graph, listener, fields, [&](Analyzer& analyzer, const Monitor& monitor) {
        return analyzer.pagerank({damping, span_or_empty(personalization), span_or_empty(dangling),
                                  convergence, monitor});
      });
  fields["scores"] = to_array<double>(std::move(found.scores));
  fields["iterations"] = found.iterations;
  fields["converged"] = found.converged;
  return fields;
}

nb::dict hits(KeptGraph& graph, Convergence convergence, nb::handle listener) {
  nb::dict fields;
  Hits found = analyse(graph, listener, fields, [&](Analyzer& analyzer, const Monitor& monitor) {
    return analyzer.hits({convergence, monitor});
  });
  fields["hubs"] = to_array<double>(std::move(found.hubs));
  fields["authorities"] = to_array<double>(std::move(found.authorities));
  fields["iterations"] = found.iterations;
  fields["converged"] = found.converged;
  return fields;
}

nb::dict components(KeptGraph& graph, bool strong, nb::handle listener) {
  nb::dict fields;
  Components found =
      analyse(graph, listener, fields, [&](Analyzer& analyzer, const Monitor& monitor) {
        return analyzer.components({strong, monitor});
      });
  fields["labels"] = to_array<std::int32_t>(std::move(found.labels));
  fields["count"] = found.sizes.size();
  fields["sizes"] = to_array<std::int32_t>(std::move(found.sizes));
  return fields;
}

nb::dict kcore(KeptGraph& graph, nb::handle listener) {
  nb::dict fields;
  Cores found = analyse(graph, listener, fields, std::mem_fn(&Analyzer::kcore));
  fields["numbers"] = to_array<std::int32_t>(std::move(found.numbers));
  return fields;
}

nb::dict triangles(KeptGraph& graph, nb::handle listener) {
  nb::dict fields;
  Triangles found = analyse(graph, listener, fields, std::mem_fn(&Analyzer::triangles));
  fields["counts"] = to_array<std::int64_t>(std::move(found.counts));
  fields["clustering"] = to_array<double>(std::move(found.clustering));
  fields["total"] = found.total;
  return fields;
}

nb::dict betweenness(KeptGraph& graph, std::uint32_t samples, std::uint64_t seed,
                     const std::optional<GivenVector<std::uint32_t>>& sources, bool normalized,
                     nb::handle listener) {
  nb::dict fields;
  Betweenness found =
      analyse(graph, listener, fields, [&](Analyzer& analyzer, const Monitor& monitor) {
        return analyzer.betweenness({samples, seed, span_or_empty(sources), normalized, monitor});
      });
  fields["scores"] = to_array<double>(std::move(found.scores));
  fields["sources"] = found.sources;
  return fields;
}

void keep(KeptGraph* place, graph::HostGraph& host, const std::string& device, unsigned threads,
          bool is_for_many_calls) {
  run_here([&] { detail::with_threads(threads, [&] { host.settle(); }); });
  DeviceRequest request{.selector = device, .threads = threads};
  // One short call would not repay a GPU's start, so "auto" weighs a clustering instead.
  const CsrGraph& csr = host.loaded().csr;
  if (is_for_many_calls)
    request.cpu_seconds = graph::cpu_seconds(csr.vertex_count(), csr.targets.size());
  new (place) KeptGraph(host, request);
}

}  // namespace

void bind_algorithms(nb::module_& module) {
  nb::class_<Convergence>(module, "Convergence").def(nb::init<double, unsigned>());
  const auto any = nb::arg();
  const auto or_none = nb::arg().none();
  nb::class_<KeptGraph>(module, "KeptGraph")
      .def("__init__", keep, nb::keep_alive<1, 2>())
      .def("bfs", paths<&Analyzer::bfs, std::int32_t>)
      .def("sssp", paths<&Analyzer::sssp, double>)
      .def("pagerank", pagerank, any, or_none, or_none, any, any)
      .def("hits", hits)
      .def("components", components)
      .def("kcore", kcore)
      .def("triangles", triangles)
      .def("betweenness", betweenness, any, any, or_none, any, any);
}

}  // namespace kernwell::python
