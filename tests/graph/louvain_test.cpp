#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <algorithm>
#include <cmath>
#include <kernwell/communities.hpp>
#include <kernwell/error.hpp>
#include <random>

#include "support/any_graph.hpp"
#include "support/reference_louvain.hpp"

namespace kernwell::test {
namespace {

using std::uint32_t;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

Communities louvain_on_cpu(const TestGraph& graph, const ClusterOptions& options = {},
                           unsigned threads = 0) {
  return louvain(Csr(graph).view(), options, {.selector = "cpu", .threads = threads});
}

TEST(Louvain, FindsEachCliqueOfARing) {
  const Communities found = louvain_on_cpu(ring_of_cliques(12, 7));
  for (uint32_t v = 0; v < 12 * 7; ++v) EXPECT_EQ(found.labels[v], v / 7);
  EXPECT_NEAR(found.modularity, 21.0 / 22 - 1.0 / 12, 1e-12);
}

TEST(Louvain, CountsALoopAsNetworkXDoes) {
  const Communities found = louvain_on_cpu({5, {{0, 0}, {0, 1}, {0, 2}, {0, 3}, {1, 3}, {2, 4}}});
  EXPECT_THAT(found.labels, ElementsAre(0, 0, 1, 0, 1));
  EXPECT_NEAR(found.modularity, 0.208333, 1e-6);
}

TEST(Louvain, LeavesAGraphWithoutEdgesAsItIs) {
  EXPECT_EQ(louvain_on_cpu({0}).count, 0U);
  for (const TestGraph& graph : {TestGraph{3}, TestGraph{3, {{0, 1, 0}}, true}}) {
    const Communities found = louvain_on_cpu(graph);
    EXPECT_THAT(found.labels, ElementsAre(0, 1, 2));
    EXPECT_EQ(found.modularity, 0);
  }
}

TEST(Louvain, FollowsWeightsOfAnyScale) {
  for (const double scale : {1e-300, 1e-9, 1.0, 1e9, 1e300}) {
    const TestGraph square{
        4, {{0, 1, scale}, {1, 2, 9 * scale}, {2, 3, scale}, {3, 0, 9 * scale}}, true};
    const Communities found = louvain_on_cpu(square);
    EXPECT_THAT(found.labels, ElementsAre(0, 1, 1, 0)) << scale;
    EXPECT_NEAR(found.modularity, 0.4, 1e-12) << scale;
  }
}

TEST(Louvain, ObeysItsResolutionAndLimits) {
  const TestGraph graph = ring_of_cliques(40, 4);
  EXPECT_THAT(louvain_on_cpu(graph, {.resolution = 0}).labels, Each(0U));
  EXPECT_EQ(louvain_on_cpu(graph, {.resolution = 1000}).count, 160U);
  EXPECT_LT(louvain_on_cpu(graph).count, 40U);
  const Communities one_pass = louvain_on_cpu(graph, {.max_passes = 1});
  EXPECT_EQ(one_pass.levels, 1U);
  EXPECT_GE(one_pass.count, 40U);
  EXPECT_GT(louvain_on_cpu(graph, {.max_passes = 1, .max_iterations = 1}).count, one_pass.count);
}

TEST(Louvain, IsAsGoodAsTheSerialMethod) {
  double lead = 0;
  for (uint32_t seed = 1; seed <= 6; ++seed) {
    const TestGraph plain = tangle(600, std::size_t{800} * seed, seed);
    const TestGraph graph = seed % 2 == 0 ? plain : with_weights(plain, false);
    const double difference =
        louvain_on_cpu(graph).modularity - reference_modularity(graph, reference_louvain(graph));
    EXPECT_GT(difference, -0.002) << seed;
    lead += difference;
  }
  EXPECT_GT(lead, 0);
}

TEST(Louvain, GivesTheSameLabelsOnAnyNumberOfThreadsAndOthersForAnotherSeed) {
  const TestGraph graph = with_weights(tangle(100'000, 400'000, 1), false);
  const Communities serial = louvain_on_cpu(graph, {}, 1);
  for (const unsigned threads : {2U, 7U})
    EXPECT_TRUE(louvain_on_cpu(graph, {}, threads).labels == serial.labels);
  EXPECT_FALSE(louvain_on_cpu(graph, {.seed = std::uint64_t{1} << 40}).labels == serial.labels);
}

TEST(Louvain, ReportsTheTrueModularityOfLabelsNumberedByFallingSize) {
  EXPECT_TRUE(rc::check([] {
    const TestGraph graph = any_graph();
    const double resolution = *rc::gen::element(1.0, 0.3, 2.5);
    const Communities found = louvain_on_cpu(graph, {.resolution = resolution});
    RC_ASSERT(std::abs(found.modularity - reference_modularity(graph, found.labels, resolution)) <
              1e-9);
    std::vector<uint32_t> sizes(found.count);
    for (const uint32_t label : found.labels) ++sizes.at(label);
    RC_ASSERT(std::ranges::is_sorted(sizes, std::greater{}) && sizes.back() > 0U);
  }));
}

TEST(Louvain, IgnoresTheOrderWithinRows) {
  EXPECT_TRUE(rc::check([] {
    TestGraph graph = any_graph();
    const Communities before = louvain_on_cpu(graph);
    std::ranges::shuffle(graph.edges, std::mt19937(*rc::gen::arbitrary<uint32_t>()));
    RC_ASSERT(louvain_on_cpu(graph).labels == before.labels);
  }));
}

TEST(Louvain, RefusesWhatIsNotASymmetricGraph) {
  const auto refuses = [](std::vector<std::uint64_t> offsets, std::vector<uint32_t> targets,
                          std::vector<double> weights, const char* reason) {
    EXPECT_THAT(
        [&] {
          return louvain({offsets, targets, weights});
        },
        ThrowsMessage<UsageError>(HasSubstr(reason)));
  };
  refuses({0, 1, 1}, {1}, {}, "not symmetric");
  refuses({0, 1, 2}, {1, 0}, {1, 2}, "not symmetric");
  refuses({0, 1, 2}, {1, 2}, {}, "neighbour 2");
  refuses({0, 3, 2}, {1, 0}, {}, "ends before it starts");
  refuses({0, 1, 3}, {1, 0}, {}, "offsets");
  refuses({0, 1, 2}, {1, 0}, {1}, "as many weights");
  refuses({0, 1, 2}, {1, 0}, {-1, -1}, "not negative");
  refuses({0, 1, 2}, {1, 0}, {NAN, NAN}, "finite");
  EXPECT_THROW(louvain_on_cpu(path(3), {.resolution = NAN}), UsageError);
  EXPECT_THROW(louvain_on_cpu(path(3), {.max_passes = 0}), UsageError);
}

TEST(Louvain, ReportsProgressAndStopsOnRequest) {
  std::vector<double> shares;
  std::stop_source stop;
  ClusterOptions options;
  options.monitor.stop = stop.get_token();
  options.monitor.progress = [&](std::string_view, double done) { shares.push_back(done); };
  louvain_on_cpu(path(100), options);
  EXPECT_TRUE(std::ranges::is_sorted(shares) && shares.back() == 1);
  options.monitor.progress = [&](std::string_view, double) { stop.request_stop(); };
  EXPECT_THROW(louvain_on_cpu(path(100), options), Stopped);
}

}  // namespace
}  // namespace kernwell::test
