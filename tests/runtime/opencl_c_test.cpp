// Plain OpenCL C as users write it. The expected values follow from its specification, and OpenCL's
// own drivers check them, so that on CUDA they check the translation.
#include <fmt/format.h>

#include <cmath>

#include "runtime/cuda/nvrtc.hpp"
#include "runtime/program/assembly.hpp"
#include "support/devices.hpp"
#include "support/sandbox.hpp"

namespace kernwell::test {
namespace {

using testing::ElementsAre;

// Each is statements that end in a condition, after the declarations in `conditions_source`.
const auto conditions = std::to_array<std::pair<const char*, const char*>>({
    {"",
     "sizeof(float3) == 16 && sizeof(uchar2) == 2 && sizeof(long16) == 128 && sizeof(Padded) == "
     "64"},
    {"", "v.x == 1 && v.s1 == 2 && v.z == 3 && v.w == 4"},
    {"", "SAME((float4)(2), (float4)(2, 2, 2, 2))"},
    {"float4 zero = 0;", "SAME(zero + (float4)1.0f, (float4)(1))"},
    {"", "SAME((Pair)(v.w, v.x), v.wx) && SAME(MAKE(5), (float2)(5, 6))"},
    {"",
     "SAME(LITERAL(1, 2, 3, 4), v) && SAME((Pair)(ONE_TWO), v.xy) && SAME((Pair)v.x, (Pair)(1))"},
    {"int i = 2, lo = 0; while (i-- > lo) v.x += 1;", "v.x == 3"},
    {"", "NEAR(normalize((float2)(FLT_MAX * v.x)).x, 0.7071f)"},
    {"", "SAME((float4)(v.zw, 7, v.x), (float4)(3, 4, 7, 1))"},
    {"", "SAME(2 * v - v / 2, (float4)(1.5f, 3, 4.5f, 6)) && SAME(-v, (float4)(-1, -2, -3, -4))"},
    {"",
     "SAME(v.lo + v.hi, (float2)(4, 6)) && SAME(v.even, v.s02) && v.odd.y == 4 && v.hi.hi == 4"},
    {"v.xy = v.yx; v.hi += 1; v.s03 *= (float2)(2, 3);", "SAME(v, (float4)(4, 1, 4, 15))"},
    {"float4 w = 0; w.xy = v.xy; float4* p = &w; p->zw = v.xx;", "SAME(w, (float4)(1, 2, 1, 1))"},
    {"int16 wide = (int16)(n, n + 4, n + 8, n + 12);",
     "wide.sf == 16 && wide.sA == 11 && wide.hi.even.s1 == 11"},
    {"Range range = {1, 2};", "range.first + range.xw == 3"},
    {"", "SAME(v < 3, (int4)(-1, -1, 0, 0)) && SAME(!n, (int4)(0)) && any(v > 3) && !all(v > 3)"},
    {"", "SAME(n << 33, 2 * n) && SAME(n % 2 | 8, (int4)(9, 8, 9, 8)) && SAME(~n, -n - 1)"},
    {"int4 before = n++;", "SAME(before + 1, n)"},
    {"", "SAME((uchar2)(200, 1) + (uchar2)(100), (uchar2)(44, 101))"},
    {"", "SAME(select(v, -v, n - 3), (float4)(-1, -2, 3, 4)) && select(1, 2, n.x) == 2"},
    {"", "SAME(isnan((float2)(NAN, v.x)), (int2)(-1, 0)) && isinf(INFINITY * v.x) == 1"},
    {"", "SAME(clamp(v, 2.0f, 3.0f), (float4)(2, 2, 3, 3)) && SAME(max(n, 3), (int4)(3, 3, 3, 4))"},
    {"", "SAME(sqrt(v * v), v) && SAME(fabs(-v), v) && SAME(abs(-n), as_uint4(n))"},
    {"", "SAME(mix(v, 3 * v, 0.5f), 2 * v) && SAME(step(3.0f, v), (float4)(0, 0, 1, 1))"},
    {"", "SAME(mad(v, v, v), (float4)(2, 6, 12, 20)) && SAME(ldexp(v, n), (float4)(2, 8, 24, 64))"},
    {"float4 whole; float4 part = fract(v / 4, &whole);", "part.y == 0.5f && whole.w == 1"},
    {"", "dot(v, v) == 30 && SAME(cross(v.xyz, v.zyx), (float3)(-4, 8, -4))"},
    {"",
     "NEAR(length(v.zw), 5) && NEAR(distance(v.xyz, v.zyx), sqrt(8.0f)) && NEAR(normalize(v.zw).y, "
     "0.8f)"},
    {"", "NEAR(fast_length(v), sqrt(30.0f)) && NEAR(smoothstep(0.0f, 4.0f, v.x), 0.15625f)"},
    {"",
     "NEAR(native_sin(v.x), 0.841471f) && NEAR(half_exp(v).y, 7.389056f) && "
     "NEAR(native_divide(v.x, v.w), 0.25f)"},
    {"", "NEAR(powr(v.z, v.y), 9) && isnan(powr(-v.x, v.y)) && maxmag(-v.z, v.y) == -3"},
    {"", "SAME(convert_int4(v * -0.75f), (int4)(0, -1, -2, -3))"},
    {"", "SAME(convert_int4_rte(v * 0.5f), (int4)(0, 1, 2, 2)) && convert_int_rtn(-v.x / 4) == -1"},
    {"",
     "SAME(convert_uchar4_sat(n * 200 - 300), (uchar4)(0, 100, 255, 255)) && convert_char_sat(200U "
     "* n.x) == 127"},
    {"",
     "convert_int_sat(1e20f * v.x) == INT_MAX && convert_uint_sat(-v.x) == 0 && "
     "convert_short_sat(NAN * v.x) == 0"},
    {"",
     "convert_float_rtp(0x1000000 + n.x) == 0x1000002 && convert_float_rtz(0x1000002 + n.x) == "
     "0x1000002"},
    {"",
     "as_uint2(v.yx).x == 0x40000000 && as_uchar4(n.w).x == 4 && as_int((short2)(1, 2)) == "
     "0x20001"},
    {"float three[7] = {0}; vstore3(vload3(1, table), 1, three);",
     "three[2] == 0 && three[3] == 30 && three[5] == 50 && three[6] == 0"},
    {"", "table[n.y] == 20 && corners[n.x].y == 4"},
    {"",
     "mul24(n.z, -5) == -15 && mad24(n.y, 3, 1) == 7 && mad_hi(0x40000000, n.w, 1) == 2 && "
     "upsample((uchar)n.x, (uchar)2) == 258"},
    {"", "M_PI_F == 3.14159274f && FLT_EPSILON * 0x800000 == 1 && __OPENCL_VERSION__ >= 120"},
    {"*word = 5;",
     "atomic_inc(word) == 5 && atomic_sub(word, 8) == 6 && atomic_min(word, 1) == -2 && "
     "atomic_xchg(word, 6) == -2 && "
     "atomic_and(word, 3) == 6 && atomic_cmpxchg(word, 2, 9) == 2 && atomic_xor(word, 1) == 9 && "
     "atomic_dec(word) == 8"},
});

std::string conditions_source() {
  std::string source = R"(
    #define SAME(a, b) all((a) == (b))
    #define NEAR(a, b) (fabs((a) - (b)) < 0.002f * (b))
    #define MAKE(a) (Pair)(a, a + 1)
    #define LITERAL (float4)
    #define ONE_TWO 1, 2
    typedef float2 Pair;
    typedef struct { char tag; long4 numbers; } Padded;
    typedef struct __attribute__((aligned(8))) { int first, xw; } Range;
    __constant float table[] = {0, 10, 20, 30, 40, 50};
    constant const int2 corners[] = {(int2)(1, 2), (int2)(3, 4)};
    void kernel check(global const float4* restrict given, volatile global int* word, global int* holds) {)";
  for (const auto& [statements, condition] : conditions)
    source += fmt::format("\n{{ float4 v = *given; int4 n = convert_int4(v); {} *holds++ = {}; }}",
                          statements, condition);
  return source + "}";
}

constexpr std::string_view groups_source = R"(
  #define TILE 4
  typedef float Real;
  inline Real sum_of(__local const Real* values, int count) {
    Real sum = 0;
    for (int i = 0; i < count; ++i) sum += values[i];
    return sum;
  }
  // The dialect has a function of this name too.
  int local_id(void) { return get_local_id(1) * get_local_size(0) + get_local_id(0); }

