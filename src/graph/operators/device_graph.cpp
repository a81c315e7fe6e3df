#include "graph/operators/device_graph.hpp"

#include <fmt/format.h>

#include "base/parallel.hpp"
#include "graph/advance_mode.hpp"
#include "runtime/device_state.hpp"

namespace kernwell::graph {

DeviceGraph::DeviceGraph(PlainGraph& graph, const Device& device, Tuning tuning)
    : graph_(graph),
      device_(device),
      tuning_(std::move(tuning)),
      has_one_way_arcs_(graph.has_one_way_arcs()) {
  const DeviceInfo& info = device.info();
  if (info.backend == Backend::cpu) return;
  queue_.emplace(device);
  if (tuning_.small_step_groups == 0) tuning_.small_step_groups = 2 * info.compute_units;
  tuning_.options = options_for(info, tuning_.options);
}

DeviceRows& DeviceGraph::out() {
  return loaded(out_, [&] { return graph_.out(); });
}

DeviceRows& DeviceGraph::in() {
  return has_one_way_arcs_ ? loaded(in_, [&] { return graph_.in(); }) : out();
}

DeviceRows& DeviceGraph::undirected() {
  return has_one_way_arcs_ ? loaded(undirected_, [&] { return graph_.undirected(); }) : out();
}

DeviceRows& DeviceGraph::loaded(std::optional<DeviceRows>& rows,
                                const std::function<CsrGraph()>& of_host) {
  if (rows) return *rows;
  DeviceRows made;
  detail::HostArray<uint> offsets(queue_ ? std::size_t{vertices()} + 1 : 0);
  detail::HostArray<uint> lengths(queue_ ? vertices() : 0);
  timed(seconds_.prepare, [&] {
    made.host = of_host();
    detail::parallel_ranges(vertices(), detail::light_grain, [&](auto first, auto last) {
      uint longest = 0;
      for (std::size_t v = first; v < last; ++v) longest = std::max(longest, made.length(v));
      atomic_max(&made.longest, longest);
      for (std::size_t v = first; queue_ && v < last; ++v) {
        offsets[v + 1] = static_cast<uint>(made.host.offsets[v + 1]);
        lengths[v] = made.length(v);
      }
    });
  });
  if (!queue_) return rows.emplace(std::move(made));
  if (made.host.targets.size() > UINT32_MAX) {
    throw OutOfMemoryError(fmt::format("{} takes at most {} arcs; use the CPU",
                                       detail::label(device_.info()), UINT32_MAX));
  }
  made.targets = lend(made.host.targets).device;
  made.offsets = lend<uint>(offsets).device;
  made.lengths = lend<uint>(lengths).device;
  return rows.emplace(std::move(made));
}

const DeviceGraph::ArcValues& DeviceGraph::arc_values(std::string_view kind,
                                                      const std::function<ArcValues()>& make) {
  if (arc_kind_ == kind) return arc_values_;
  arc_kind_.clear();
  arc_values_ = {};
  timed(seconds_.prepare, [&] { arc_values_ = make(); });
  arc_kind_ = kind;
  return arc_values_;
}

const Program& DeviceGraph::program(const RuleProgram& rules) {
  if (!programs_.contains(&rules)) {
    timed(seconds_.prepare, [&] {
      programs_.emplace(&rules, rules.source(tuning_.options, tuning_.mode).build(device_));
    });
  }
  return programs_.at(&rules);
}

const Program& DeviceGraph::frontier_kernels() {
  if (!frontier_kernels_) {
    timed(seconds_.prepare, [&] {
      frontier_kernels_ = frontier_program(tuning_.options, tuning_.mode).build(device_);
    });
  }
  return *frontier_kernels_;
}

primitives::RowSchedule DeviceGraph::new_schedule() {
  return {*queue_, frontier_kernels(), schedule_for(tuning_.mode)};
}

void DeviceGraph::timed(double& seconds, const std::function<void()>& job) {
  const double before = seconds_.prepare + seconds_.transfer;
  detail::Stopwatch clock;
  job();
  if (queue_) queue_->finish();
  seconds += clock.lap() - (seconds_.prepare + seconds_.transfer - before);
}

void DeviceGraph::begin_run(Monitor monitor) {
  monitor_ = std::move(monitor);
  seconds_ = {};
  clock_.lap();
}

void DeviceGraph::end_compute() {
  if (queue_) queue_->finish();
  seconds_.compute = clock_.lap() - seconds_.prepare - seconds_.transfer;
}

RunReport DeviceGraph::end_run() {
  monitor_ = {};
  seconds_.collect = clock_.lap();
  return {device_.info(), queue_ ? queue_->peak_bytes() : 0, seconds_};
}

}  // namespace kernwell::graph
