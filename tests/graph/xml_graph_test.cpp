// Reading GraphML and GEXF. tests/python/test_graph_outputs.py compares with NetworkX and igraph.
#include <gmock/gmock.h>

#include <kernwell/error.hpp>

#include "support/command.hpp"
#include "support/graph_text.hpp"

namespace kernwell::test {
namespace {

using testing::HasSubstr;

class XmlGraphs : public testing::Test {
 protected:
  GraphFile open(const std::string& text, const ReadOptions& options = {}) {
    return GraphFile(sandbox.write("in", text), options);
  }

  // The edges, or the refusal.
  std::string read(const std::string& text, const ReadOptions& options = {}) try {
    return edges_of(open(text, options));
  } catch (const FileError& error) {
    return error.what();
  }

  static std::string graphml(const std::string& content, const std::string& keys = "",
                             const std::string& direction = "undirected") {
    return "<graphml xmlns='http://graphml.graphdrawing.org/xmlns' xmlns:y='other'>" + keys +
           "\n<graph edgedefault='" + direction + "'>\n" + content + "</graph></graphml>";
  }

  static std::string edge(const std::string& source, const std::string& target,
                          const std::string& weight = "") {
    return fmt::format("<edge source='{}' target='{}'>{}</edge>\n", source, target,
                       weight.empty() ? "" : "<data key='w'>" + weight + "</data>");
  }