  __kernel __attribute__((reqd_work_group_size(TILE, TILE, 1)))
  void transpose(__global const Real* in, __global Real* out) {
    __local Real tile[TILE][TILE + 1], spare;
    __local Real* row = tile[get_local_id(1)];
    row[get_local_id(0)] = in[get_global_id(1) * get_global_size(0) + get_global_id(0)];
    spare = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    const size_t x = get_group_id(1) * TILE + get_local_id(0), y = get_group_id(0) * TILE + get_local_id(1);
    out[y * get_global_size(1) + x] = tile[get_local_id(0)][get_local_id(1)] + spare;
  }

  __kernel void weigh(__local uchar flags[], __constant Real* weights,
                      local Real* products, __global Real* sums) {
    __local Real copy[6];
    event_t copied = async_work_group_copy(copy, sums + get_num_groups(0), 6, 0);
    wait_group_events(1, &copied);
    flags[local_id()] = 1;
    products[local_id()] = weights[local_id()] * copy[local_id()] * (get_group_id(0) + 1);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (local_id() == 0) sums[get_group_id(0)] = sum_of(products, 6) + flags[5];
  })";

class PlainOpenCl : public DeviceTest {};
KERNWELL_TEST_ON_DEVICES(PlainOpenCl);

TEST_P(PlainOpenCl, HasItsVectorsConversionsAndAtomics) {
  if (simulated()) GTEST_SKIP() << "Oclgrind falls short of the specification in several of these";
  const auto holds = queue().allocate<int>(conditions.size());
  queue().launch(Program(device(), conditions_source()).kernel("check"), Grid{{1}},
                 queue().upload(std::vector<float>{1, 2, 3, 4}), queue().allocate<int>(1), holds);
  const std::vector<int> results = queue().download(holds);
  for (std::size_t i = 0; i < results.size(); ++i)
    EXPECT_EQ(results[i], 1) << conditions.at(i).first << conditions.at(i).second;
}

TEST_P(PlainOpenCl, HasConstantExpressions) {
  if (device().info().backend == Backend::opencl && device().info().cuda_architecture != 0)
    GTEST_SKIP() << "NVIDIA's OpenCL compiler refuses both as initialisers";
  const Program program(device(), R"(
    constant float far = INFINITY;
    constant float2 halves = (float2)(1, 2) / 2.0f;
    kernel void k(global float* x) { x[0] = 1 / far; x[1] = halves.x; })");
  const auto x = queue().upload(std::vector<float>{3, 4});
  queue().launch(program.kernel("k"), 1, x);
  EXPECT_THAT(queue().download(x), ElementsAre(0, 0.5));
}

TEST_P(PlainOpenCl, HasLocalAndConstantMemory) {
  if (simulated()) GTEST_SKIP() << "Oclgrind objects to the one value that all work-items write";
  const Program program(device(), groups_source);
  const std::vector<float> in = random_values<float>(96, 1000);
  const auto out = queue().allocate<float>(in.size());
  queue().launch(program.kernel("transpose"), Grid{{12, 8}, {4, 4}}, queue().upload(in), out);
  const std::vector<float> transposed = queue().download(out);
  for (std::size_t i = 0; i < in.size(); ++i)
    ASSERT_EQ(transposed[i % 12 * 8 + i / 12], in[i]) << i;

  const auto sums = queue().upload(std::vector<float>{0, 0, 1, 1, 1, 1, 1, 2});
  const auto weights = queue().upload(std::vector<float>{1, 2, 3, 4, 5, 6});
  const Kernel weigh = program.kernel("weigh");
  const Grid grid{{6, 2}, {3, 2}};
  EXPECT_THROW(queue().launch(weigh, grid, weights, weights, LocalMemory{24}, sums), UsageError);
  EXPECT_THROW(queue().launch(weigh, grid, LocalMemory{6}, weights, LocalMemory{1U << 30}, sums),
               UsageError);
  queue().launch(weigh, grid, LocalMemory{6}, weights, LocalMemory::of<float>(6), sums);
  EXPECT_THAT(queue().download(sums), ElementsAre(28, 55, 1, 1, 1, 1, 1, 2));
}

TEST_P(PlainOpenCl, DividesFloatsOnAnyDriver) {
  const auto x = queue().upload(std::vector<float>{3, 4});
  queue().launch(Program(device(), "kernel void k(global float* x) { x[0] /= x[1]; }").kernel("k"),
                 1, x);
  EXPECT_FLOAT_EQ(queue().download(x).front(), 0.75F);
}

TEST_P(PlainOpenCl, SeesAChangedHeaderAndCitesItsLines) {
  Sandbox sandbox;
  sandbox.write(
      "my headers/outer.h",
      "#pragma once\r\n#include \"inner.h\"\r\n#include \"outer.h\"\r\nenum { ONCE };\r\n");
  const std::string source =
      "#if 0\n#include <outer.h>\n#endif\n#include <outer.h> // Twice.\n#include <outer.h>\n"
      "kernel void k(global int* x) { *x = value() + N + T; }";
  const ProgramOptions options{.defines = {{"N", "10"}, {"T", "100"}},
                               .include_folders = {sandbox.path("my headers")}};
  for (const int value : {1, 2}) {
    sandbox.write("my headers/inner.h",
                  fmt::format("int value() {{ return ((int2)(0, {})).y; }}", value));
    const auto x = queue().allocate<int>(1);
    queue().launch(Program(device(), source, options).kernel("k"), 1, x);
    EXPECT_THAT(queue().download(x), ElementsAre(110 + value));
  }
  for (const auto& [header, place] :
       {std::pair("\n\nint other() { return unheard_of; }", "inner.h.3"),
        {"#define value() unheard_of", "source.6"}}) {
    sandbox.write("my headers/inner.h", header);
    EXPECT_THAT([&] { return Program(device(), source, options); },
                testing::ThrowsMessage<CompileError>(testing::ContainsRegex(place)));
  }
}

TEST_P(PlainOpenCl, ThatCudaLacksIsAnErrorThatNamesAnotherDevice) {
  if (device().info().backend != Backend::cuda) GTEST_SKIP() << "only CUDA lacks anything";
  EXPECT_THAT([&] { return Program(device(), "kernel void k(read_only image2d_t picture) {}"); },
              testing::ThrowsMessage<CompileError>(
                  testing::ContainsRegex("lacks image2d_t.*(opencl:|install)")));
}

class TranslatedForCuda : public testing::Test {
 protected:
  void SetUp() override {
    if (!nvrtc_) GTEST_SKIP() << "NVRTC is not installed";
  }

