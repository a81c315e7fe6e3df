// Compares each tool's output with stored files. Other tests compare devices with the CPU, and so
// cannot notice a change to a rule that both share.
#include <fmt/format.h>

#include <cmath>
#include <filesystem>

#include "image/image_file.hpp"
#include "io/file_bytes.hpp"
#include "support/command.hpp"
#include "support/devices.hpp"

namespace kernwell::test {
namespace {

// Devices round differently, which now and then sends a path another way.
void expect_same_render(const std::string& made, const std::string& expected) {
  const image::Image made_image = image::decode_image(made, "made").image;
  const image::Image expected_image = image::decode_image(expected, "expected").image;
  const auto first = made_image.samples<float>();
  const auto second = expected_image.samples<float>();
  ASSERT_EQ(first.size(), second.size());
  std::size_t differing = 0;
  for (std::size_t i = 0; i < first.size(); ++i)
    differing += std::fabs(first[i] - second[i]) <= 2e-3F ? 0U : 1U;
  EXPECT_LE(differing, first.size() / 30);
}

void expect_golden_outputs(const std::string& tool, const std::string& device) {
  const auto golden = std::filesystem::absolute("tests/golden");
  const Sandbox sandbox;
  const ScopedVariable folder("GOLDEN", golden);
  const Outcome outcome =
      run(sandbox, fmt::format(R"("$GOLDEN/produce.sh" {} {} .)", tool, device));
  ASSERT_EQ(outcome.status, 0) << outcome.err;

  int compared = 0;
  for (const auto& file : std::filesystem::directory_iterator(golden / "expected" / tool)) {
    SCOPED_TRACE(file.path());
    const std::string made = sandbox.read(tool / file.path().filename());
    const std::string expected(detail::FileBytes(file.path()).view());
    if (tool == "render") {
      expect_same_render(made, expected);
    } else {
      EXPECT_EQ(made, expected);
    }
    ++compared;
  }
  EXPECT_GT(compared, 0);
}

TEST(Golden, Labels) { expect_golden_outputs("graph", "cpu"); }
TEST(Golden, Pixels) { expect_golden_outputs("blur", "cpu"); }
TEST(Golden, Alignments) { expect_golden_outputs("map", "cpu"); }
TEST(Golden, Renders) { expect_golden_outputs("render", "cpu"); }

class DeviceGolden : public DeviceTest {};
KERNWELL_TEST_ON_DEVICES(DeviceGolden);

TEST_P(DeviceGolden, EveryTool) {
  if (simulated()) GTEST_SKIP() << "too slow on the simulator";
  for (const char* tool : {"graph", "blur", "map", "render"})
    expect_golden_outputs(tool, device().info().id);
}

}  // namespace
}  // namespace kernwell::test
