#include <bit>
#include <cmath>

#include "runtime/device_state.hpp"
#include "support/devices.hpp"

namespace kernwell::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

class Programs : public DeviceTest {};
KERNWELL_TEST_ON_DEVICES(Programs);

TEST_P(Programs, AreSpecialisedByDefinesAndGroupSize) {
  const Program program(device(), R"(
    KW_KERNEL void tell(__global uint* out) {
      if (local_id() == 0) { out[0] = ANSWER; out[1] = get_local_size(0); }
    })",
                        {.defines = {{"ANSWER", "(6 * 7)"}}, .group_size = 16});
  const auto out = queue().allocate<std::uint32_t>(2);
  queue().launch(program.kernel("tell"), 1, out);
  EXPECT_THAT(queue().download(out), ElementsAre(42, 16));
}

TEST_P(Programs, RefuseDefinesThatWouldSpillIntoTheSource) {
  const auto build = [&](const ProgramOptions& options) { return Program(device(), "", options); };
  EXPECT_THROW(build({.defines = {{"A", "1\n#error"}}}), UsageError);
  EXPECT_THROW(build({.defines = {{"A", "1 /*"}}}), UsageError);
  EXPECT_THROW(build({.defines = {{"A B", "1"}}}), UsageError);
  EXPECT_THROW(build({.group_size = 48}), UsageError);
}

TEST_P(Programs, ReportErrorsAtTheUsersOwnLine) {
  const std::vector<SourceFile> files{{"mine.cl", "\n\nKW_KERNEL void f() { unheard_of = 1; }"}};
  EXPECT_THAT(
      [&] { return Program(device(), files); },
      ThrowsMessage<CompileError>(AllOf(HasSubstr("unheard_of"), ContainsRegex("mine.cl.3"))));
  EXPECT_THAT([&] { return Program(device(), "KW_KERNEL void f(uint a) {}").kernel("g"); },
              ThrowsMessage<DeviceError>(HasSubstr("cannot find kernel 'g'")));
  if (simulated()) take_diagnostics();
}

constexpr std::string_view arithmetic = R"(
KW_KERNEL void compute(__global const float* in, __global float* out, uint count) {
  const uint i = (uint)get_global_id(0);
  if (i >= count) return;
  out[3 * i] = in[i] / in[i + 1];
  out[3 * i + 1] = sqrt(in[i]);
  out[3 * i + 2] = in[i] * in[i + 1] + in[i + 2];
})";

TEST_P(Programs, RoundAsTheHostDoesWhenStrictAndComeCloseWhenFast) {
  if (!detail::DeviceState::of(device()).context().float_claims().can_round_divide_and_sqrt)
    GTEST_SKIP() << "this driver does not offer to round `/` correctly";
  const std::uint32_t count = 100'000;
  std::vector<float> in;
  for (const auto fraction : random_values<std::uint32_t>(count + 2, (1 << 25) - 1)) {
    in.push_back(std::bit_cast<float>(std::bit_cast<std::uint32_t>(1.0F) + fraction));
  }
  std::vector<float> expected;
  for (std::size_t i = 0; i < count; ++i) {
    expected.insert(expected.end(),
                    {in[i] / in[i + 1], std::sqrt(in[i]), in[i] * in[i + 1] + in[i + 2]});
  }
  const auto compute = [&](Precision precision) {
    const auto out = queue().allocate<float>(expected.size());
    const Program program(device(), arithmetic, {.precision = precision});
    queue().launch(program.kernel("compute"), count, queue().upload(in), out, count);
    return queue().download(out);
  };
  EXPECT_TRUE(compute(Precision::strict) == expected);
  EXPECT_THAT(compute(Precision::fast), testing::Pointwise(testing::FloatNear(1e-3F), expected));
}

TEST_P(Programs, HaveAStrictDivideAndSquareRootInEveryPrecision) {
  std::vector<float> in{0, 0,         -0.0F, 1,         INFINITY, INFINITY, 0,    NAN,
                        3, 0x1p-149F, 2,     0x3p-149F, 2,        0x1p127F, 0.5F, -0x1.fffffep-126F,
                        2};
  for (const auto bits : random_values<std::uint32_t>(simulated() ? 300 : 1'000'000, UINT32_MAX))
    in.push_back(std::bit_cast<float>(bits));
  const auto count = static_cast<std::uint32_t>(in.size() - 1);
  std::vector<float> expected;
  for (std::size_t i = 0; i < count; ++i)
    expected.insert(expected.end(), {in[i] / in[i + 1], std::sqrt(in[i])});
  for (const Precision precision : {Precision::strict, Precision::fast, Precision::driver}) {
    const Program program(device(), R"(
      KW_KERNEL void compute(__global const float* in, __global float* out, uint count) {
        const uint i = (uint)get_global_id(0);
        if (i < count) { out[2 * i] = strict_divide(in[i], in[i + 1]); out[2 * i + 1] = strict_sqrt(in[i]); }
      })",
                          {.precision = precision});
    const auto out = queue().allocate<float>(expected.size());
    queue().launch(program.kernel("compute"), count, queue().upload(in), out, count);
    const Comparison found = compare(queue().download(out), expected);
    EXPECT_EQ(found.differing, 0U) << to_string(precision) << ": " << to_string(found);
  }
}

}  // namespace
}  // namespace kernwell::test