  [[nodiscard]] std::string errors_in(std::string_view source) const {
    const std::string text = assemble_user_source(detail::UserSource({{"source", source}}, {}),
                                                  Backend::cuda, detail::any_group);
    const auto output = nvrtc_->attempt(text, nvrtc_->architectures().front(), {});
    return output.status == 0 ? "" : output.log;
  }

 private:
  std::optional<detail::cuda::Nvrtc> nvrtc_ =
      detail::cuda::Nvrtc::find(detail::cuda::Nvrtc::any_version, std::nullopt);
};

TEST_F(TranslatedForCuda, AllThatTheDevicesAreTestedOnCompiles) {
  EXPECT_EQ(errors_in(conditions_source()), "");
  EXPECT_EQ(errors_in(groups_source), "");
  EXPECT_EQ(errors_in("KW_KERNEL void k(__global uint* x) { *x = local_id(); }"), "");
}

TEST_F(TranslatedForCuda, WhatCouldBeMisreadDoesNotCompile) {
  for (const char* body :
       {"\n#define SHARED __local\n SHARED float tile[4]; tile[0] = 1;", "__local float a, *b;",
        "typedef __local float Cell; Cell cell;", "v->lo.x = 1;", "v->xy.yx = v->zw;",
        "*v = *v > 0 ? *v : -*v;", "*v = (float4)(1, 2, 3);", "*v = (const float4)(1, 2, 3, 4);",
        "\n#define VEC(T) T##4\n *v = (VEC(float))(1, 2, 3, sin(v->x));",
        "\n#define LIST (1, 2, 3, 4)\n *v = (float4)LIST;",
        "struct { char c; float4 v; } __attribute__((packed)) s;", "v->x = get_work_dim();",
        "v->x = rootn(v->y, 3);", "*v = shuffle(*v, (uint4)(0));"})
    EXPECT_NE(errors_in(fmt::format("kernel void k(global float4* v) {{ {} }}", body)), "") << body;
}

TEST(UserSources, ArePlainUnlessTheyUseTheDialect) {
  for (const char* plain : {"kernel void k() { int local_id = 0; } // KW_KERNEL",
                            "int lane_id() { return 0; } int f() { return lane_id(); }",
                            "#define team_sum(a) a\nint x = team_sum(1);"})
    EXPECT_TRUE(is_plain_opencl({{"source", plain}})) << plain;
  for (const char* dialect : {"KW_KERNEL void k() {}", "int f() { return local_id(); }",
                              "#define SYNC group_barrier()\n"})
    EXPECT_FALSE(is_plain_opencl({{"source", dialect}})) << dialect;
}

}  // namespace
}  // namespace kernwell::test
