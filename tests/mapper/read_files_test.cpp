// What `kernwell map` reads, and what it refuses.
#include "support/mapping.hpp"

namespace kernwell::test {
namespace {

using testing::HasSubstr;

class ReadFiles : public MapTest {
 protected:
  ReadFiles() {
    const auto reads = simulate_pairs(rng, genome, 40, 90, 0.03);
    sandbox.write("both.fq", as_fastq(reads));
    sandbox.write("1.fq", as_fastq(reads, 0, 2));
    sandbox.write("2.fq", as_fastq(reads, 1, 2));
    pairs = sam_of("-1 1.fq -2 2.fq");
  }

  std::string pairs;
};

TEST_F(ReadFiles, GiveTheSameRecordsHoweverTheyAreSaved) {
  for (const std::string filter :
       {"cat", "gzip", "zstd", "pzstd -q", "split -l 7 --filter=zstd", "split -l 7 --filter=gzip",
        R"(sed 's/$/\r/')", R"(sed '1s/^/\xEF\xBB\xBF/')", "sed '2~4y/ACGT/acgu/'", "sed '4~4G'",
        "sed '1~4s/$/ a comment/'", "sed '1~8s|$|/1|;5~8s|$|/2|'", "sed '5~8s|$|/2|'",
        "sed '1~8s|$|.1|;5~8s|$|.2|'", "fold -w 50", "head -c -1"}) {
    output_of(filter + " <both.fq >saved");
    EXPECT_EQ(sam_of("-p -q - <saved"), pairs) << filter;
  }
  output_of("perl -pe 'tr/#-I/B-h/ unless $. % 4' both.fq >old.fq");
  EXPECT_EQ(sam_of("-p -q old.fq --phred64"), pairs);
  EXPECT_EQ(sam_of("-p -q old.fq"), pairs);
  EXPECT_NE(sam_of("-p -q old.fq --phred33"), pairs);
  EXPECT_THAT(refusal_of("-q both.fq --phred64"), HasSubstr("give --phred33"));
}

TEST_F(ReadFiles, OfAReferenceLikewise) {
  output_of("mv ref.fa clean.fa");
  for (const std::string filter :
       {"gzip", "fold -w 61", R"(fold -w 70 | sed 's/$/ \r/;G')", "tr ACGT acgt",
        R"(sed '1s/^>/\xEF\xBB\xBF;old\n> /;1s/$/\tmore/')"}) {
    output_of("cat clean.fa | " + filter + " >ref.fa");
    EXPECT_EQ(sam_of("-1 1.fq -2 2.fq"), pairs) << filter;
  }
  EXPECT_THAT(output_of("cat clean.fa | kernwell map -r - -1 1.fq -2 2.fq"),
              testing::EndsWith(pairs));
}

TEST_F(ReadFiles, MayBeTwoPipesThatOneProgramFills) {
  // The second mates take four times the room of the first, and their pipe is opened first.
  EXPECT_EQ(output_of(R"(mkfifo one two
      timeout 60 awk 'BEGIN { for (i = 0; i < 60000; ++i) {
        printf ">%d %120s\nA\n", i, "and more" >"two"; printf ">%d %20s\nA\n", i, "less" >"one" } }' &
      timeout 60 kernwell map -r ref.fa -1 one -2 two | grep -vc ^@)"),
            "120000\n");
  EXPECT_EQ(
      run(sandbox, "printf 'BAM\\1' >one & timeout 60 kernwell map -r ref.fa -1 one -2 two").status,
      2);
}

TEST_F(ReadFiles, InTwoPipesAreRefusedWhileTheirWriterWaits) {
  // The first pipe is full at the bad record, so the second gets nothing more.
  const Outcome outcome = run(sandbox, R"(mkfifo one two
      timeout 90 awk 'BEGIN { for (i = 0; i < 200000; ++i) {
        printf ">%d %120s\nA\n", i, "and more" >"one"
        printf ">%d %20s\n%s\n", i, "less", i == 60000 ? "?" : "A" >"two" } }' &
      timeout 60 kernwell map -r ref.fa -1 one -2 two --threads 1 -o out.sam)");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, testing::HasSubstr("record 60001"));
}

