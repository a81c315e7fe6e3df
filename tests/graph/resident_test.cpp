// A matrix that is on the device already, against the same on the host.
#include <cmath>

#include "graph/community/device/resident.hpp"
#include "graph/io/loaded_graph.hpp"
#include "support/devices.hpp"
#include "support/graphs.hpp"

namespace kernwell::test {
namespace {

class ResidentGraphs : public DeviceTest {
 protected:
  template <class Value>
  std::optional<Communities> cluster(const std::vector<std::uint32_t>& offsets,
                                     std::span<const std::uint32_t> targets,
                                     const std::vector<Value>& values) {
    std::vector<std::uint32_t> words(values.size() * sizeof(Value) / sizeof(std::uint32_t));
    std::ranges::copy(std::as_bytes(std::span(values)),
                      std::as_writable_bytes(std::span(words)).begin());
    auto labels = queue().allocate<std::uint32_t>(offsets.size() - 1);
    auto found = graph::cluster_resident(
        queue(), {queue().upload(offsets), queue().upload(targets), queue().upload(words)},
        graph::Method::louvain, {}, labels);
    if (found) found->labels = queue().download(labels);
    return found;
  }

  template <class Value>
  void check(const TestGraph& graph) {
    std::vector<graph::EdgeBlock> blocks;
    for (const auto& [u, v, weight] : graph.edges)
      append_edge(blocks, u, v, graph.weighted ? &weight : nullptr);
    const graph::LoadedGraph loaded =
        assemble_graph(std::move(blocks), {graph.vertices, {}, {}}, graph.weighted, {}, {});
    const CsrGraph& csr = loaded.csr;
    const std::vector<Value> values(csr.weights.begin(), csr.weights.end());
    const std::vector<double> rounded(values.begin(), values.end());
    const Communities expected =
        louvain({csr.offsets, csr.targets, rounded}, {}, {.selector = "cpu"});
    const Communities found = cluster({csr.offsets.begin(), csr.offsets.end()}, csr.targets, values)
                                  .value_or(Communities{});
    EXPECT_TRUE(found.labels == expected.labels);
    EXPECT_EQ(std::tuple(found.count, found.modularity, found.lost_edges),
              std::tuple(expected.count, expected.modularity, expected.lost_edges));
  }
};
KERNWELL_TEST_ON_DEVICES(ResidentGraphs);

TEST_P(ResidentGraphs, GetTheHostsLabels) {
  if (simulated()) GTEST_SKIP() << "the simulator is too slow for a whole run";
  TestGraph graph = tangle(30'000, 130'000, 1);
  check<float>(graph);
  check<float>(with_weights(graph, true));
  graph = with_weights(graph, false);
  check<float>(graph);
  for (std::size_t i = 0; i < 100; ++i)
    graph.edges[i].weight = std::ldexp(3.0, -static_cast<int>(i));
  check<double>(graph);
}

TEST_P(ResidentGraphs, AreLeftToTheHostIfTheyAreFaultyOrNeedMending) {
  using Targets = std::vector<std::uint32_t>;
  const Targets offsets{0, 2, 3, 4};
  const Targets targets{1, 2, 0, 0};
  const std::vector<float> ones{1, 1, 1, 1};
  for (const Targets& odd : {Targets{2, 1, 0, 0}, {1, 2, 0, 1}, {1, 3, 0, 0}, {1, ~0U, 0, 0}})
    EXPECT_FALSE(cluster(offsets, odd, ones));
  for (const Targets& odd : {Targets{1, 2, 3, 4}, {0, 3, 2, 4}, {0, 2, 3, 9}, {0, ~0U, 3, 4}})
    EXPECT_FALSE(cluster(odd, targets, ones));
  for (const float odd : {-1.0F, INFINITY, NAN, 1e-40F})
    EXPECT_FALSE(cluster<float>(offsets, targets, {odd, 1, odd, 1})) << odd;
  EXPECT_FALSE(cluster<double>(offsets, targets, {1, 2, 1, 3}));
  EXPECT_FALSE(cluster<double>(offsets, targets, {0, 0, 0, 0}));
}

}  // namespace
}  // namespace kernwell::test
