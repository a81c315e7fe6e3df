#pragma once

#include <memory>

#include "graph/operators/frontier.hpp"

namespace kernwell::graph {

// An algorithm's State, as each back end needs it.
struct BoundState {
  const void* host = nullptr;
  std::vector<KernelArgument> device{};
};

// The single steps that the CPU and the devices supply to Operators, which describes them.
class OperatorBackend {
 public:
  OperatorBackend() = default;
  OperatorBackend(const OperatorBackend&) = delete;
  OperatorBackend& operator=(const OperatorBackend&) = delete;
  virtual ~OperatorBackend() = default;

  // With a null frontier, these two take the vertices below `count`.
  virtual Tally compute(const Operator& rule, const Frontier* frontier, uint count) = 0;
  virtual Slice filter(const Operator& rule, const Frontier* from, uint count, Frontier& into) = 0;

  // Each appends the next frontier, and returns its size. Pull also fills its bitmap.
  virtual Slice push(const Operator& rule, Frontier& frontier) = 0;
  virtual Slice pull(const Operator& rule, Frontier& frontier, DeviceRows& in) = 0;
  // Gathers for the frontier and pushes from it in one pass, if the back end gains by that.
  virtual std::optional<Slice> gather_and_push(const Operator& gather, DeviceRows& gathered,
                                               const Operator& push, Frontier& frontier) = 0;
  // Fills the frontier's bitmap from its list, unless it has one, and clears the next one's.
  virtual void prepare_bitmaps(Frontier& frontier) = 0;
  // Takes some steps at once if the frontier is small, and returns whether it was.
  virtual bool push_while_small(const Operator& rule, Frontier& frontier,
                                std::vector<Level>* levels) = 0;

  virtual Tally gather(const Operator& rule, DeviceRows& rows) = 0;
  // Gathers for `steps` levels one after another, from `depth` on in the given direction.
  virtual void gather_levels(const Operator& rule, DeviceRows& rows, const Frontier& frontier,
                             std::span<const Level> levels, uint depth, int direction,
                             uint steps) = 0;
};

// `state` must outlive these. A serial back end stays on the caller's thread.
std::unique_ptr<OperatorBackend> make_cpu_operators(DeviceGraph& graph, const BoundState& state,
                                                    bool is_serial);
std::unique_ptr<OperatorBackend> make_device_operators(DeviceGraph& graph, const BoundState& state,
                                                       const RuleProgram& rules);

}  // namespace kernwell::graph
