// Pairs an operator with an algorithm's rules. Each rule takes the algorithm's State first.
//
//   compute<rule>         void or Tally rule(state, vertex)
//   filter<rule>          bool rule(state, vertex)
//   push<rule>            bool rule(state, arc): whether the neighbour is in the next frontier
//   pull<is_open, enter>  bool is_open(state, vertex); void enter(state, vertex, frontier's depth)
//   gather<add, finish>   Total add(state, arc, total); void or Tally finish(state, vertex, total)
//   sum<add, finish>      a gather of all rows into an integer, whose `add` ignores Arc::vertex
//
// An algorithm may declare prefetch(state, neighbour), which the CPU calls ahead; a sum needs one.
// The CPU's loops are compiled here, around the rules. A device's kernels get the rules by name.
#pragma once

#include <string_view>

#include "graph/operators/cpu_loops.hpp"

#define KW_OPERATOR(kind, ...) ::kernwell::graph::operator_of::kind<__VA_ARGS__>(#__VA_ARGS__)

namespace kernwell::graph {

struct Operator {
  enum class Kind { compute, filter, push, pull, gather };
  Kind kind;
  std::string_view rules;  // Their names, with a comma between.
  Tally (*on_cpu)(CpuTask task);
  bool tallies = false;
  std::size_t total_bytes = 0;
};

namespace operator_of {

template <auto rule>
constexpr Operator compute(std::string_view name) {
  return {Operator::Kind::compute, name, compute_on_cpu<rule>, returns_tally<rule>};
}

template <auto rule>
constexpr Operator filter(std::string_view name) {
  return {Operator::Kind::filter, name, filter_on_cpu<rule>};
}

template <auto rule>
constexpr Operator push(std::string_view name) {
  return {Operator::Kind::push, name, push_on_cpu<rule>};
}

template <auto is_open, auto enter>
constexpr Operator pull(std::string_view names) {
  return {Operator::Kind::pull, names, pull_on_cpu<is_open, enter>};
}

template <auto add, auto finish>
constexpr Operator gather(std::string_view names) {
  return {Operator::Kind::gather, names, gather_on_cpu<add, finish>, returns_tally<finish>,
          sizeof(ResultOf<add>)};
}

template <auto add, auto finish>
constexpr Operator sum(std::string_view names) {
  return {Operator::Kind::gather, names, sum_on_cpu<add, finish>, returns_tally<finish>,
          sizeof(ResultOf<add>)};
}

}  // namespace operator_of
}  // namespace kernwell::graph
