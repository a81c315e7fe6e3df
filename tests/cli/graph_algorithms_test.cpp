#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "support/command.hpp"
#include "support/mpirun.hpp"

namespace kernwell::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class GraphCommands : public testing::Test {
 protected:
  void SetUp() override {
    sandbox_.write(
        "roads.csv",
        "from,to,weight\nAnn,Bob,0.1\nBob,\"C, D\",0.2\n\"C, D\",Ann,4\nEve,Ann,1\nAnn,Bob,7\n");
    sandbox_.write("path.mtx",
                   "%%MatrixMarket matrix coordinate pattern symmetric\n3 3 2\n2 1\n3 2\n");
  }
  Outcome run(const std::string& script) { return test::run(sandbox_, script); }
  std::string table(const std::string& words) { return run("kernwell " + words + " -q -o -").out; }
  void write(const std::string& name, const std::string& text) { sandbox_.write(name, text); }

  void expect_refusal(const std::string& words, const std::string& reason) {
    const Outcome outcome = run("kernwell " + words);
    EXPECT_EQ(outcome.status, 2) << words;
    EXPECT_THAT(outcome.err, HasSubstr(reason)) << words;
  }

 private:
  Sandbox sandbox_;
};

TEST_F(GraphCommands, WriteARowForEachVertexUnderItsOwnId) {
  EXPECT_EQ(table("bfs roads.csv --directed --from Ann --parents"),
            "vertex\thops\tparent\nAnn\t0\tAnn\nBob\t1\tAnn\nC, D\t2\tBob\nEve\tinf\t\n");
  EXPECT_EQ(table("sssp roads.csv --directed --from Ann"),
            "vertex\tdistance\nAnn\t0\nBob\t0.1\nC, D\t0.30000000000000004\nEve\tinf\n");
  EXPECT_EQ(table("cc roads.csv --strong --directed"),
            "vertex\tcomponent\nAnn\t0\nBob\t0\nC, D\t0\nEve\t1\n");
  EXPECT_EQ(table("components roads.csv"), "vertex\tcomponent\nAnn\t0\nBob\t0\nC, D\t0\nEve\t0\n");
  EXPECT_EQ(table("kcore roads.csv"), "vertex\tcore\nAnn\t2\nBob\t2\nC, D\t2\nEve\t1\n");
  EXPECT_EQ(table("tc roads.csv"),
            "vertex\ttriangles\tclustering\nAnn\t1\t0.3333333333333333\nBob\t1\t1\nC, "
            "D\t1\t1\nEve\t0\t0\n");
  EXPECT_EQ(table("bc roads.csv --undirected --raw"),
            "vertex\tbetweenness\nAnn\t2\nBob\t0\nC, D\t0\nEve\t0\n");
  EXPECT_THAT(table("pr path.mtx"), HasSubstr("vertex\tpagerank\n1\t0.256756"));
  EXPECT_THAT(table("hits path.mtx"), HasSubstr("vertex\thub\tauthority\n1\t0.33333333"));
  EXPECT_THAT(
      run("kernwell bfs roads.csv --directed --from 'C, D' --parents -q -o a.csv; cat a.csv").out,
      HasSubstr("\nAnn,1,\"C, D\"\n"));
}

TEST_F(GraphCommands, ShowTheTopFewAndReportAsJson) {
  EXPECT_THAT(run("kernwell triangles roads.csv").out, HasSubstr("triangles    1\n"));
  const auto report = nlohmann::json::parse(run("kernwell pr roads.csv --directed --json").out);
  EXPECT_EQ(report["algorithm"], "pagerank");
  EXPECT_EQ(report["directed"], true);
  EXPECT_EQ(report["edges"], 4);
  EXPECT_EQ(report["top"]["pagerank"][0]["vertex"], "Ann");
  EXPECT_EQ(report["top"]["pagerank"][3]["vertex"], "Eve");
}

TEST_F(GraphCommands, KeepDirectionAndLengthsThroughEveryFormat) {
  const std::string expected = table("sssp roads.csv --directed --from Bob");
  run("kernwell convert roads.csv -o plain.kwg; kernwell convert roads.csv --directed -o arcs.kwg;"
      "kernwell pr roads.csv --directed -o a.graphml; kernwell bfs roads.csv --directed --from Bob "
      "-o a.gexf;"
      "kernwell bfs roads.csv --directed --from Bob --store-to-binary");
  for (const char* input : {"plain.kwg --directed", "arcs.kwg", "roads.csv.kwg",
                            "roads.csv --directed --read-from-binary"})
    EXPECT_EQ(table(std::string("sssp --from Bob ") + input), expected) << input;
  for (const char* input : {"a.graphml", "a.gexf"})
    EXPECT_EQ(table(std::string("pr ") + input), table("pr roads.csv --directed")) << input;
  EXPECT_EQ(table("louvain arcs.kwg"), table("louvain roads.csv"));
  expect_refusal("pr plain.kwg", "say --directed or --undirected");
  run("kernwell convert roads.csv --undirected -o edges.kwg");
  EXPECT_EQ(table("sssp edges.kwg --from Bob"), table("sssp roads.csv --undirected --from Bob"));
}

