#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <future>
#include <kernwell/communities.hpp>

#include "arrays.hpp"
#include "base/parallel.hpp"
#include "base/reporting.hpp"
#include "base/threads.hpp"
#include "calls.hpp"
#include "graph/community/clustering.hpp"
#include "graph/community/device/resident.hpp"
#include "graph/community/estimates.hpp"
#include "graph/fixed_point.hpp"
#include "graph/host_graph.hpp"
#include "kept_graph.hpp"

namespace kernwell::python {
namespace {

using Labels = std::vector<std::uint32_t>;
using GivenLabels = GivenVector<std::uint32_t>;

// A structured array's bytes; see _summary() in kernwell/_results.py.
nb::bytes to_bytes(const std::vector<CommunitySummary>& summary) {
  static_assert(sizeof(CommunitySummary) == 48 && offsetof(CommunitySummary, strongest) == 32);
  return nb::bytes(summary.data(), summary.size() * sizeof(CommunitySummary));
}

struct Found {
  Communities communities;
  double seconds = 0;
  std::vector<CommunitySummary> summary{};
};

nb::dict to_fields(Found result) {
  Communities& found = result.communities;
  nb::list hierarchy;
  for (Labels& level : found.finer_levels)
    hierarchy.append(to_array<std::int32_t>(std::move(level)));
  nb::dict fields;
  fields["labels"] = to_array<std::int32_t>(std::move(found.labels));
  fields["finer_levels"] = hierarchy;
  fields["count"] = found.count;
  fields["modularity"] = found.modularity;
  fields["quality"] = found.quality;
  fields["resolution"] = found.resolution;
  fields["levels"] = found.levels;
  fields["device"] = found.device.id;
  fields["seconds"] = result.seconds;
  fields["summary"] = to_bytes(result.summary);
  return fields;
}

struct ClusterJob {
  bool is_leiden = false;
  ClusterOptions options;
  std::vector<double> resolutions;
  bool wants_summary = false;

