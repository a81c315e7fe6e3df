#include <fmt/core.h>

#include <kernwell/louvain.hpp>

#include "graph/cpu/steps.hpp"
#include "graph/device_steps.hpp"
#include "graph/estimates.hpp"
#include "graph/outer_loop.hpp"
#include "runtime/device_state.hpp"
#include "runtime/parallel.hpp"
#include "runtime/reporting.hpp"
#include "runtime/selection.hpp"

namespace kernwell {
namespace graph {
namespace {

// A community's leaving arcs, at most half of all, are counted in 32 bits.
constexpr std::uint64_t max_device_arcs = (std::uint64_t{1} << 33) - 1;

void check_options(const LouvainOptions& options) {
  if (!(options.resolution >= 0 && options.resolution <= 1e12)) {
    throw UsageError(
        fmt::format("the resolution is {}; it must lie from 0 to 1e12", options.resolution));
  }
  if (options.max_passes == 0 || options.max_iterations == 0) {
    throw UsageError("the most passes and the most iterations must each be at least 1");
  }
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
std::unique_ptr<LouvainSteps> make_steps(const FixedGraph<Weight>& graph, const Device& device) {
  if (device.info().backend == Backend::cpu) return make_cpu_steps(graph);
  if constexpr (sizeof(Weight) == sizeof(std::uint64_t)) {
    if (graph.targets.size() > UINT32_MAX)
      return make_device_steps<std::uint64_t>(graph, device, {});
  }
  return make_device_steps<std::uint32_t>(graph, device, {});
}

template <class Weight>
Communities cluster(const CsrGraph& graph, const WeightScale& scale, const LouvainOptions& options,
                    const Device& device, detail::Stopwatch clock) {
  if (device.info().backend != Backend::cpu) require_room(graph, sizeof(Weight), device);
  const FixedGraph<Weight> fixed = to_fixed_point<Weight>(graph, scale);
  const auto steps = make_steps(fixed, device);
  const double prepare = clock.lap();
  const GraphSize size{fixed.vertex_count(), graph.targets.size(), scale.total_strength};
  Communities found = run_louvain(*steps, size, options, starts_for(size));
  found.seconds.prepare = prepare;
  return found;
}

Communities cluster(const CsrGraph& graph, const LouvainOptions& options, const Device& device,
                    const detail::Stopwatch& clock) {
  check_options(options);
  Communities found = detail::with_threads(device.threads(), [&] {
    const WeightScale scale = check_and_scale(graph);
    if (graph.vertex_count() == 0) return Communities{};
    return scale.is_narrow() && graph.targets.size() <= UINT32_MAX
               ? cluster<std::uint32_t>(graph, scale, options, device, clock)
               : cluster<std::uint64_t>(graph, scale, options, device, clock);
  });
  found.device = device.info();
  return found;
}

}  // namespace
}  // namespace graph

Communities louvain(const CsrGraph& graph, const LouvainOptions& options, const Device& device) {
  return graph::cluster(graph, options, device, {});
}

Communities louvain(const CsrGraph& graph, const LouvainOptions& options, DeviceRequest request) {
  const detail::Stopwatch clock;
  if (!request.cpu_seconds)
    request.cpu_seconds = graph::cpu_seconds(graph.vertex_count(), graph.targets.size());
  if (!request.monitor.log) request.monitor.log = options.monitor.log;
  const Device device(request);
  try {
    return graph::cluster(graph, options, device, clock);
  } catch (const DeviceError& error) {
    if (detail::effective_selector(request.selector) != "auto") throw;
    detail::log(options.monitor, LogLevel::warning,
                fmt::format("the CPU does the work, because {}", error.what()));
  }
  request.selector = "cpu";
  return graph::cluster(graph, options, Device(request), clock);
}

}  // namespace kernwell