TEST_F(GraphCommands, RefuseAndNameTheCause) {
  for (const char* command :
       {"bfs --from Ann", "sssp --from Ann", "pr", "hits", "bc", "cc --strong"})
    expect_refusal(std::string(command) + " roads.csv", "say --directed or --undirected");
  expect_refusal("bfs roads.csv --directed --from Zoe", "no vertex 'Zoe'");
  expect_refusal("bfs path.mtx --from 0", "no vertex '0'");
  expect_refusal("bfs path.mtx", "--from");
  expect_refusal("pr path.mtx --directed --undirected", "excludes");
  expect_refusal("pr absent.txt --damping 1.5", "damping is 1.5");
  expect_refusal("louvain roads.csv --directed --objective cpm", "CPM");
  write("debts.txt", "1 2 3\n2 3 -4.5\n");
  expect_refusal("sssp debts.txt --directed --from 1",
                 "debts.txt:2: the weight '-4.5' is negative");
  EXPECT_EQ(table("bfs debts.txt --directed --from 1"), "vertex\thops\n1\t0\n2\t1\n3\t2\n");
}

TEST_F(GraphCommands, ReadAPersonalisationAsPeopleSaveIt) {
  const auto ranks_for = [&](const std::string& text) {
    write("restart.txt", text);
    const Outcome outcome =
        run("kernwell pr roads.csv --directed -q -o - --personalization restart.txt");
    return outcome.out + outcome.err;
  };
  const std::string expected = ranks_for("Bob 1\nEve 1\n");
  EXPECT_THAT(expected, HasSubstr("Eve\t0.07"));
  for (const char* text :
       {"Bob\nEve\n", "vertex,age,weight\nBob,7,2\nEve,9,2\n", "weight,gene\n1,Bob\n1,Eve\n",
        "Vertex\r\nBob\r\n\r\nEve", "My seeds\nname;score\nBob;0,5\nEve;0,5\nAnn;0\n",
        ",node,weight\n0,Bob,2\n1,Eve,2\n", "weight\tvertex\n3\tBob\n3\tEve\n",
        "# seeds\nwho,how\nBob,1\nEve,1\n"})
    EXPECT_EQ(ranks_for(text), expected) << text;
  write("lands.csv", "source,target\nCosta Rica,El Salvador\nEl Salvador,Peru\n");
  write("lands.txt", "Costa Rica\nEl Salvador\n");
  EXPECT_THAT(table("pr lands.csv --directed --damping 0 --personalization lands.txt"),
              HasSubstr("El Salvador\t0.5\nPeru\t0\n"));
  EXPECT_THAT(ranks_for("Bbo 1\nEve 1\n"),
              HasSubstr("restart.txt:1: the graph has no vertex 'Bbo'"));
  EXPECT_THAT(ranks_for("Bbo\nEve\n"), HasSubstr("restart.txt:1: the graph has no vertex 'Bbo'"));
  EXPECT_THAT(ranks_for("Bob NA\nEve 1\n"), HasSubstr("restart.txt:1: the weight 'NA'"));
  EXPECT_THAT(ranks_for("Bob 1\nBob 2\n"),
              HasSubstr("restart.txt:2: vertex 'Bob' is listed twice"));
  EXPECT_THAT(ranks_for("Bob 0\n"), HasSubstr("no vertex has a weight above 0"));
}

TEST_F(GraphCommands, TakeGunrocksFlags) {
  EXPECT_EQ(table("bfs market path.mtx --src=0 --mark-pred"),
            table("bfs path.mtx --from 1 --parents"));
  EXPECT_EQ(table("bfs path.mtx --src 3"), table("bfs path.mtx --from 3"));
  EXPECT_EQ(table("bfs path.mtx --src largestdegree"), table("bfs path.mtx --from 2"));
  EXPECT_EQ(table("pr roads.csv --undirected=false"), table("pr roads.csv --directed"));
  EXPECT_THAT(run("kernwell bc rmat --graph-scale 6 --num-runs 2 --quick=false").out,
              testing::ContainsRegex("Run 1 elapsed.*Validity: PASS"));
  for (const std::string command : {"louvain", "pagerank"})
    EXPECT_THAT(run("kernwell " + command + " roads.csv --undirected").out,
                Not(HasSubstr("elapsed")));
}

TEST_F(GraphCommands, ScoreDirectedModularityOnlyWhenAsked) {
  write("arcs.txt", "% asym unweighted\n1 2\n1 3\n3 4\n");
  write("labels.txt", "1 0\n2 0\n3 1\n4 1\n");
  EXPECT_EQ(run("kernwell modularity -q arcs.txt labels.txt").out, "0.166667\n");
  EXPECT_EQ(run("kernwell modularity -q arcs.txt labels.txt --directed").out, "0.222222\n");
  EXPECT_THAT(
      run("kernwell leiden arcs.txt --directed --quick=false --summary s.tsv --plot p.svg").out,
      testing::ContainsRegex("PASS.*modularity   0.222222"));
}

TEST_F(GraphCommands, RunOnOneRankAndSaySo) {
  if (!has_mpirun()) GTEST_SKIP() << "no Open MPI";
  const Outcome outcome = run(mpirun(3) + "kernwell kcore roads.csv -o -");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.out, table("kcore roads.csv"));
  EXPECT_THAT(outcome.err, HasSubstr("runs on one of the 3 ranks"));
}

}  // namespace
}  // namespace kernwell::test