  [[nodiscard]] graph::Method method() const {
    return is_leiden ? graph::Method::leiden : graph::Method::louvain;
  }
};

// Unset unless is_sound() holds after the first run.
std::optional<std::vector<Found>> sweep_with(graph::Clustering& clustering, ClusterJob job,
                                             unsigned threads, detail::Stopwatch& clock,
                                             const std::function<bool()>& is_sound) {
  std::vector<Found> sweep;
  for (const double resolution : job.resolutions) {
    job.options.resolution = resolution;
    Found& found = sweep.emplace_back(Found{clustering.run(job.method(), job.options)});
    keep_started(found.communities.device);
    if (sweep.size() == 1 && !is_sound()) return std::nullopt;
    if (job.wants_summary) {
      found.summary = detail::with_threads(threads, [&] {
        return graph::summarise_first(clustering.graph(), found.communities.labels,
                                      found.communities.count);
      });
    }
    found.seconds = clock.lap();
  }
  return sweep;
}

// Unset if the graph breaks HostGraph's assumption, which the CPU checks while a GPU clusters.
std::optional<std::vector<Found>> try_to_find(const graph::HostGraph& graph, ClusterJob job,
                                              DeviceRequest request, detail::Stopwatch& clock) {
  const auto look = [&, threads = request.threads] {
    return detail::with_threads(threads, [&] { return graph.is_as_assumed(); });
  };
  std::shared_future<bool> is_as_assumed;
  job.options.monitor.progress = [&, show = job.options.monitor.progress](std::string_view stage,
                                                                          double done) {
    if (graph.is_assumed() && !is_as_assumed.valid()) is_as_assumed = detail::start_or_defer(look);
    show(stage, done);
  };
  const CsrGraph& csr = graph.loaded().csr;
  request.cpu_seconds = graph::cpu_seconds(csr.vertex_count(), csr.targets.size()) *
                        graph::relative_cost(job.method(), job.options) *
                        static_cast<double>(job.resolutions.size());
  graph::Clustering clustering(csr, request);
  return sweep_with(clustering, job, request.threads, clock,
                    [&] { return is_as_assumed.valid() ? is_as_assumed.get() : look(); });
}

// Mends the graph until `attempt` returns a value.
template <class Attempt>
auto with_mended(graph::HostGraph& graph, unsigned threads, const Attempt& attempt) {
  for (;;) {
    try {
      if (auto result = attempt()) return std::move(*result);
    } catch (const graph::NotSymmetric&) {
      if (!graph.is_in_place()) throw;
    }
    detail::with_threads(
        threads, [&] { graph.is_assumed() ? graph.drop_assumption() : graph.make_symmetric(); });
  }
}

nb::list to_list(std::vector<Found> sweep) {
  nb::list results;
  for (Found& found : sweep) results.append(to_fields(std::move(found)));
  return results;
}

nb::list cluster(graph::HostGraph& graph, ClusterJob job, const std::optional<GivenLabels>& initial,
                 const std::string& device, unsigned threads, nb::handle listener) {
  if (initial) job.options.initial = {initial->data(), initial->size()};
  std::vector<Found> sweep;
  run(listener, [&](const Monitor& monitor) {
    job.options.monitor = monitor;
    detail::Stopwatch clock;
    sweep = with_mended(graph, threads, [&] {
      return try_to_find(graph, job, {.selector = device, .threads = threads}, clock);
    });
    sweep.back().seconds += clock.lap();
  });
  return to_list(std::move(sweep));
}

nb::list cluster_kept(KeptGraph& graph, bool directed, ClusterJob job,
                      const std::optional<GivenLabels>& initial, nb::handle listener) {
  if (initial) job.options.initial = {initial->data(), initial->size()};
  std::vector<Found> sweep;
  run(listener, [&](const Monitor& monitor) {
    job.options.monitor = monitor;
    detail::Stopwatch clock;
    sweep =
        *sweep_with(graph.clustering(directed), job, graph.threads(), clock, [] { return true; });
  });
  return to_list(std::move(sweep));
}

double score_kept(KeptGraph& graph, bool directed, const GivenLabels& labels, double resolution,
                  Objective objective) {
  double value = 0;
  run_here([&] {
    value = quality(graph.rows(directed), {labels.data(), labels.size()},
                    {resolution, objective, graph.threads()});
  });
  return value;
}

double score(graph::HostGraph& graph, const GivenLabels& labels, double resolution,
             Objective objective, unsigned threads) {
  double value = 0;
  run_here([&] {
    value = with_mended(graph, threads, [&]() -> std::optional<double> {
      if (!detail::with_threads(threads, [&] { return graph.is_as_assumed(); }))
        return std::nullopt;
      return quality(graph.loaded().csr, {labels.data(), labels.size()},
                     {resolution, objective, threads});
    });
  });
  return value;
}

using CudaArray = nb::ndarray<nb::ndim<1>, nb::c_contig, nb::device::cuda>;

// The arrays are complete, and the labels are when this returns. None if the host is needed.
nb::object cluster_on_cuda(const CudaArray& offsets, const CudaArray& targets,
                           const std::optional<CudaArray>& values, const CudaArray& labels,
                           ClusterJob job, bool removes_self_loops, nb::handle listener) {
  if (offsets.size() != labels.size() + 1 || (values && values->size() != targets.size()))
    return nb::none();
  std::optional<Communities> found;
  double seconds = 0;
  run(listener, [&](const Monitor& monitor) {
    job.options.monitor = monitor;
    job.options.resolution = job.resolutions.at(0);
    detail::Stopwatch clock;
    const Device device(DeviceRequest{.selector = "cuda:" + std::to_string(labels.device_id()),
                                      .monitor = monitor});
    keep_started(device.info());
    Queue queue(device);
    const auto words = [&](const CudaArray& array) {
      return queue.borrow(static_cast<std::uint32_t*>(array.data()),
                          array.nbytes() / sizeof(std::uint32_t), sizeof(std::uint32_t));
    };
    found = graph::cluster_resident(
        queue,
        {words(offsets), words(targets), values ? words(*values) : Buffer<std::uint32_t>(),
         removes_self_loops},
        job.method(), job.options, words(labels));
    queue.finish();
    seconds = clock.lap();
  });
  if (!found) return nb::none();
  return to_fields({std::move(*found), seconds});
}

}  // namespace

void bind_communities(nb::module_& module) {
  nb::enum_<Objective>(module, "Objective")
      .value("modularity", Objective::modularity)
      .value("cpm", Objective::cpm);
  nb::class_<ClusterOptions>(module, "ClusterOptions")
      .def(nb::init())
      .def_rw("seed", &ClusterOptions::seed)
      .def_rw("max_passes", &ClusterOptions::max_passes)
      .def_rw("max_iterations", &ClusterOptions::max_iterations)
      .def_rw("objective", &ClusterOptions::objective)
      .def_rw("leiden_iterations", &ClusterOptions::leiden_iterations)
      .def_rw("least_pass_gain", &ClusterOptions::least_pass_gain)
      .def_rw("hierarchy", &ClusterOptions::hierarchy)
      .def_rw("min_size", &ClusterOptions::min_size)
      .def_rw("target_count", &ClusterOptions::target_count);
  nb::class_<ClusterJob>(module, "ClusterJob")
      .def(nb::init<bool, ClusterOptions, std::vector<double>, bool>());
  module.def("cluster", cluster, nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg(),
             nb::arg());
  module.def("cluster_kept", cluster_kept, nb::arg(), nb::arg(), nb::arg(), nb::arg().none(),
             nb::arg());
  module.def("score", score);
  module.def("score_kept", score_kept);
  const auto exact = nb::arg().noconvert();
  module.def("cluster_on_cuda", cluster_on_cuda, exact, exact, nb::arg().noconvert().none(), exact,
             nb::arg(), nb::arg(), nb::arg());
}

}  // namespace kernwell::python
