#include "base/parallel.hpp"
#include "graph/algorithms/algorithms.hpp"
#include "support/devices.hpp"
#include "support/graphs.hpp"

namespace kernwell::test {
namespace {

using graph::DeviceGraph;

class DeviceAlgorithms : public DeviceTest {
 protected:
  // Expects the CPU's bytes from results(graph) on graphs with frontiers and rows of every size.
  template <class Results>
  void check(const Results& results) {
    TestGraph directed =
        with_weights(simulated() ? tangle(90, 300, 2) : tangle(30'000, 150'000, 2), false);
    directed.directed = true;
    std::vector<TestGraph> graphs{directed, star(simulated() ? 150 : 5000),
                                  layers(simulated() ? 5 : 300, 3), TestGraph{3}};
    if (!simulated()) {
      graphs.push_back(with_weights(tangle(3000, 9000, 5), true));
      graphs.push_back(with_weights(path(20'000), false));
      graphs.push_back(layers(6, 700));
      graphs.back().edges.resize(graphs.back().edges.size() / 50);
    }
    if (device().info().type == DeviceType::gpu) graphs.push_back(tangle(400'000, 4'000'000, 7));
    for (const TestGraph& each : graphs) {
      SCOPED_TRACE(testing::Message()
                   << each.vertices << " vertices, " << each.edges.size() << " edges");
      const Csr csr(each);
      graph::PlainGraph plain(csr.view());
      DeviceGraph cpu(plain, Device({.selector = "cpu", .cpu_seconds = 0}), {});
      cpu.in();  // So that searches may pull.
      const auto expected = results(cpu);
      for (const DeviceGraph::Tuning& tuning : tunings()) {
        DeviceGraph tested(plain, device(), tuning);
        EXPECT_TRUE(results(tested) == expected);
      }
    }
  }

 private:
  [[nodiscard]] std::vector<DeviceGraph::Tuning> tunings() const {
    if (simulated())
      return {{{.group_size = 8}, 3}, {{.group_size = 8}, 1, AdvanceMode::all_edges}};
    if (device().info().type != DeviceType::gpu) return {{{}, 3}, {{}, 1, AdvanceMode::twc}};
    return {
        {},
        {{}, 1, AdvanceMode::twc},
        {{.defines = {{"KW_EMULATED_LANES", "64"}}, .group_size = 128}, 3, AdvanceMode::all_edges}};
  }
};

KERNWELL_TEST_ON_DEVICES(DeviceAlgorithms);

TEST_P(DeviceAlgorithms, SearchBreadthFirst) {
  check([](DeviceGraph& graph) {
    const auto paths = run_bfs(graph, 1, true);
    return std::tuple(paths.distances, paths.parents,
                      graph.is_directed() ? run_strong_components(graph).labels : paths.parents);
  });
}

TEST_P(DeviceAlgorithms, FindShortestPaths) {
  if (!device().info().features.int64_atomics) GTEST_SKIP() << "no 64-bit atomics";
  check([](DeviceGraph& graph) {
    const auto paths = run_sssp(graph, 1, true);
    return std::pair(paths.distances, paths.parents);
  });
}

TEST_P(DeviceAlgorithms, FindPageRank) {
  check([](DeviceGraph& graph) {
    std::vector<double> restarts(graph.is_directed() ? graph.vertices() : 0);
    for (std::size_t v = 0; v < restarts.size(); ++v) restarts[v] = static_cast<double>(v % 5);
    const PageRank found = run_pagerank(
        graph,
        {.personalization = restarts, .convergence = {.max_iterations = simulated() ? 2U : 0}});
    return std::pair(found.scores, found.iterations);
  });
}

TEST_P(DeviceAlgorithms, FindHubsAndAuthorities) {
  check([](DeviceGraph& graph) {
    const Hits found = run_hits(graph, {.max_iterations = simulated() ? 2U : 12});
    return std::pair(found.hubs, found.authorities);
  });
}

TEST_P(DeviceAlgorithms, FindComponents) {
  check([](DeviceGraph& graph) { return run_weak_components(graph).labels; });
}

TEST_P(DeviceAlgorithms, PeelCores) {
  check([](DeviceGraph& graph) { return run_kcore(graph).numbers; });
}

TEST_P(DeviceAlgorithms, CountTriangles) {
  check([](DeviceGraph& graph) { return run_triangles(graph).counts; });
}

TEST_P(DeviceAlgorithms, FindBetweenness) {
  check([](DeviceGraph& graph) {
    return run_betweenness(graph, {.samples = simulated() ? 2U : 4}).scores;
  });
}

// The extremes of depth and of skew, against closed forms.
class TenMillionVertices : public testing::TestWithParam<std::string> {
 protected:
  static constexpr std::uint32_t count = 10'000'000;

  void SetUp() override {
    try {
      device_.emplace(DeviceRequest{.selector = GetParam(), .cpu_seconds = 0});
    } catch (const DeviceError&) {
      GTEST_SKIP() << "no " << GetParam() << " device";
    }
  }

  template <class T, class Expected>
  static void expect_each(const std::vector<T>& found, const Expected& expected,
                          double margin = 0) {
    ASSERT_EQ(found.size(), count);
    for (std::uint32_t v = 0; v < count; ++v) {
      if (!(std::abs(static_cast<double>(found[v]) - static_cast<double>(expected(v))) <= margin))
        FAIL() << "vertex " << v << " has " << found[v] << ", not " << expected(v);
    }
  }

  [[nodiscard]] const Device& device() const { return *device_; }

 private:
  std::optional<Device> device_;
};

INSTANTIATE_TEST_SUITE_P(On, TenMillionVertices, testing::Values("cpu", "gpu"),
                         [](const auto& kind) { return kind.param; });

TEST_P(TenMillionVertices, InAPath) {
  TestGraph line = path(count);
  line.weighted = true;
  for (Edge& edge : line.edges) edge.weight = 0.5;
  const Csr csr(line);
  Analyzer analyzer(csr.view(), device());
  expect_each(analyzer.bfs(0).distances, [](auto v) { return v; });
  expect_each(analyzer.sssp(0).distances, [](auto v) { return 0.5 * v; });
  expect_each(analyzer.components().labels, [](auto) { return 0; });
  expect_each(analyzer.kcore().numbers, [](auto) { return 1; });
  EXPECT_EQ(analyzer.triangles().total, 0);
  EXPECT_NEAR(analyzer.pagerank().scores[count / 2] * count, 1, 1e-6);
  const std::uint32_t first = 0;
  expect_each(analyzer.betweenness({.sources = {&first, 1}, .normalized = false}).scores,
              [](auto v) { return v != 0 ? 0.5 * (count - 1 - v) : 0; });

  line.directed = true;
  const Csr one_way(line);
  Analyzer directed(one_way.view(), device());
  expect_each(directed.components({.strong = true}).labels, [](auto v) { return v; });
  expect_each(
      directed.hits().hubs, [](auto v) { return v + 1 < count ? 1.0 / (count - 1) : 0; }, 1e-13);
}

TEST_P(TenMillionVertices, InAStar) {
  constexpr double leaves = count - 1;
  const Csr csr(star(count - 1));
  Analyzer analyzer(csr.view(), device());
  expect_each(analyzer.bfs(5, {.parents = true}).parents,
              [](auto v) { return v == 0 || v == 5 ? 5 : 0; });
  expect_each(analyzer.components().labels, [](auto) { return 0; });
  expect_each(analyzer.kcore().numbers, [](auto) { return 1; });
  EXPECT_EQ(analyzer.triangles().total, 0);
  const double hub = (0.85 + 0.15 / count) / 1.85;
  expect_each(
      analyzer.pagerank().scores, [&](auto v) { return v == 0 ? hub : (1 - hub) / leaves; },
      1e-6 * hub);
  expect_each(
      analyzer.hits().authorities, [&](auto v) { return v == 0 ? 0.5 : 0.5 / leaves; }, 5e-7);
  expect_each(
      analyzer.betweenness({.samples = 3}).scores, [](auto v) { return v == 0 ? 1 : 0; }, 1e-6);
}

}  // namespace
}  // namespace kernwell::test
