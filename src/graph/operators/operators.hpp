// Gunrock's operators, for the CPU and the devices alike: compute, filter, advance by pushing or
// pulling, and gather, which Gunrock calls a neighbourhood reduction. An algorithm supplies rules
// (see operator.hpp) and the arrays that they work on. Vertices and arcs come in any order and at
// the same time, so a result must not depend on that: sums are integers, and a vertex is claimed by
// an atomic. The paper is Wang et al., "Gunrock: GPU graph analytics" (2017).
#pragma once

#include "graph/operators/backend.hpp"

namespace kernwell::graph {

struct Traversal {
  const Operator& push;
  // If set, steps pull where that is less work, as in Beamer, Asanović and Patterson,
  // "Direction-optimizing breadth-first search" (2012). Only where each vertex is visited once.
  const Operator* pull = nullptr;
  DeviceRows* reverse_rows = nullptr;  // Pull reads these, and is left out without them.
  // If set, receives each frontier, and then an empty one.
  std::vector<Level>* levels = nullptr;
  // If set, gathers `reverse_rows` for each level but the first, one level after another. It needs
  // `levels`, returns no tally, and may run while its level pushes.
  const Operator* gather = nullptr;
  // Once about so many vertices were expanded, the traversal ends, and leaves its frontier.
  ulong most_visits = ~ulong{0};
};

class Operators {
 public:
  Operators(const Operators&) = delete;
  Operators& operator=(const Operators&) = delete;

  Tally compute(const Operator& rule) { return compute(rule, graph_.vertices()); }
  Tally compute(const Operator& rule, uint count) {
    return backend_->compute(rule, nullptr, count);
  }
  Tally compute(const Operator& rule, const Frontier& of) {
    return backend_->compute(rule, &of, of.now.count);
  }

  // Each makes the next frontier of `into`, which may be `from`.
  void filter(const Operator& rule, Frontier& into);
  void filter(const Operator& rule, const Frontier& from, Frontier& into);
  // Starts afresh, at depth 0.
  void start_from(uint vertex, Frontier& frontier);

  // One step; and steps until the frontier is empty, which returns about how many vertices it
  // expanded.
  void advance(const Operator& push, Frontier& frontier);
  ulong traverse(const Traversal& how, Frontier& frontier);

  Tally gather(const Operator& rule, DeviceRows& rows) { return backend_->gather(rule, rows); }
  // Gathers for the levels of a traversal but the first, from the deepest on. The rule returns no
  // tally.
  void gather_inwards(const Operator& rule, DeviceRows& rows, const Frontier& frontier,
                      std::span<const Level> levels);

 protected:
  Operators(DeviceGraph& graph, const RuleProgram& rules, bool is_serial);
  ~Operators() = default;

  BoundState bound;

 private:
  void pull(const Traversal& how, Frontier& frontier);

  DeviceGraph& graph_;
  std::unique_ptr<OperatorBackend> backend_;
};

// The operators, with an algorithm's State.
template <class State>
class OperatorsOn : public Operators {
 public:
  // Serial operators keep to the caller's thread on the CPU, so that several can run at once.
  OperatorsOn(DeviceGraph& graph, const RuleProgram& rules, bool is_serial = false)
      : Operators(graph, rules, is_serial) {
    bound.host = &state_;
  }

  // Takes the State's arrays, in its order. They must outlive their use.
  template <class... Arrays>
  void bind(const Arrays&... arrays) {
    state_ = {view_of(arrays).host..., state_.step};
    bound.device = {view_of(arrays).device...,
                    KernelArgument(std::as_bytes(std::span(&state_.step, 1)))};
  }

  auto& step() { return state_.step; }
  [[nodiscard]] const State& state() const { return state_; }

 private:
  template <class T>
  static ArrayView<T> view_of(const Array<T>& array) {
    return array.view();
  }
  template <class T>
  static ArrayView<T> view_of(ArrayView<T> view) {
    return view;
  }

  State state_{};
};

}  // namespace kernwell::graph
