#include "graph/community/clustering.hpp"

#include <fmt/format.h>

#include "base/threads.hpp"
#include "graph/community/device/backend.hpp"
#include "graph/community/device/check.hpp"
#include "graph/community/distributed_backend.hpp"
#include "graph/community/estimates.hpp"
#include "graph/community/multilevel.hpp"
#include "graph/community/partition_backend.hpp"
#include "graph/community/quality_function.hpp"
#include "graph/community/sizing.hpp"
#include "runtime/device_state.hpp"

namespace kernwell::graph {
namespace {

constexpr std::uint64_t min_arcs_to_overlap = 1 << 18;

void require_room(const CsrGraph& graph, std::size_t weight_bytes, const Device& device,
                  bool is_whole) {
  // Kernels count a community's leaving arcs in 32 bits. They are at most half of a whole graph's.
  const std::uint64_t max_device_arcs = (std::uint64_t{1} << (is_whole ? 33 : 32)) - 1;
  if (graph.targets.size() > max_device_arcs) {
    throw OutOfMemoryError(fmt::format("{} takes at most {} arcs; use the CPU",
                                       detail::label(device.info()), max_device_arcs));
  }
  const std::uint64_t largest = largest_buffer_bytes(graph, weight_bytes);
  if (largest > device.info().max_buffer_bytes)
    throw detail::buffer_too_large(device.info(), largest);
  const std::uint64_t needed = min_device_bytes(graph, weight_bytes);
  const std::uint64_t free = device.free_bytes();
  if (needed > free) throw detail::out_of_memory(device.info(), needed, free);
}

bool has_narrow_sums(const GraphSize& size) {
  return size.scale.is_narrow() && size.arcs <= UINT32_MAX;
}

void check_device_for(const GraphSize& size, const Device& device, Method method,
                      const ClusterOptions& options) {
  if (has_narrow_sums(size))
    return check_device<std::uint32_t, std::uint32_t>(device, method, options);
  if (size.arcs <= UINT32_MAX)
    return check_device<std::uint32_t, std::uint64_t>(device, method, options);
  check_device<std::uint64_t, std::uint64_t>(device, method, options);
}

template <class Weight>
std::unique_ptr<PartitionBackend<Weight>> make_backend(const FixedGraph<Weight>& graph,
                                                       std::uint64_t all_arcs, const Device& device,
                                                       AdvanceMode mode) {
  if (device.info().backend == Backend::cpu) return make_cpu_backend(graph);
  if constexpr (sizeof(Weight) == sizeof(std::uint64_t)) {
    if (all_arcs > UINT32_MAX) return make_device_backend<std::uint64_t>(graph, device, mode, {});
  }
  return make_device_backend<std::uint32_t>(graph, device, mode, {});
}

}  // namespace

void prepare_kernels(const Device& device, Method method, const ClusterOptions& options) try {
  // Other drivers' checks can time out, which would then be waited for twice.
  if (device.info().backend == Backend::cuda) check_device_for({}, device, method, options);
} catch (const Error&) {
}

Clustering::Clustering(const CsrGraph& graph, DeviceRequest request, mpi::Communicator ranks)
    : graph_(graph), ranks_(std::move(ranks)), device_(std::move(request)) {}

Communities Clustering::run(Method method, const ClusterOptions& options) {
  check_options(options, graph_.vertex_count());
  if (graph_.directed || directed_) refuse_directed_cpm(options.objective);
  const detail::Stopwatch clock;
  const double seconds =
      cpu_seconds(graph_.vertex_count(), graph_.targets.size()) * relative_cost(method, options);
  return device_.run(seconds, options.monitor, [&](const Device& device) {
    try {
      return run_on(device, method, options, clock);
    } catch (const DeviceError&) {
      backend_.reset();
      throw;
    }
  });
}

std::vector<std::uint64_t> Clustering::exchanged_bytes() const {
  std::vector<std::uint64_t> bytes = sent_bytes_;
  ranks_.allreduce(std::span(bytes), std::plus());
  return bytes;
}

ScaledGraph Clustering::graph() const {
  ScaledGraph scaled{graph_, size_.value_or(GraphSize{}).scale, ranks_};
  if (directed_) scaled.directed_strengths = directed_->strengths;
  scaled.storage = directed_;
  return scaled;
}

Communities Clustering::run_on(const Device& device, Method method, const ClusterOptions& options,
                               detail::Stopwatch clock) {
  Communities found = detail::with_threads(device.threads(), [&] {
    if (graph_.directed) {
      directed_ = std::make_shared<DirectedModularity>(graph_, ranks_);
      graph_ = directed_->both_ways.view(false);
    }
    const Communities::Seconds loading = load(device, method, options, clock);
    const GraphSize size = size_.value_or(GraphSize{});
    if (size.vertices == 0) return Communities{};

    // From here on, a rank that restarted on the CPU would not match the others' collective calls.
    if (!ranks_.is_alone()) device_.forbid_fallback();
    const auto cluster_at = [&](double resolution) {
      ClusterOptions settled = options;
      settled.resolution = resolution;
      return run_loaded(size, method, settled, device.threads());
    };
    Communities best = options.target_count != 0 ? search_resolution(graph(), options, cluster_at)
                                                 : cluster_at(options.resolution);
    if (options.min_size > 1) warn_of_small_communities(best, options);
    best.seconds += loading;
    best.peak_device_bytes = ranks_.max(backend_->peak_device_bytes());
    best.lost_edges = size.scale.lost_edges;
    return best;
  });
  found.modularity =
      options.objective == Objective::modularity
          ? found.quality
          : distributed_quality(graph_, found.labels, {.threads = device.threads()}, ranks_);
  if (found.labels.empty()) found.resolution = options.resolution;
  found.device = device.info();
  return found;
}

Communities::Seconds Clustering::load(const Device& device, Method method,
                                      const ClusterOptions& options, detail::Stopwatch clock) {
  const bool is_cpu = device.info().backend == Backend::cpu;
  GraphSize size = size_ ? *size_
                         : GraphSize{static_cast<std::uint32_t>(graph_.vertex_count()),
                                     ranks_.sum(graph_.targets.size()),
                                     {}};
  const auto check = [&] {
    return detail::with_threads(device.threads(), [&] { return check_and_scale(graph_, ranks_); });
  };
  // The sums of such a graph are narrow whatever the check finds, so it is uploaded meanwhile.
  const bool is_foreseen = !is_cpu && ranks_.is_alone() && graph_.weights.empty() &&
                           size.arcs > min_arcs_to_overlap && size.arcs <= max_vertices &&
                           graph_.vertex_count() - 1 < max_vertices;
  std::future<WeightScale> checking;
  if (!size_ && is_foreseen) checking = detail::start_or_defer(check);
  if (!size_ && !is_foreseen) {
    size.scale = check_and_scale(graph_, ranks_);
    if (directed_) size.scale.directed_total = directed_->total;
    size_ = size;  // A rank that falls back must not check again alone.
  }

  Communities::Seconds seconds;
  const bool must_load =
      size.vertices != 0 && (checking.valid() || !backend_ || mode_ != options.advance_mode);
  if (must_load) backend_.reset();
  if (size.vertices != 0 && !is_cpu) require_fit(device, size, method, options);
  if (must_load) prepare(device, size, options);
  seconds.prepare = clock.lap();
  if (must_load) backend_->load();
  seconds.transfer = clock.lap();
  if (checking.valid()) {
    size.scale = checking.get();
    std::get<FixedGraph<std::uint32_t>>(fixed_).strengths_are_degrees =
        size.scale.strengths_are_degrees;
    seconds.prepare += clock.lap();
  }
  size_ = size;
  return seconds;
}

Communities Clustering::run_loaded(const GraphSize& size, Method method,
                                   const ClusterOptions& options, unsigned threads) {
  Communities found = optimise(*backend_, size, method, options, starts_for(size, method));
  nest_levels(graph_, found, ranks_);
  if (options.min_size <= 1 && !directed_) return found;
  detail::Stopwatch clock;
  if (options.min_size > 1) merge_small_communities(graph(), options, found);
  // The strengths of a directed graph were rounded, so it too is scored afresh.
  found.quality = distributed_quality(directed_ ? directed_->arcs : graph_, found.labels,
                                      {options.resolution, options.objective, threads}, ranks_);
  found.seconds.cluster += clock.lap();
  return found;
}

void Clustering::require_fit(const Device& device, const GraphSize& size, Method method,
                             const ClusterOptions& options) {
  if (!backend_)
    require_room(graph_, has_narrow_sums(size) ? sizeof(std::uint32_t) : sizeof(std::uint64_t),
                 device, ranks_.is_alone());
  const std::pair work(method, options.objective);
  if (!backend_ || checked_ != work) check_device_for(size, device, method, options);
  checked_ = work;
}

void Clustering::prepare(const Device& device, const GraphSize& size,
                         const ClusterOptions& options) {
  if (size.scale.lost_edges != 0)
    detail::log(options.monitor, LogLevel::warning, describe_lost_edges(size.scale.lost_edges));
  mode_ = options.advance_mode;
  if (has_narrow_sums(size)) {
    prepare_as<std::uint32_t>(device, size);
  } else {
    prepare_as<std::uint64_t>(device, size);
  }
}

template <class Weight>
void Clustering::prepare_as(const Device& device, const GraphSize& size) {
  auto& fixed = fixed_.emplace<FixedGraph<Weight>>(to_fixed_point<Weight>(graph_, size.scale));
  if constexpr (sizeof(Weight) == sizeof(std::uint64_t)) {
    if (directed_ && directed_->total != 0) fixed.strengths = directed_->strengths;
  }
  backend_ =
      distribute_backend(make_backend(fixed, size.arcs, device, mode_), fixed, ranks_, sent_bytes_);
}

}  // namespace kernwell::graph

namespace kernwell {

class Clusterer::State : public graph::Clustering {
 public:
  using Clustering::Clustering;
};

Clusterer::Clusterer(const CsrGraph& graph, DeviceRequest request)
    : state_(std::make_shared<State>(graph, std::move(request))) {}

Clusterer::Clusterer(const CsrGraph& graph, const Device& device)
    : state_(std::make_shared<State>(graph, device)) {}

Communities Clusterer::louvain(const ClusterOptions& options) {
  return state_->run(graph::Method::louvain, options);
}

Communities Clusterer::leiden(const ClusterOptions& options) {
  return state_->run(graph::Method::leiden, options);
}

Communities louvain(const CsrGraph& graph, const ClusterOptions& options, DeviceRequest request) {
  return Clusterer(graph, std::move(request)).louvain(options);
}

Communities leiden(const CsrGraph& graph, const ClusterOptions& options, DeviceRequest request) {
  return Clusterer(graph, std::move(request)).leiden(options);
}

}  // namespace kernwell
