#include <fmt/format.h>

#include <kernwell/communities.hpp>
#include <variant>

#include "graph/cpu/steps.hpp"
#include "graph/device_steps.hpp"
#include "graph/estimates.hpp"
#include "graph/hierarchy.hpp"
#include "graph/outer_loop.hpp"
#include "runtime/device_state.hpp"
#include "runtime/parallel.hpp"
#include "runtime/selection.hpp"

namespace kernwell {
namespace graph {
namespace {

// A community's leaving arcs, at most half of all, are counted in 32 bits.
constexpr std::uint64_t max_device_arcs = (std::uint64_t{1} << 33) - 1;

void check_options(const CsrGraph& graph, const ClusterOptions& options) {
  check_resolution(options.resolution);
  if (options.max_passes == 0 || options.max_iterations == 0) {
    throw UsageError("the most passes and the most iterations must each be at least 1");
  }
  for (const auto& least :
       {options.least_pass_gain, options.least_iteration_gain, options.least_first_pass_gain}) {
    if (least && !(*least >= 0)) throw UsageError("a least gain must be 0 or more");
  }
  if (!options.initial.empty()) check_labels(options.initial, graph.vertex_count());
}

void require_room(const CsrGraph& graph, std::size_t weight_bytes, const Device& device) {
  if (graph.targets.size() > max_device_arcs) {
    throw OutOfMemoryError(fmt::format("{} takes at most {} arcs; use the CPU",
                                       detail::label(device.info()), max_device_arcs));
  }
  const std::uint64_t largest = largest_buffer_bytes(graph, weight_bytes);
  if (largest > device.info().max_buffer_bytes)
    throw detail::buffer_too_large(device.info(), largest);
  const std::uint64_t needed = least_device_bytes(graph, weight_bytes);
  const std::uint64_t free = device.free_bytes();
  if (needed > free) throw detail::out_of_memory(device.info(), needed, free);
}

template <class Weight>
std::unique_ptr<LouvainSteps> make_steps(const FixedGraph<Weight>& graph, const Device& device,
                                         AdvanceMode mode) {
  if (device.info().backend == Backend::cpu) return make_cpu_steps(graph);
  if constexpr (sizeof(Weight) == sizeof(std::uint64_t)) {
    if (graph.targets.size() > UINT32_MAX)
      return make_device_steps<std::uint64_t>(graph, device, mode, {});
  }
  return make_device_steps<std::uint32_t>(graph, device, mode, {});
}

}  // namespace
}  // namespace graph

class Clusterer::State {
 public:
  State(const CsrGraph& graph, DeviceRequest request, std::optional<Device> device)
      : graph_(graph), request_(std::move(request)), device_(std::move(device)) {
    may_fall_back_ = !device_ && detail::effective_selector(request_.selector) == "auto";
  }

  Communities run(graph::Method method, const ClusterOptions& options) {
    graph::check_options(graph_, options);
    const detail::Stopwatch clock;
    DeviceRequest request = request_;
    if (!request.cpu_seconds)
      request.cpu_seconds = graph::cpu_seconds(graph_.vertex_count(), graph_.targets.size()) *
                            effort_of(method, options);
    if (!request.monitor.log) request.monitor.log = options.monitor.log;
    if (!device_) device_.emplace(request);
    try {
      return run_on(*device_, method, options, clock);
    } catch (const DeviceError& error) {
      steps_.reset();
      if (!may_fall_back_) throw;
      detail::log(options.monitor, LogLevel::warning,
                  fmt::format("the CPU does the work, because {}", error.what()));
    }
    request.selector = "cpu";
    return run_on(device_.emplace(request), method, options, clock);
  }

 private:
  Communities run_on(const Device& device, graph::Method method, const ClusterOptions& options,
                     detail::Stopwatch clock) {
    Communities found = detail::with_threads(device.threads(), [&] {
      if (!scale_) scale_ = graph::check_and_scale(graph_);
      const graph::GraphSize size{static_cast<std::uint32_t>(graph_.vertex_count()),
                                  graph_.targets.size(), *scale_};
      if (size.vertices == 0) return Communities{};
      const bool must_load = !steps_ || mode_ != options.advance_mode;
      if (must_load) prepare(device, size, options);
      const double prepare_seconds = clock.lap();
      if (must_load) steps_->load();
      const double load_seconds = clock.lap();

      Communities best = graph::optimise(*steps_, size, method, options, graph::starts_for(size));
      best.seconds.prepare = prepare_seconds;
      best.seconds.transfer += load_seconds;
      best.peak_device_bytes = steps_->peak_device_bytes();
      best.lost_edges = size.scale.lost_edges;
      return best;
    });
    graph::nest_levels(graph_, found);
    found.modularity = options.objective == Objective::modularity
                           ? found.quality
                           : quality(graph_, found.labels, {.threads = device.threads()});
    found.device = device.info();
    return found;
  }

  void prepare(const Device& device, const graph::GraphSize& size, const ClusterOptions& options) {
    if (size.scale.lost_edges != 0) {
      detail::log(options.monitor, LogLevel::warning,
                  graph::describe_lost_edges(size.scale.lost_edges));
    }
    steps_.reset();
    mode_ = options.advance_mode;
    if (size.scale.is_narrow() && size.arcs <= UINT32_MAX) {
      prepare_as<std::uint32_t>(device, size.scale);
    } else {
      prepare_as<std::uint64_t>(device, size.scale);
    }
  }

  template <class Weight>
  void prepare_as(const Device& device, const graph::WeightScale& scale) {
    if (device.info().backend != Backend::cpu) graph::require_room(graph_, sizeof(Weight), device);
    steps_ = graph::make_steps(
        fixed_.emplace<graph::FixedGraph<Weight>>(graph::to_fixed_point<Weight>(graph_, scale)),
        device, mode_);
  }

  CsrGraph graph_;
  DeviceRequest request_;
  std::optional<Device> device_;
  bool may_fall_back_;
  std::optional<graph::WeightScale> scale_;
  std::variant<graph::FixedGraph<std::uint32_t>, graph::FixedGraph<std::uint64_t>> fixed_;
  AdvanceMode mode_ = AdvanceMode::lb;
  std::unique_ptr<graph::LouvainSteps> steps_;
};

Clusterer::Clusterer(const CsrGraph& graph, DeviceRequest request)
    : state_(std::make_shared<State>(graph, std::move(request), std::nullopt)) {}

Clusterer::Clusterer(const CsrGraph& graph, const Device& device)
    : state_(std::make_shared<State>(graph, DeviceRequest{}, device)) {}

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
