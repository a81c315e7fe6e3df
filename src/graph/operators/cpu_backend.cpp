// Shares an operator's vertices among the CPU's threads. The loops themselves are in operator.hpp.
#include <oneapi/tbb/spin_mutex.h>

#include "base/arithmetic.hpp"
#include "base/parallel.hpp"
#include "graph/operators/backend.hpp"

namespace kernwell::graph {
namespace {

// Appends to the frontier after the present one.
class RingSink final : public CpuSink {
 public:
  RingSink(Frontier& frontier, Slice& next, uint* bitmap)
      : frontier_(frontier), next_(next), bitmap_(bitmap) {}

 private:
  void take(std::span<const uint> vertices) override {
    if (vertices.empty()) return;
    uint place = frontier_.now.first + frontier_.now.count +
                 atomic_add(&next_.count, static_cast<uint>(vertices.size()));
    uint* const ring = frontier_.ring.host.data();
    const uint mask = frontier_.mask();
    const Offset* const offsets = frontier_.rows->host.offsets.data();
    const DeviceRows* const reverse = frontier_.reverse_rows;
    ulong arcs = 0;
    uint longest = 0;
    for (const uint vertex : vertices) {
      ring[place++ & mask] = vertex;
      const auto length = static_cast<uint>(offsets[vertex + 1] - offsets[vertex]);
      arcs += length;
      longest = std::max({longest, length, reverse != nullptr ? reverse->length(vertex) : 0});
      if (bitmap_ != nullptr) bitmap_[vertex / 32] |= 1U << vertex % 32;
    }
    add_to_count(&next_.arcs, arcs);
    atomic_max(&next_.longest, longest);
  }

  Frontier& frontier_;
  Slice& next_;
  uint* bitmap_;  // No other thread has vertices in the same words.
};

class CpuOperators final : public OperatorBackend {
 public:
  CpuOperators(DeviceGraph& graph, const BoundState& state, bool is_serial)
      : vertices_(graph.vertices()), state_(state), is_serial_(is_serial) {}

  Tally compute(const Operator& rule, const Frontier* frontier, uint count) override {
    return run(rule, task_for(frontier, count), light_grain);
  }

  Slice filter(const Operator& rule, const Frontier* from, uint count, Frontier& into) override {
    Slice next{};
    const CpuTask task = task_for(from, count);
    share(count, light_grain, [&](std::size_t first, std::size_t last) {
      append(rule, part_of(task, first, last), into, next);
    });
    return next;
  }

  Slice push(const Operator& rule, Frontier& frontier) override {
    return push_after(nullptr, nullptr, rule, frontier);
  }

  // This saves a barrier, and the push finds its rows in the cache.
  std::optional<Slice> gather_and_push(const Operator& gather, DeviceRows& gathered,
                                       const Operator& push, Frontier& frontier) override {
    return push_after(&gather, &gathered, push, frontier);
  }

  Slice pull(const Operator& rule, Frontier& frontier, DeviceRows& in) override {
    constexpr std::size_t block = 2048;  // Whole cache lines of the bitmap.
    Slice next{};
    CpuTask task = on_rows(task_for(nullptr, vertices_), in);
    task.depth = frontier.now.depth;
    task.bitmap = frontier.bitmaps[0].host.data();
    share(detail::divide_up(vertices_, block), 1, [&](std::size_t first, std::size_t last) {
      append(rule, part_of(task, first * block, std::min<std::size_t>(last * block, vertices_)),
             frontier, next, frontier.bitmaps[1].host.data());
    });
    return next;
  }

  void prepare_bitmaps(Frontier& frontier) override {
    std::ranges::fill(frontier.bitmaps[1].host, 0);
    if (frontier.has_bitmap) return;
    const std::span bitmap = frontier.bitmaps[0].host;
    std::ranges::fill(bitmap, 0);
    const CpuTask task = task_for(&frontier, frontier.now.count);
    // Threads would fight over the bitmap's few cache lines, unless the frontier is large.
    const std::size_t grain = 8 * detail::light_grain;
    const bool is_shared = !is_serial_ && frontier.now.count > grain;
    share(frontier.now.count, grain, [&](std::size_t first, std::size_t last) {
      for (std::size_t i = first; i < last; ++i) {
        const uint vertex = task.vertex(task.first + i);
        const uint bit = 1U << vertex % 32;
        if (is_shared) {
          std::atomic_ref(bitmap[vertex / 32]).fetch_or(bit, std::memory_order_relaxed);
        } else {
          bitmap[vertex / 32] |= bit;
        }
      }
    });
  }

