#pragma once

#include <kernwell/device.hpp>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace kernwell {

namespace detail {
struct KernelState;
struct ProgramSource;
struct ProgramState;
}  // namespace detail

/// Kernel source: OpenCL C, or the dialect of docs/kernel-language.md. Compiler messages cite
/// `name`.
struct SourceFile {
  std::string_view name;
  std::string_view text;
};

/// How a kernel rounds; docs/precision.md has the details.
enum class Precision {
  /// IEEE divide and square root, denormals where the device has them, no contraction. Where a
  /// driver cannot promise that for `/` on floats, a source that has one is refused.
  strict,
  fast,
  driver,  ///< Whatever the driver does without options.
  /// As strict, but plain OpenCL C is never refused: there, `/` rounds as well as the driver can.
  automatic,
};

[[nodiscard]] std::string_view to_string(Precision precision);

/// All that decides a compiled program, beside its source and device.
struct ProgramOptions {
  /// Preprocessor definitions. Names are identifiers; each value is one line.
  std::map<std::string, std::string> defines{};
  Precision precision = Precision::automatic;
  /// Work-items in a group, unless a launch chooses another shape. A power of two; 0 means 256, or
  /// the device's limit if that is lower.
  unsigned group_size = 0;
  /// Searched for #include files, after the folder in the including file's name.
  std::vector<std::string> include_folders{};
};

/// Whether the files use nothing of Kernwell's dialect. Any OpenCL device builds such a source, and
/// CUDA only some; see DeviceRequest::prefers_opencl.
[[nodiscard]] bool is_plain_opencl(const std::vector<SourceFile>& files,
                                   const ProgramOptions& options = {});

/// One entry point of a Program, which it keeps alive. Any thread may launch it.
class Kernel {
 private:
  friend class Program;
  friend class Queue;
  friend struct detail::KernelState;
  explicit Kernel(std::shared_ptr<const detail::KernelState> state) : state_(std::move(state)) {}
  std::shared_ptr<const detail::KernelState> state_;
};

/// Source compiled for one device, or fetched from the disk cache. The compiler runs in a helper
/// process. Throws CompileError, also if it crashes or hangs there. `monitor` gets the progress of
/// a long compilation, and can stop it.
class Program {
 public:
  Program(const Device& device, std::string_view source, const ProgramOptions& options = {},
          const Monitor& monitor = {});
  /// The files are compiled as one text, in order.
  Program(const Device& device, const std::vector<SourceFile>& files,
          const ProgramOptions& options = {}, const Monitor& monitor = {});

  [[nodiscard]] Kernel kernel(const std::string& name) const;
  [[nodiscard]] unsigned group_size() const;
  [[nodiscard]] bool from_cache() const;

 private:
  friend struct detail::ProgramSource;
  explicit Program(std::shared_ptr<const detail::ProgramState> state) : state_(std::move(state)) {}
  std::shared_ptr<const detail::ProgramState> state_;
};

}  // namespace kernwell
