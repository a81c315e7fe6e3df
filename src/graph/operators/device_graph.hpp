#pragma once

#include <functional>
#include <kernwell/graph_algorithms.hpp>
#include <map>
#include <optional>

#include "base/reporting.hpp"
#include "graph/operators/array.hpp"
#include "graph/operators/rule_program.hpp"
#include "graph/plain_graph.hpp"
#include "primitives/row_schedule.hpp"

namespace kernwell::graph {

// A graph's rows in one direction.
struct DeviceRows {
  CsrGraph host;
  uint longest = 0;
  // Empty on the CPU.
  Buffer<uint> offsets{};
  Buffer<uint> lengths{};
  Buffer<uint> targets{};
  std::optional<primitives::RowSchedule> schedule{};  // Of all rows, once that was needed.

  [[nodiscard]] uint length(std::size_t vertex) const {
    return static_cast<uint>(host.offsets[vertex + 1] - host.offsets[vertex]);
  }
  [[nodiscard]] ArrayView<const Offset> offset_view() const {
    return {host.offsets.data(), KernelArgument(offsets)};
  }
  [[nodiscard]] ArrayView<const uint> target_view() const {
    return {host.targets.data(), KernelArgument(targets)};
  }
};

// A graph on the CPU or a device, with the memory and the kernels of the algorithms that run on it.
// Its calls run on the threads of the caller's arena.
class DeviceGraph {
 public:
  // These never change a result.
  struct Tuning {
    ProgramOptions options{};
    unsigned small_step_groups = 0;  // The groups that expand a small frontier; 0 fills the device.
    AdvanceMode mode = AdvanceMode::lb;
  };

  // `graph` must outlive this object.
  DeviceGraph(PlainGraph& graph, const Device& device, Tuning tuning);

  [[nodiscard]] uint vertices() const { return static_cast<uint>(graph_.out().vertex_count()); }
  [[nodiscard]] bool is_directed() const { return graph_.out().directed; }
  [[nodiscard]] bool is_on_cpu() const { return !queue_; }
  [[nodiscard]] const Device& device() const { return device_; }
  [[nodiscard]] PlainGraph& host() const { return graph_; }

  // Each comes to the device when it is first needed. If every arc has its reverse, they are one.
  DeviceRows& out();
  DeviceRows& in();
  DeviceRows& undirected();
  // Null if in() would have to transpose the graph.
  DeviceRows* in_if_ready() {
    return !has_one_way_arcs_ || graph_.has_transpose() ? &in() : nullptr;
  }

  // Its entries are undefined.
  template <class T>
  Array<T> allocate(std::size_t count) {
    if (queue_) return {.device = queue_->allocate<T>(count)};
    return upload(detail::HostArray<T>(count));
  }

  template <class T>
  Array<T> zeros(std::size_t count) {
    Array<T> array = allocate<T>(count);
    if (queue_) queue_->zero(array.device);
    return array;
  }

  template <class T>
  Array<T> upload(detail::HostArray<T> values) {
    Array<T> array = lend<T>(values);
    if (!queue_) array.own = std::move(values);
    return array;
  }

  // On the CPU, the array is `values` itself, which no rule may write.
  template <class T>
  Array<T> lend(std::span<const T> values) {
    if (!queue_) return {.host = {const_cast<T*>(values.data()), values.size()}};
    Array<T> array;
    timed(seconds_.transfer, [&] { array.device = queue_->upload(values); });
    return array;
  }

  // The first `count` entries, or all. They are valid while the array and the result are.
  template <class T>
  Array<T> on_host(const Array<T>& array, std::size_t count = SIZE_MAX) {
    count = std::min(count, array.size());
    if (!queue_) return {.host = array.host.first(count)};
    Array<T> copy{detail::HostArray<T>(count)};
    queue_->read(array.device, copy.host = copy.own);
    return copy;
  }

  template <class T>
  std::vector<T> download(const Array<T>& array) {
    std::vector<T> values = detail::vector_in_huge_pages<T>(array.size());
    if (queue_) queue_->read(array.device, values);
    std::ranges::copy(array.host, values.begin());
    return values;
  }

  // Values for the arcs, which depend only on the graph. To bound the memory, only the latest kind
  // is kept.
  using ArcValues = std::array<Array<ulong>, 2>;
  const ArcValues& arc_values(std::string_view kind, const std::function<ArcValues()>& make);

  // Only for a device.
  Queue& queue() { return *queue_; }
  const Program& program(const RuleProgram& rules);
  const Program& frontier_kernels();
  primitives::RowSchedule new_schedule();
  [[nodiscard]] unsigned small_step_groups() const { return tuning_.small_step_groups; }

  // A run lasts from begin_run() to end_run(). It calls end_compute() before it fetches its result.
  void begin_run(Monitor monitor);
  void prepare(const std::function<void()>& job) { timed(seconds_.prepare, job); }
  void end_compute();
  RunReport end_run();
  [[nodiscard]] const Monitor& monitor() const { return monitor_; }

 private:
  DeviceRows& loaded(std::optional<DeviceRows>& rows, const std::function<CsrGraph()>& of_host);
  // Adds the job's time to `seconds`, apart from what calls within it have added anywhere.
  void timed(double& seconds, const std::function<void()>& job);

  PlainGraph& graph_;
  Device device_;
  Tuning tuning_;
  bool has_one_way_arcs_;
  std::optional<Queue> queue_;
  std::optional<DeviceRows> out_, in_, undirected_;
  std::string arc_kind_;
  ArcValues arc_values_;
  std::map<const RuleProgram*, Program> programs_;
  std::optional<Program> frontier_kernels_;
  Monitor monitor_;
  detail::Stopwatch clock_;
  RunReport::Seconds seconds_;
};

}  // namespace kernwell::graph
