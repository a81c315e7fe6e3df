// Fixed-point edge weights, which make clustering deterministic. A floating-point sum depends on
// its order, and so on threads, devices and ranks; an integer sum does not. check_and_scale()
// validates a graph and picks the largest power of two by which its weights can be multiplied so
// that no sum can reach 2^62, and to_fixed_point() scales and rounds them. Whole numbers are not
// scaled up, so that their sums may fit in 32 bits. An edge that rounds to zero counts as absent,
// and is reported. Symmetry is checked without sorting, by summing arc_hash() over all arcs.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <kernwell/error.hpp>
#include <kernwell/graph.hpp>
#include <span>
#include <string>

#include "base/host_array.hpp"
#include "mpi/communicator.hpp"

namespace kernwell::graph {

// Weight is std::uint32_t if the total strength fits that, and else std::uint64_t.
template <class Weight>
struct FixedGraph {
  std::span<const std::uint64_t> offsets;
  std::span<const std::uint32_t> targets;
  detail::HostArray<Weight> weights;    // Empty for weights of 1.
  bool strengths_are_degrees = false;   // There are no weights and no self-loops.
  std::span<const Weight> strengths{};  // If given, in place of those of the rows.

  [[nodiscard]] std::uint32_t vertex_count() const {
    return static_cast<std::uint32_t>(offsets.size() - 1);
  }
};

struct WeightScale {
  int exponent = 0;                  // Weights are multiplied by 2^exponent, then rounded.
  std::uint64_t total_strength = 0;  // Twice the weight of all edges, after scaling.
  std::uint64_t lost_edges = 0;      // Edges whose weight rounds to zero.
  bool strengths_are_degrees = false;
  // Under directed modularity, the sum of either half of all strengths; see directed.hpp. Else 0.
  std::uint64_t directed_total = 0;

  [[nodiscard]] bool is_narrow() const {
    return total_strength <= UINT32_MAX && directed_total == 0;
  }
};

inline std::uint64_t to_units(double weight, int exponent) {
  // Two factors, since 2^exponent may be too large for a double. This is much quicker than ldexp().
  const auto power = [](int of) {
    return std::bit_cast<double>(static_cast<std::uint64_t>(1023 + of) << 52);
  };
  const double scaled = weight * power(exponent / 2) * power(exponent - exponent / 2);
  // Adding 2^52 rounds to the nearest whole number, and ties to the even one.
  return static_cast<std::uint64_t>(scaled < 0x1p52 ? scaled + 0x1p52 - 0x1p52 : scaled);
}

// The exponent for a sum of `terms` weights, of which the heaviest has `heaviest_exponent`.
int scale_exponent(int heaviest_exponent, std::uint64_t terms, bool are_whole_numbers);

std::string describe_lost_edges(std::uint64_t count);

// A type of its own, so that a caller can catch it and symmetrise instead of checking beforehand.
struct NotSymmetric : UsageError {
  NotSymmetric()
      : UsageError("the graph is not symmetric: each arc needs a reverse of the same weight") {}
};

// Both check all that CsrGraph promises of its rows and weights, and throw UsageError otherwise.
// Each rank has some rows.
void check_graph(const CsrGraph& graph, const mpi::Communicator& ranks = {});
WeightScale check_and_scale(const CsrGraph& graph, const mpi::Communicator& ranks = {});

template <class Weight>
FixedGraph<Weight> to_fixed_point(const CsrGraph& graph, const WeightScale& scale);

}  // namespace kernwell::graph
