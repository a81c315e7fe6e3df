#include <gmock/gmock.h>

#include <kernwell/error.hpp>
#include <sstream>

#include "support/graph_text.hpp"
#include "support/sandbox.hpp"

namespace kernwell::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

GraphFile read_bytes(std::string_view bytes, const ReadOptions& options = {}) {
  return GraphFile(Sandbox().write("graph", bytes), options);
}

std::string converted(std::string_view text) {
  std::ostringstream out;
  read_bytes(text).write_binary(out);
  return out.str();
}

TEST(BinaryGraph, KeepsEdgesWeightsAndIds) {
  for (const char* text : {"1 2\n2 3\n", "7 900000000 0.5\n7 7 3\n", "18446744073709551615 9\n",
                           "# nothing\n", "source,target\n\"é, e\",\" b\"\n\"a\tb\",Z\n",
                           "%%MatrixMarket matrix coordinate pattern symmetric\n9 9 1\n2 1\n"}) {
    const GraphFile original = read_bytes(text);
    const GraphFile copy = read_bytes(converted(text));
    EXPECT_EQ(edges_of(copy), edges_of(original));
    EXPECT_EQ(copy.csr().vertex_count(), original.csr().vertex_count());
    EXPECT_EQ(copy.summary().edges, original.summary().edges);
  }
}

TEST(BinaryGraph, ObeysTheOptionsThatStillApply) {
  const std::string bytes = converted("1 2 5\n2 2 3\n2 3 4\n");
  EXPECT_EQ(edges_of(read_bytes(bytes, {.unweighted = true})), "1-2 2-2 2-3");
  EXPECT_EQ(edges_of(read_bytes(bytes, {.remove_self_loops = true})), "1-2:5 2-3:4");
  EXPECT_THROW(read_bytes(bytes, {.weight_column = "4"}), FileError);
}

TEST(BinaryGraph, IsRefusedWhereverItIsCutOrChanged) {
  const std::string bytes = converted("a b 5\nb c 4\n");
  constexpr std::size_t magic_bytes = 8;
  for (std::size_t place = magic_bytes; place < bytes.size(); ++place) {
    std::string changed = bytes;
    changed[place] ^= 4;
    for (const std::string& damaged : {changed, bytes.substr(0, place)}) {
      EXPECT_THAT([&] { return read_bytes(damaged); },
                  ThrowsMessage<FileError>(HasSubstr("binary graph")))
          << place;
    }
  }
  std::string later = bytes;
  later[magic_bytes] = 99;
  EXPECT_THAT([&] { return read_bytes(later); }, ThrowsMessage<FileError>(HasSubstr("version 99")));
}

TEST(BinaryGraph, OpensFilesOfVersion2) {
  const std::string path = "tests/data/arcs-v2.kwg";
  EXPECT_EQ(edges_of(GraphFile(path)), "Ann-Bob:6.5 Bob-Bob:1 Bob-Zoë:4");
  const GraphFile arcs(path, {.direction = ReadOptions::Direction::from_file});
  EXPECT_EQ(edges_of(arcs), "Ann>Bob:5.5 Bob>Ann:1 Bob>Bob:1 Zoë>Bob:4");
  EXPECT_THAT(arcs.csr().lengths, testing::ElementsAre(2.5, 1, 1, 4));
}

TEST(BinaryGraph, OpensFilesOfVersion1) {
  EXPECT_THAT(
      [] {
        return GraphFile("tests/data/names-v1.kwg",
                         {.direction = ReadOptions::Direction::from_file});
      },
      ThrowsMessage<FileError>(HasSubstr("say --undirected")));
  EXPECT_EQ(edges_of(GraphFile("tests/data/names-v1.kwg")), "Ann-Bob:2.5 Bob-Bob:1 Bob-Zoë:4");
  EXPECT_EQ(edges_of(GraphFile("tests/data/numbers-v1.kwg")), "0-7 7-900");
}

}  // namespace
}  // namespace kernwell::test
