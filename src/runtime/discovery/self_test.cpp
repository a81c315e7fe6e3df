#include <array>
#include <numeric>

#include "runtime/backends.hpp"
#include "runtime/probe/probe.hpp"
#include "runtime/program/assembly.hpp"
#include "runtime/program/program_state.hpp"

namespace kernwell::detail {
namespace {

// Uses what the tools rely on: local memory, a barrier, 64-bit integers and atomics.
constexpr SourceFile self_test_source{"self_test", R"(
KW_KERNEL void self_test(__global uint* sum, __global const uint* values) {
  KW_SHARED ulong squares[KW_GROUP_SIZE];
  const ulong value = values[get_global_id(0)];
  squares[local_id()] = value * value;
  group_barrier();
  atomic_add(sum, (uint)(squares[KW_GROUP_SIZE - 1 - local_id()] >> 20));
})"};

bool computes_correctly(Context& context, unsigned group_size) {
  const std::string text =
      context.preamble(Precision::strict) + assemble_source({self_test_source}, {}, group_size);
  const BuildResult result = context.build({text});
  if (!result.built) throw CompileError(result.log, result.code);
  const LoadedKernel kernel =
      context.find_kernel(context.load(result.binary, Precision::strict), "self_test");

  std::array<std::uint32_t, 512> values{};
  std::iota(values.begin(), values.end(), 100'000U);
  std::uint32_t expected = 0;
  for (const std::uint64_t value : values)
    expected += static_cast<std::uint32_t>(value * value >> 20);

  std::uint32_t sum = 0;
  const std::array buffers{context.allocate(sizeof sum), context.allocate(sizeof values)};
  const std::array handles{buffers[0].get(), buffers[1].get()};
  const std::array<LaunchArgument, 2> arguments{{{.memory = handles[0]}, {.memory = handles[1]}}};
  const auto queue = context.create_queue();
  context.zero(queue.get(), handles[0], sizeof sum);
  context.write(queue.get(), handles[1], 0, std::as_bytes(std::span(values)));
  context.launch(queue.get(), kernel.handle.get(),
                 {.groups = {values.size() / group_size, 1, 1}, .group = {group_size, 1, 1}},
                 arguments);
  context.read(queue.get(), handles[0], 0, std::as_writable_bytes(std::span(&sum, 1)));
  context.finish(queue.get());
  return sum == expected;
}

}  // namespace

SelfTest test_in_process(const FoundDevice& device) {
  try {
    const auto context = open_in_process(device);
    if (computes_correctly(*context, default_group_size(device.info)))
      return {{}, context->rejected_options()};
    return {{Fault::Kind::failed, "a kernel gave a wrong result"}};
  } catch (const DeviceError& error) {
    return {{Fault::Kind::failed, error.what(), error.code()}};
  } catch (const UsageError& refusal) {
    return {{Fault::Kind::failed, refusal.what()}};
  }
}

}  // namespace kernwell::detail
