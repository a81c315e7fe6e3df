#include <gmock/gmock.h>

#include "support/command.hpp"

namespace kernwell::test {
namespace {

using testing::HasSubstr;

// Returns the script's outcome, after checking that it left an earlier result as it was.
Outcome run_and_lose_nothing(const std::string& script) {
  Sandbox sandbox;
  sandbox.write("out/labels.tsv", "earlier");
  Outcome outcome = run(sandbox, script);
  EXPECT_EQ(sandbox.read("out/labels.tsv"), "earlier");
  EXPECT_EQ(run(sandbox, "ls -A out").out, "labels.tsv\n");
  return outcome;
}

TEST(Output, IsNothingWhenQuietAlsoIfThereIsMuchToSay) {
  const Outcome outcome = run(Sandbox(), R"(
    set -e
    echo 1 2 >in
    kernwell leiden in -q -v --undirected=false --advance-mode LB --store-to-binary
    echo 2 3 >>in
    kernwell louvain in -q --read-from-binary)");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.out + outcome.err, "");
}

TEST(Output, NeedsAName) {
  const Outcome outcome = run(Sandbox(), "echo 1 2 | kernwell louvain - -o ''");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("-o is empty"));
}

TEST(Output, SurvivesBadInput) {
  const Outcome outcome =
      run_and_lose_nothing("printf '1 2\n3\n' >in; kernwell louvain in -o out/labels.tsv");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("in:2: "));
}

TEST(Output, SurvivesAFailedWrite) {
  const Outcome outcome = run_and_lose_nothing(
      "seq 2000 | paste - - >in; ulimit -f 1; kernwell louvain in -o out/labels.tsv");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("cannot write out/labels.tsv"));
}

TEST(Output, SurvivesASignal) {
  const Outcome outcome = run_and_lose_nothing(R"(
    mkfifo in
    kernwell louvain in -o out/labels.tsv &
    exec 3>in  # Returns once the command reads, which is after it has opened its output.
    kill -TERM $!
    wait $!)");
  EXPECT_EQ(outcome.status, 128 + SIGTERM);
}

TEST(Output, GoesThroughALinkAndKeepsPermissions) {
  const Outcome outcome = run(Sandbox(), R"(
    touch real; chmod 640 real; ln -s real link
    echo 1 2 | kernwell louvain - -q -o link
    readlink link; stat -c %a real; cat real)");
  EXPECT_EQ(outcome.out, "real\n640\nvertex\tcommunity\n1\t0\n2\t0\n");
}

TEST(Output, NeverReplacesAnInputOrAnotherOutput) {
  for (const char* command :
       {"convert in other", "louvain -o in <in", "louvain in -o new --jsonfile ./new"}) {
    const Outcome outcome = run(Sandbox(), std::string("echo 1 2 | tee in >other; kernwell ") +
                                               command + "; echo $?; cat in other");
    EXPECT_EQ(outcome.out, "2\n1 2\n1 2\n") << command;
  }
}

TEST(Output, ToAnOpenDescriptorAppends) {
  for (const char* flags : {"/dev/fd/1 >>log", "/dev/stderr 2>>log"}) {
    const Outcome outcome =
        run(Sandbox(), std::string("echo earlier >log; echo 1 2 | kernwell louvain -q -o ") +
                           flags + "; cat log");
    EXPECT_EQ(outcome.out, "earlier\nvertex\tcommunity\n1\t0\n2\t0\n") << flags;
  }
}

TEST(Output, ToAFullDeviceFails) {
  for (const char* flags : {"-o /dev/full", "-o - >/dev/full", "--json >/dev/full"}) {
    EXPECT_EQ(run(Sandbox(), std::string("echo 1 2 | kernwell louvain - ") + flags).status, 2)
        << flags;
  }
}

}  // namespace
}  // namespace kernwell::test