TEST_F(ReadFiles, MayBeBam) {
  if (lacks("samtools")) GTEST_SKIP() << "samtools is not installed";
  output_of("samtools import -1 1.fq -2 2.fq -o unaligned.bam");
  EXPECT_EQ(sam_of("-q unaligned.bam"), pairs);
  output_of("kernwell map -r ref.fa -p -q both.fq -n 3 -o aligned.bam");
  EXPECT_EQ(sam_of("-q aligned.bam"), pairs);

  const std::string tags = "RG:Z:g\txb:B:s,-3,4\txc:A:q\txf:f:0.5\txi:i:-70000\txh:H:1F";
  sandbox.write("tagged.sam",
                "@RG\tID:g\nr\t516\t*\t0\t0\t*\t*\t0\t0\tACGT\t*\tNM:i:7\t" + tags + "\n");
  const std::string kept =
      output_of("samtools view -b tagged.sam | kernwell map -r ref.fa -q - --keep-tags");
  EXPECT_THAT(kept, HasSubstr("\n@RG\tID:g\n"));
  EXPECT_THAT(kept, testing::EndsWith("\nr\t516\t*\t0\t0\t*\t*\t0\t0\tACGT\t*\t" + tags + "\n"));

  output_of("head -c -28 unaligned.bam >cut.bam && samtools sort -o sorted.bam aligned.bam");
  EXPECT_THAT(refusal_of("-q cut.bam"), HasSubstr("cut off"));
  EXPECT_THAT(refusal_of("-q sorted.bam"), HasSubstr("samtools collate"));
  EXPECT_THAT(refusal_of("-q sorted.bam --broken-pairs"), HasSubstr("samtools collate"));
  output_of(
      "samtools fastq -1 joined.fq.gz -2 /dev/null unaligned.bam && gzip <2.fq >>joined.fq.gz");
  EXPECT_EQ(map("-q joined.fq.gz").size(), 80);
}

TEST_F(ReadFiles, MayLackMatesOnlyIfAllowed) {
  output_of("sed '9,12d' both.fq | head -n -4 >broken.fq; sed '1~4s/r/s/' 2.fq >renamed.fq");
  EXPECT_THAT(refusal_of("-p -q broken.fq"),
              HasSubstr("broken.fq: record 4: the mates are out of step"));
  const auto records = map("--broken-pairs -q broken.fq");
  ASSERT_EQ(records.size(), 78);
  for (std::size_t i = 0; i < records.size(); ++i)
    EXPECT_EQ(records[i].has(0x1), i != 2 && i != 77);
  EXPECT_THAT(refusal_of("-1 1.fq -2 renamed.fq"),
              HasSubstr("renamed.fq: record 1: the mates are out"));
  EXPECT_EQ(sam_of("-1 1.fq -2 renamed.fq --skip-mate-check"), pairs);
  sandbox.write("spots.fa", ">SRR7.1\nA\n>SRR7.2\nA\n>SRR7.2\nA\n");
  EXPECT_EQ(map("--broken-pairs -q spots.fa").at(0).flags, 4);
  output_of("head -n -4 2.fq >short.fq; head -n -4 both.fq >odd.fq");
  EXPECT_THAT(refusal_of("-1 1.fq -2 short.fq"), HasSubstr("1.fq: record 40: it has no mate"));
  EXPECT_THAT(refusal_of("-p -q odd.fq"), HasSubstr("odd.fq: record 79: it has no mate"));
}

TEST_F(ReadFiles, KeepPairsWholeBehindTheSurveyedReads) {
  output_of(
      R"(awk 'BEGIN { print ">lone\nA"; for (i = 0; i < 100400; ++i) print ">" int(i / 2) "\nA" }' >many.fa)");
  EXPECT_EQ(
      output_of("kernwell map -r ref.fa --broken-pairs -q many.fa --batch-size 51 | grep -v ^@ |"
                " cut -f 2 | sort -n | uniq -c | xargs"),
      "1 4 50200 77 50200 141\n");
}