  // The CPU has no launches to save.
  bool push_while_small(const Operator&, Frontier&, std::vector<Level>*) override { return false; }

  Tally gather(const Operator& rule, DeviceRows& rows) override {
    return run(rule, on_rows(task_for(nullptr, vertices_), rows),
               8 * grain_for(vertices_, rows.host.targets.size()));
  }

  void gather_levels(const Operator& rule, DeviceRows& rows, const Frontier& frontier,
                     std::span<const Level> levels, uint depth, int direction,
                     uint steps) override {
    CpuTask task = on_rows(task_for(&frontier, 0), rows);
    for (task.depth = depth; steps != 0; --steps, task.depth += static_cast<uint>(direction)) {
      task.first = levels[task.depth].first;
      task.last = levels[task.depth + 1].first;
      run(rule, task, std::min(128U, 8192 / (levels[task.depth].longest + 1) + 1));
    }
  }

 private:
  static constexpr std::size_t light_grain = 2048;

  Slice push_after(const Operator* gather, const DeviceRows* gathered, const Operator& rule,
                   Frontier& frontier) {
    constexpr Offset hub_arcs = 8192;
    Slice next{};
    const Slice now = frontier.now;
    CpuTask task = on_rows(task_for(&frontier, now.count), *frontier.rows);
    task.last_arc = hub_arcs;
    share(now.count, grain_for(now.count, now.arcs), [&](std::size_t first, std::size_t last) {
      if (gather != nullptr) gather->on_cpu(on_rows(part_of(task, first, last), *gathered));
      append(rule, part_of(task, first, last), frontier, next);
      for (std::size_t i = first; now.longest > hub_arcs && i < last; ++i) {
        const uint length = frontier.rows->length(task.vertex(task.first + i));
        if (length <= hub_arcs) continue;
        share(length - hub_arcs, hub_arcs, [&](std::size_t first_arc, std::size_t last_arc) {
          CpuTask rest = part_of(task, i, i + 1);
          rest.first_arc = hub_arcs + first_arc;
          rest.last_arc = hub_arcs + last_arc;
          append(rule, rest, frontier, next);
        });
      }
    });
    return next;
  }

  // About how many rows are worth a task.
  static std::size_t grain_for(std::size_t rows, std::uint64_t arcs) {
    return 1 + 512 * rows / (arcs + rows);
  }

  [[nodiscard]] CpuTask task_for(const Frontier* frontier, uint count) const {
    if (frontier == nullptr) return {.state = state_.host, .last = count};
    const Slice& now = frontier->now;
    return {.state = state_.host,
            .ring = frontier->ring.host.data(),
            .mask = frontier->mask(),
            .first = now.first,
            .last = std::size_t{now.first} + count,
            .depth = now.depth};
  }

  static CpuTask on_rows(CpuTask task, const DeviceRows& rows) {
    task.offsets = rows.host.offsets.data();
    task.targets = rows.host.targets.data();
    return task;
  }

  static CpuTask part_of(CpuTask task, std::size_t first, std::size_t last) {
    task.last = task.first + last;
    task.first += first;
    return task;
  }

  // One type of body for all loops, since oneTBB's templates are slow to compile.
  template <class Body>
  void share(std::size_t count, std::size_t grain, const Body& body) const {
    if (is_serial_ || count <= grain) return body(0, count);
    detail::parallel_ranges(count, grain,
                            std::function<void(std::size_t, std::size_t)>(std::cref(body)));
  }

  Tally run(const Operator& rule, const CpuTask& task, std::size_t grain) {
    Tally tally{};
    tbb::spin_mutex mutex;
    share(task.last - task.first, grain, [&](std::size_t first, std::size_t last) {
      const Tally own = rule.on_cpu(part_of(task, first, last));
      if (!rule.tallies) return;
      const std::lock_guard lock(mutex);
      tally = joined(tally, own);
    });
    return tally;
  }

  static void append(const Operator& rule, CpuTask task, Frontier& frontier, Slice& next,
                     uint* bitmap = nullptr) {
    RingSink sink(frontier, next, bitmap);
    task.sink = &sink;
    rule.on_cpu(task);
    sink.flush();
  }

  uint vertices_;
  const BoundState& state_;
  bool is_serial_;
};

}  // namespace

std::unique_ptr<OperatorBackend> make_cpu_operators(DeviceGraph& graph, const BoundState& state,
                                                    bool is_serial) {
  return std::make_unique<CpuOperators>(graph, state, is_serial);
}

}  // namespace kernwell::graph
