#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "support/command.hpp"

namespace kernwell::test {
namespace {

using nlohmann::json;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

class GunrocksCommandLine : public testing::Test {
 protected:
  void SetUp() override {
    sandbox_.write("g.mtx",
                   "%%MatrixMarket matrix coordinate pattern general\n6 6 7\n1 2\n2 3\n3 1\n3 4\n4 "
                   "5\n5 6\n6 4\n");
  }
  Outcome run(const std::string& script) { return test::run(sandbox_, script); }
  Outcome louvain(const std::string& words) { return run("kernwell louvain " + words); }
  json report(const std::string& words) { return json::parse(louvain("--json " + words).out); }

  static constexpr const char* computed = "Computed: #communities = 2, modularity = 0.357143\n";

 private:
  Sandbox sandbox_;
};

TEST_F(GunrocksCommandLine, WorksAsTyped) {
  const Outcome outcome = louvain(
      "market ./g.mtx --undirected --max-iters=2 --max-passes=3 --quick=true --device=0 "
      "--advance-mode=LB");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, ContainsRegex("Run 0 elapsed: [0-9.]+ ms\n"));
  EXPECT_THAT(outcome.out, HasSubstr(computed));
  EXPECT_THAT(outcome.out, Not(HasSubstr("Validity")));
  EXPECT_EQ(run("ls").out, "g.mtx\n");
}

TEST_F(GunrocksCommandLine, NamesItsInputInEachWay) {
  run("tail -n +3 g.mtx | tr ' ' , >g.csv; tail -n +2 g.mtx >bare.mtx");
  for (const char* words : {"market <g.mtx", "csv g.csv", "--graph-type=market --graph-file=g.mtx",
                            "--undirected market g.mtx", "market bare.mtx"}) {
    EXPECT_THAT(louvain(words).out, HasSubstr(computed)) << words;
  }
}

TEST_F(GunrocksCommandLine, GeneratesGraphs) {
  for (const std::string kind : {"rmat", "rgg", "smallworld"}) {
    const std::string words = kind + " --graph-scale=9 --graph-edgefactor=4 --graph-seed=";
    const json found = report(words + "1");
    EXPECT_EQ(found.at("vertices"), 512) << kind;
    EXPECT_NEAR(found.at("edges"), 1800, 400) << kind;
    EXPECT_EQ(report(words + "1 --omp-threads=1").at("modularity"), found.at("modularity"));
    EXPECT_NE(report(words + "2").at("modularity"), found.at("modularity"));
  }
  EXPECT_EQ(report("rmat --graph-nodes=300 --graph-edges=900").at("vertices"), 300);
  EXPECT_EQ(louvain("rmat --graph-scale=60").status, 2);
}

TEST_F(GunrocksCommandLine, ValidatesAndRepeats) {
  for (const char* flags :
       {"--quick=false", "--validation=last", "--validation=each --num-runs=2"}) {
    EXPECT_THAT(louvain(std::string("market g.mtx ") + flags).out,
                HasSubstr("Community Validity: PASS\n"))
        << flags;
  }
  EXPECT_THAT(louvain("market g.mtx --num-runs=3").out, HasSubstr("Run 2 elapsed"));
}

TEST_F(GunrocksCommandLine, SaysWhichFlagsHaveNoEffect) {
  const Outcome outcome = louvain(
      "market g.mtx --unify-segments=true --neighborcomm-th=-1 --queue-factor=1.2 "
      "--filter-mode=CULL --64bit-VertexT=false --64bit-SizeT --64bit-ValueT=true");
  EXPECT_THAT(outcome.out, HasSubstr(computed));
  EXPECT_THAT(outcome.err, ContainsRegex("no effect.*--64bit-SizeT.*--filter-mode"));
}

TEST_F(GunrocksCommandLine, ObeysItsThresholds) {
  const auto steps = [&](const std::string& flags) {
    return report("rgg --graph-scale=12 --iter-stats " + flags).at("iterations").size();
  };
  EXPECT_LT(steps("--iter-th=1"), steps("--iter-th=0"));
  EXPECT_LT(steps("--iter-th=0 --1st-th=1"), steps("--iter-th=0"));
  EXPECT_EQ(report("rgg --graph-scale=12 --pass-th=1").at("levels"), 1);
}

TEST_F(GunrocksCommandLine, ShowsStatistics) {
  const Outcome outcome = louvain("market g.mtx --pass-stats --v --jsonfile=report.json");
  EXPECT_THAT(outcome.out, ContainsRegex("1 +1 +descend +[0-9]+ +6 +0.357143"));
  EXPECT_THAT(outcome.err, ContainsRegex("2-3 +6 vertices"));
  EXPECT_THAT(outcome.err, HasSubstr("peak memory"));
  EXPECT_EQ(json::parse(run("cat report.json").out).at("passes").at(0).at("vertices"), 6);
  EXPECT_EQ(louvain("market g.mtx --quiet=true").out, "");
}

TEST_F(GunrocksCommandLine, HasASwitchForVerbosityBesideKernwellsFlag) {
  EXPECT_THAT(louvain("g.mtx --v").out, HasSubstr(computed));
  EXPECT_THAT(louvain("g.mtx -v").out, Not(HasSubstr(computed)));
  EXPECT_THAT(louvain("--v=true g.mtx").err, HasSubstr("peak memory"));
  EXPECT_THAT(louvain("g.mtx --v=false").err, Not(HasSubstr("peak memory")));
}

TEST_F(GunrocksCommandLine, UsesABinaryCopyOnlyWhileItIsFresh) {
  louvain("market g.mtx --store-to-binary --binary-prefix=copy");
  const std::string again = "market g.mtx --read-from-binary=true --binary-prefix=copy";
  EXPECT_THAT(louvain(again).out, HasSubstr("read the binary copy copy.kwg"));
  run("sed -i 's/6 6 7/16 16 7/' g.mtx");
  const Outcome stale = louvain(again);
  EXPECT_THAT(stale.out, HasSubstr("16 vertices"));
  EXPECT_THAT(stale.err, HasSubstr("not used"));
}

}  // namespace
}  // namespace kernwell::test
