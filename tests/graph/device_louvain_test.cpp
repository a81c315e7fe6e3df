#include <kernwell/communities.hpp>

#include "graph/community/device/backend.hpp"
#include "graph/community/multilevel.hpp"
#include "graph/community/partition_backend.hpp"
#include "support/devices.hpp"
#include "support/graphs.hpp"
#include "support/sandbox.hpp"

namespace kernwell::test {
namespace {

using graph::Method;
using std::uint32_t;
using std::uint64_t;

void expect_same(const Communities& found, const Communities& expected) {
  EXPECT_TRUE(found.labels == expected.labels);
  EXPECT_EQ(found.quality, expected.quality);
  EXPECT_EQ(found.levels, expected.levels);
  EXPECT_TRUE(found.finer_levels == expected.finer_levels);
}

class DeviceLouvain : public DeviceTest {
 protected:
  // Through the public calls, which the simulator is too slow for.
  void check(const TestGraph& graph, ClusterOptions options = {}) {
    SCOPED_TRACE(testing::Message()
                 << graph.vertices << " vertices, " << graph.edges.size() << " edges");
    const Csr csr(graph);
    Clusterer tested(csr.view(), device());
    Clusterer cpu(csr.view(), {.selector = "cpu"});
    expect_same(tested.louvain(options), cpu.louvain(options));
    options.leiden_iterations = 2;
    expect_same(tested.leiden(options), cpu.leiden(options));
  }

  // One start, with kernels built in a way that this graph or device would not get by itself.
  template <class Offset, class Weight>
  void check_variant(const TestGraph& graph, const ProgramOptions& build,
                     Method method = Method::louvain, const ClusterOptions& options = {}) {
    const Csr csr(graph);
    const graph::WeightScale scale = graph::check_and_scale(csr.view());
    const auto fixed = graph::to_fixed_point<Weight>(csr.view(), scale);
    const auto run = [&](const auto& steps) {
      steps->load();
      return graph::optimise(*steps, {graph.vertices, fixed.targets.size(), scale}, method, options,
                             1);
    };
    expect_same(
        run(graph::make_device_backend<Offset>(fixed, device(), options.advance_mode, build)),
        run(graph::make_cpu_backend(fixed)));
  }

  void check_mode(AdvanceMode mode) {
    const ClusterOptions options{.advance_mode = mode};
    if (simulated())
      return check_variant<uint32_t, uint32_t>(tangle(60, 300, 4), {.group_size = 16},
                                               Method::louvain, options);
    for (const TestGraph& graph : {TestGraph{300}, star(5000), tangle(60'000, 400'000, 4)})
      check(graph, options);
  }
};
KERNWELL_TEST_ON_DEVICES(DeviceLouvain);

TEST_P(DeviceLouvain, MatchesTheCpuWithNarrowSums) {
  if (simulated())
    return check_variant<uint32_t, uint32_t>(tangle(120, 600, 1), {.group_size = 16});
  for (const TestGraph& graph : {TestGraph{1}, TestGraph{300}, TestGraph{1, {{0, 0}}}, path(2),
                                 path(5000), star(1024), star(300'000), ring_of_cliques(3, 300)}) {
    check(graph);
  }
  for (uint32_t seed = 1; seed <= 8; ++seed) {
    const TestGraph graph =
        tangle(5 * seed * seed * seed, std::size_t{40} * seed * seed * seed, seed);
    check(seed % 2 == 0 ? graph : with_weights(graph, true),
          {.resolution = seed * 0.25, .seed = seed});
  }
  check(tangle(120'000, 500'000, 1));
  check(tangle(3000, 9000, 1), {.max_passes = 2, .max_iterations = 2});
}

TEST_P(DeviceLouvain, MatchesTheCpuWithWideSums) {
  if (simulated()) {
    return check_variant<uint32_t, uint64_t>(with_weights(tangle(120, 600, 2), false),
                                             {.group_size = 16});
  }
  check(with_weights(tangle(50, 200, 1), false));
  check(with_weights(star(5000), false));
  check(with_weights(tangle(60'000, 400'000, 2), false));
}

TEST_P(DeviceLouvain, MatchesTheCpuWithWideOffsetsAt64Lanes) {
  const TestGraph graph = simulated() ? tangle(40, 150, 3) : tangle(20'000, 150'000, 3);
  check_variant<uint64_t, uint64_t>(with_weights(graph, false),
                                    {.defines = {{"KW_EMULATED_LANES", "64"}}, .group_size = 128});
}

TEST_P(DeviceLouvain, MatchesTheCpuUnderDirectedModularity) {
  if (simulated()) GTEST_SKIP() << "the same kernels run with wide sums";
  for (TestGraph graph : {star(5000), with_weights(tangle(20'000, 150'000, 2), false)}) {
    graph.directed = true;
    check(graph);
    check(graph, {.resolution = 2});
  }
}

TEST_P(DeviceLouvain, MatchesTheCpuByThreadWarpAndBlock) { check_mode(AdvanceMode::twc); }

TEST_P(DeviceLouvain, MatchesTheCpuWithAWorkerAnEdge) { check_mode(AdvanceMode::all_edges); }

TEST_P(DeviceLouvain, MatchesTheCpuUnderCpmFromGivenLabels) {
  const TestGraph graph = simulated() ? tangle(60, 300, 5) : tangle(60'000, 400'000, 5);
  const auto initial = random_values<uint32_t>(graph.vertices, 4);
  const ClusterOptions options{.resolution = 0.05,
                               .objective = Objective::cpm,
                               .leiden_iterations = 1,
                               .initial = initial,
                               .hierarchy = true,
                               .statistics = !simulated()};
  if (simulated())
    return check_variant<uint32_t, uint32_t>(graph, {.group_size = 16}, Method::leiden, options);
  check(graph, options);
  check(star(5000), {.resolution = 0.01, .objective = Objective::cpm});
}

TEST_P(DeviceLouvain, TellsTheBytesNeededAndFreeWhenTheGraphDoesNotFit) {
  const ScopedVariable limit("KERNWELL_MEMORY_LIMIT", "50000");
  const Csr csr(path(10'000));
  EXPECT_THAT([&] { return louvain(csr.view(), {}, {.selector = device().info().id}); },
              testing::ThrowsMessage<OutOfMemoryError>(
                  testing::ContainsRegex("[0-9]{6} bytes are needed and 50000 bytes are free")));
}

}  // namespace
}  // namespace kernwell::test
