#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <kernwell/device.hpp>
#include <kernwell/error.hpp>
#include <kernwell/program.hpp>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace kernwell::detail {

// A driver's own objects, opaque above this interface. A handle releases its object and ignores the
// status of that call: after a fault every call fails, and only the first failure matters.
struct NativeMemory;
struct NativeQueue;
struct NativeEvent;
struct NativeModule;
struct NativeKernel;
template <class Native>
using Handle = std::shared_ptr<Native>;

using GroupShape = std::array<unsigned, 3>;

struct LoadedKernel {
  Handle<NativeKernel> handle;
  // Each parameter's size, or 0 where the driver checks it. Unset if the driver cannot tell.
  std::optional<std::vector<std::size_t>> parameter_bytes;
  unsigned max_group_size = 0;  // 0 if the driver does not tell.
  GroupShape required_group{};  // From reqd_work_group_size; zeros if the driver knows of none.
};

struct BuildJob {
  std::string source;
  Precision precision = Precision::strict;
  // Builds a source that divides floats, even if the driver cannot round that as strict asks.
  bool allows_inexact_division = false;
  // Makes a driver that compiles at the first launch do what it can of that in the build.
  bool is_eager = false;
  // A trial has `options` in place of the precision's, and gives a log and PTX, but no binary.
  bool is_trial = false;
  std::vector<std::string> options{};

  static BuildJob trial(std::string source, Precision precision, std::vector<std::string> options) {
    return {.source = std::move(source),
            .precision = precision,
            .is_trial = true,
            .options = std::move(options)};
  }
};

struct BuildResult {
  bool built = false;
  std::string log;       // After a failure that is no trial, a whole message.
  int code = 0;          // The compiler's status.
  std::string binary{};  // What Context::load takes.
  std::string ptx{};     // If the driver yields any.
};

// What a device says of its own arithmetic.
struct FloatClaims {
  bool fp32_denormals = true;
  bool fp64_denormals = true;
  bool can_round_divide_and_sqrt = true;
  bool is_embedded_profile = false;
};

struct LaunchShape {
  unsigned dimensions = 1;
  std::array<std::size_t, 3> groups{1, 1, 1};
  GroupShape group{1, 1, 1};
  // The work-items at the end of the last group that must not run. Only for a launch in one
  // dimension, of a kernel that never looks at its groups.
  unsigned excess = 0;
};

// A value if it has bytes, or else local memory if it has a size, or else a buffer.
struct LaunchArgument {
  std::span<const std::byte> value{};
  std::size_t local_bytes = 0;
  NativeMemory* memory = nullptr;
};

// On CUDA, a __local parameter is an offset of this size. No number or pointer has the same, so a
// launch that confuses them is refused.
constexpr std::size_t local_parameter_bytes = 3;

// What a back end supplies for one open device. Every method is thread-safe and throws DeviceError.
// Pooling, staging, caching and fault reports are written once, above it.
class Context : public std::enable_shared_from_this<Context> {
 public:
  Context() = default;
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  virtual ~Context() = default;

  struct Part {
    unsigned compute_units;
    std::shared_ptr<Context> context;
  };
  virtual std::vector<Part> partition(const Partition& how) = 0;

  virtual std::optional<std::uint64_t> free_bytes() = 0;
  virtual Handle<NativeMemory> allocate(std::size_t bytes) = 0;
  // Whether memory's handle is its address, so that an offset may be added to it.
  [[nodiscard]] virtual bool has_addresses() const { return false; }
  virtual Handle<std::byte> allocate_pinned(std::size_t bytes) = 0;

  // Text that goes before the dialect header.
  virtual std::string preamble(Precision precision) = 0;
  // Everything but the source that decides what build() yields.
  virtual std::string build_identity(Precision precision) = 0;
  // Runs the compiler in this process; program/build.hpp runs it where it may crash safely.
  virtual BuildResult build(const BuildJob& job) = 0;
  virtual Handle<NativeModule> load(const std::string& binary, Precision precision) = 0;
  // The options that builds have had to leave out.
  virtual std::vector<std::string> rejected_options() { return {}; }
  // The compiler options for a precision, whether or not the driver accepts them.
  virtual std::vector<std::string> options_for(Precision precision) = 0;
  virtual FloatClaims float_claims() { return {}; }
  virtual LoadedKernel find_kernel(const Handle<NativeModule>& module, const std::string& name) = 0;

  // Work on a queue is asynchronous: host memory must last until it is done.
  virtual Handle<NativeQueue> create_queue() = 0;
  virtual void write(NativeQueue* queue, NativeMemory* to, std::size_t offset,
                     std::span<const std::byte> from) = 0;
  virtual void read(NativeQueue* queue, NativeMemory* from, std::size_t offset,
                    std::span<std::byte> to) = 0;
  virtual void zero(NativeQueue* queue, NativeMemory* memory, std::size_t bytes) = 0;
  // Throws UsageError, and leaves the queue usable, if the driver refuses the shape or an argument.
  virtual void launch(NativeQueue* queue, NativeKernel* kernel, const LaunchShape& shape,
                      std::span<const LaunchArgument> arguments) = 0;
  virtual void finish(NativeQueue* queue) = 0;

  virtual Handle<NativeEvent> record(NativeQueue* queue) = 0;
  virtual void wait_on_host(NativeEvent* event) = 0;
  virtual void wait_on_queue(NativeQueue* queue, NativeEvent* event) = 0;
  virtual double seconds_between(NativeEvent* earlier, NativeEvent* later) = 0;
};

}  // namespace kernwell::detail
