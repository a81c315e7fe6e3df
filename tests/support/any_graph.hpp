#pragma once

#include <rapidcheck.h>

#include "support/graphs.hpp"

namespace kernwell::test {

// For use within rc::check().
inline TestGraph any_graph() {
  const TestGraph graph = tangle(*rc::gen::inRange(1U, 300U), *rc::gen::inRange(0U, 1500U),
                                 *rc::gen::arbitrary<std::uint64_t>());
  const int weights = *rc::gen::element(0, 1, 2);
  return weights == 0 ? graph : with_weights(graph, weights == 1);
}

}  // namespace kernwell::test
