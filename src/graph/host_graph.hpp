#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <variant>

#include "graph/io/loaded_graph.hpp"

namespace kernwell::graph {

template <class... Types>
using AnySpan = std::variant<std::span<const Types>...>;

using Indices = AnySpan<std::int32_t, std::int64_t>;
using Weights = AnySpan<double, float, std::int64_t, std::int32_t, std::int8_t, std::uint8_t>;

// A graph from a file, or from the caller's arrays under the same rules as a file's edges. The
// functions that build one run on the threads of the caller's arena, and throw Error.
class HostGraph {
 public:
  explicit HostGraph(LoadedGraph loaded) : loaded_(std::move(loaded)) {}

  static HostGraph of_edges(std::uint64_t vertices, const Indices& sources, const Indices& targets,
                            const std::optional<Weights>& weights, const ReadOptions& options);
  // From a square CSR matrix. Its arrays must outlive the graph, which uses them in place if it
  // can.
  static HostGraph of_rows(const Indices& offsets, const Indices& targets,
                           const std::optional<Weights>& weights, const ReadOptions& options);

  // If a large matrix starts with sorted, duplicate-free rows of weight 1, the rest is assumed to
  // match, since checking would add a quarter to a GPU run. Any thread may check meanwhile with
  // is_as_assumed(); if that fails, call drop_assumption().
  [[nodiscard]] bool is_assumed() const { return assumed_ones_.has_value(); }
  [[nodiscard]] bool is_as_assumed() const;
  void drop_assumption();

  // of_rows() does not check symmetry, because clustering does. Call this after NotSymmetric.
  void make_symmetric();
  // Does both now, as far as they are needed, so that the rows never change again.
  void settle();
  // A directed matrix that equals its transpose stands for an undirected graph.
  void undirect_if_symmetric();

  [[nodiscard]] const LoadedGraph& loaded() const { return loaded_; }
  [[nodiscard]] bool is_in_place() const { return matrix_rules_.has_value(); }

 private:
  LoadedGraph loaded_;
  struct Rules {
    bool is_weighted;
    ReadOptions options;
  };
  std::optional<Weights> assumed_ones_;  // Empty for a matrix without values.
  std::optional<Rules> matrix_rules_;    // Set while the rows are still the matrix's own.
};

}  // namespace kernwell::graph
