#pragma once

#include <cstddef>
#include <kernwell/compare.hpp>
#include <kernwell/launch.hpp>
#include <kernwell/program.hpp>
#include <span>
#include <string>
#include <type_traits>
#include <variant>
#include <vector>

namespace kernwell {

/// A kernel's argument in host memory. It refers to its values, which must outlast its use.
struct HostArgument {
  enum class Kind { value, local_memory, floats, signed_integers, unsigned_integers };

  /// A number or a plain struct, of exactly the parameter's type.
  template <class T>
  [[nodiscard]] static HostArgument value(const T& value) {
    static_assert(std::is_trivially_copyable_v<T> && !std::is_pointer_v<T>);
    return {Kind::value, std::as_bytes(std::span(&value, 1)), sizeof value};
  }

  /// A vector, span or array of numbers. Each run gets a copy, and `values` stay as they are.
  template <class Range, class T = typename Range::value_type>
  [[nodiscard]] static HostArgument array(const Range& values) {
    static_assert(std::is_arithmetic_v<T>);
    const Kind integers = std::is_signed_v<T> ? Kind::signed_integers : Kind::unsigned_integers;
    return {std::is_floating_point_v<T> ? Kind::floats : integers, std::as_bytes(std::span(values)),
            sizeof(T)};
  }

  [[nodiscard]] static HostArgument local(LocalMemory memory) {
    return {Kind::local_memory, {}, memory.bytes};
  }

  Kind kind = Kind::value;
  std::span<const std::byte> bytes;
  std::size_t size = 0;  ///< In bytes: of one element of an array, or of the local memory.
};

/// One launch, to be repeated by compare_devices().
struct KernelCall {
  std::vector<SourceFile> files;
  std::string kernel;
  std::variant<std::size_t, Grid> work_items;  ///< As for Queue::launch.
  std::vector<HostArgument> arguments;
  ProgramOptions options{};  ///< Its precision is not used.
};

/// How one launch went on each device in each precision.
struct DeviceComparison {
  struct Run {
    DeviceInfo device;
    Precision precision = Precision::strict;
    std::string error{};  ///< Why it did not build or run; empty if it did.
    /// Each argument after the launch, against the reference run's. Only arrays have anything
    /// compared. For integers, a distance in ULP is the plain difference.
    std::vector<Comparison> arguments{};
  };
  /// The first is the reference: a strict run on a CPU, or else the nearest to that which worked.
  std::vector<Run> runs;
};

/// Runs a kernel on every usable device, in strict, driver and fast precision. Each device is
/// driven from a helper process. Throws the first run's error if none works.
[[nodiscard]] DeviceComparison compare_devices(const KernelCall& call, const Monitor& monitor = {});

/// A line for each run, and one for each argument that differs.
[[nodiscard]] std::string to_string(const DeviceComparison& comparison);

}  // namespace kernwell