TEST_F(ReadFiles, ThatAreBadAreRefusedByRecord) {
  const std::string good = "@a\nACGT\n+\nIIII\n";
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {good + "@b\nACGT\n+\nIII\n@c\nA\n+\nI\n", "record 2: it has 4 bases but 3 qualities"},
           {good + "@b\nACGT\n", "record 2: the file ends before its qualities"},
           {"@b\nACGT\n" + good, "record 1: another read starts"},
           {good + "@b\nAC-T\n+\nIIII\n", "record 2: '-' is no base"},
           {"@b\nACGT\n+\nI II\n", "record 1: ' ' is no Phred+33 quality"},
           {"My reads\n" + good, "record 1: a read starts with '@'"},
           {"@a\rACGT\r+\rIIII\r", "record 1: lines end in CR alone"},
           {">" + std::string(255, 'x') + "\nA\n", "record 1: its name has over 254"},
           {good + ">b\n" + std::string(500'001, 'A'), "record 2: it has over 500000 bases"},
           {">b\n" + std::string(3'000'000, 'A'), "record 1: a line is over"},
           {"BAM\1\7", "record 1: the BAM data is cut off"}}) {
    sandbox.write("bad", text);
    EXPECT_THAT(refusal_of("-q bad"), HasSubstr("bad: " + message));
  }
  output_of("gzip <both.fq | head -c -9 >cut.gz");
  EXPECT_THAT(refusal_of("-q cut.gz"),
              testing::ContainsRegex("cut.gz: record .* gzip data is cut off"));
  EXPECT_THAT(refusal_of("-1 1.fq -2 ./1.fq"), HasSubstr("name one file"));
  EXPECT_THAT(run(sandbox, "kernwell map -r ref.fa -q 1.fq -o a.sam.xz").err, HasSubstr("not .xz"));
  EXPECT_THAT(refusal_of("-q old.sam"), HasSubstr("names the input"));
}

TEST_F(ReadFiles, MayHoldReadsThatAreTooLongToMap) {
  const auto records = map_reads({genome.substr(0, 3001), genome.substr(0, 100)});
  EXPECT_EQ(std::tuple(records.at(0).flags, records.at(0).bases.size(), records.at(1).position),
            std::tuple(4U, 3001UL, 1L));
  EXPECT_THAT(run(sandbox, "kernwell map -r ref.fa -q reads.fa --match-bonus 1000").err,
              HasSubstr("2 reads of over 30 bases stayed unmapped"));
}

TEST_F(ReadFiles, OfABadReferenceByLine) {
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {">a\nAC\n>\nGT\n", "3: a contig has no name"},
           {">a x\nAC\n>a y\nGT\n", "3: a second contig is named 'a'"},
           {">a\n>b\nGT\n", "2: the contig 'a' has no bases"},
           {">a\nMEEL\n", "2: 'E' is no base"},
           {">*\nAC\n", "1: SAM cannot hold"},
           {"ACGT\n", "1: a FASTA reference starts with '>'"},
           {"", "1: there is no contig"}}) {
    sandbox.write("ref.fa", text);
    EXPECT_THAT(refusal_of("-q 1.fq"), HasSubstr("ref.fa:" + message));
  }
}

TEST_F(ReadFiles, ThatAreEmptyGiveAHeader) {
  EXPECT_THAT(output_of("kernwell map -r ref.fa -p -q /dev/null"),
              testing::MatchesRegex("@HD[^\n]*\n@SQ\tSN:chr\tLN:60000\n@PG[^\n]*\n"));
  EXPECT_THAT(run(sandbox, "kernwell map -r ref.fa -q /dev/null").err, HasSubstr("has no reads"));
}

}  // namespace
}  // namespace kernwell::test