  const std::string weight_key = "<key id='w' for='edge' attr.name='Weight' attr.type='double'/>";
  Sandbox sandbox;
};

TEST_F(XmlGraphs, KeepLoneNodesAndOrderIdsAsAnEdgeListDoes) {
  const GraphFile file = open(graphml("<node id='10'/><node id='7'/>" + edge("10", "9")));
  EXPECT_EQ(edges_of(file), "9-10");
  EXPECT_EQ(file.vertex_id(0), "7");
  EXPECT_EQ(open(graphml("<node id='a'/>")).vertex_id(0), "a");
  EXPECT_EQ(read(graphml("")), "");
  EXPECT_EQ(read(graphml(edge("-1", "2.5") + edge("A&amp;B", "&#233;"))), "-1-2.5 A&B-é");
}

TEST_F(XmlGraphs, TakeWeightsByNameWithTheirDefault) {
  const std::string edges = edge("a", "b", "\n 2.5 ") + edge("b", "c");
  EXPECT_EQ(read(graphml(edges, weight_key)), "a-b:2.5 b-c:1");
  EXPECT_EQ(read(graphml(edges, weight_key), {.unweighted = true}), "a-b b-c");
  EXPECT_EQ(read(graphml(edges, "<key id='w' attr.name='weight'><default>4</default></key>")),
            "a-b:2.5 b-c:4");
  const std::string valued =
      graphml(edges,
              "<key id='w' for='edge' attr.name='value' attr.type='float'/>"
              "<key id='n' for='node' attr.name='weight'><default>9</default></key>");
  EXPECT_EQ(read(valued), "a-b b-c");
  EXPECT_THAT(open(valued).summary().notes,
              testing::ElementsAre(HasSubstr("'value'; see --weight")));
  EXPECT_EQ(read(valued, {.weight_column = "value"}), "a-b:2.5 b-c:1");
  EXPECT_THAT(read(valued, {.weight_column = "cost"}),
              HasSubstr("no edge has the attribute 'cost'"));
}

TEST_F(XmlGraphs, MayBeTypedByHandOrWrittenByGraphTool) {
  EXPECT_EQ(read("<!--mine-->" +
                 graphml("<edge source='7' target='07'><data key='weight'>9</data></edge>")),
            "07-7:9");
  EXPECT_EQ(read(graphml(edge("a", "b", "0x1.8p+1") + edge("b", "c", "0x0p+0"), weight_key)),
            "a-b:3 b-c:0");
  EXPECT_THAT(read(graphml(edge("a", "b", "0x1q"), weight_key)), HasSubstr("not a number"));
}

TEST_F(XmlGraphs, AddParallelEdgesButNotTheTwoArcsOfOne) {
  const std::string both_ways = edge("a", "b", "2") + edge("b", "a", "2");
  EXPECT_EQ(read(graphml(both_ways, weight_key)), "a-b:4");
  EXPECT_EQ(read(graphml(both_ways, weight_key, "directed")), "a-b:2");
}

TEST_F(XmlGraphs, FlattenNestedGraphsAndSkipOtherMarkup) {
  EXPECT_EQ(read(graphml("<node id='g'><data key='x'><edge source='p' target='q'/></data><graph>" +
                         edge("a", "b") + "</graph></node><y:edge source='r' target='s'/>" +
                         edge("g", "a"))),
            "a-b a-g");
}

TEST_F(XmlGraphs, IncludeGexfWithEitherKindOfWeight) {
  const auto gexf = [](const std::string& values) {
    return "<gexf xmlns='http://gexf.net/1.3'><graph><attributes class='node'><attribute id='1' "
           "title='weight'/></attributes>"
           "<attributes class='edge'><attribute id='0' title='weight'/></attributes><nodes><node "
           "id='a'><attvalues><attvalue for='0' value='x'/></attvalues></node></nodes>"
           "<edges><edge source='a' target='b' weight='3'/><edge source='b' "
           "target='c'><attvalues>" +
           values + "</attvalues></edge></edges></graph></gexf>";
  };
  EXPECT_EQ(read(gexf("<attvalue for='1' value='7'/>")), "a-b:3 b-c:1");
  const std::string value = "<attvalue for='0' value='5'/>";
  EXPECT_EQ(read(gexf(value)), "a-b:3 b-c:5");
  EXPECT_THAT(read(gexf(value + value)), HasSubstr("several weights"));
}

TEST_F(XmlGraphs, ComeInAnyEncodingPackingAndLineLength) {
  std::string edges;
  for (int i = 0; i < 70'000; ++i)
    edges += fmt::format("<edge source='é{}' target='{}'/>", i, i / 3);
  const std::string expected = read(graphml(edges));
  ASSERT_THAT(expected, testing::StartsWith("0-é0 0-é1 0-é2 1-é3"));
  for (const std::string recipe :
       {"gzip <in", "iconv -f utf-8 -t utf-16 in", R"(printf '\xEF\xBB\xBF'; sed 's/$/\r/' in)",
        R"(echo '<?xml version="1.0" encoding="ISO-8859-1"?>'; iconv -f utf-8 -t latin1 in)"}) {
    ASSERT_EQ(run(sandbox, "(" + recipe + ") >other").status, 0);
    EXPECT_TRUE(edges_of(GraphFile(sandbox.path("other"))) == expected) << recipe;
  }
}

TEST_F(XmlGraphs, AreRefusedWithTheLineAndTheCause) {
  const std::string whole = graphml(edge("a", "b"));
  EXPECT_THAT(read(whole.substr(0, whole.size() - 3)),
              HasSubstr("in:4: the XML is damaged or cut off"));
  EXPECT_THAT(read(graphml(edge("a", "b", "-1"), weight_key)),
              HasSubstr("in:3: the weight '-1' is negative"));
  EXPECT_THAT(read(graphml("<edge source='a'/>")), HasSubstr("in:3: this <edge> has no target"));
  EXPECT_THAT(read(graphml(edge("a&#10;", "b"))), HasSubstr("line break"));
  EXPECT_THAT(read(graphml("<hyperedge/>")), HasSubstr("hyperedges"));
  EXPECT_THAT(read(graphml("</graph><graph>")), HasSubstr("a second graph"));
  EXPECT_THAT(read("<?xml version='1.0'?><svg/>"), HasSubstr("XML of the kind 'svg'"));
  EXPECT_THAT(read("<graphml/>"), HasSubstr("no <graph>"));
}

TEST_F(XmlGraphs, OpenNoOtherFileAndExpandNoBomb) {
  const std::string other = sandbox.write("other", "7");
  EXPECT_THAT(read("<?xml version='1.0'?><!DOCTYPE graphml [<!ENTITY e SYSTEM '" + other + "'>]>" +
                   graphml(edge("a", "b", "&e;"), weight_key)),
              HasSubstr("the weight '' is not a number"));
  std::string entities = "<!ENTITY e0 'ha'>";
  for (int i = 1; i < 40; ++i)
    entities += fmt::format("<!ENTITY e{} '&e{};&e{};'>", i, i - 1, i - 1);
  EXPECT_THAT(read("<?xml version='1.0'?><!DOCTYPE graphml [" + entities + "]>" +
                   graphml(edge("&e39;", "b"))),
              HasSubstr("amplification"));
}

}  // namespace
}  // namespace kernwell::test
