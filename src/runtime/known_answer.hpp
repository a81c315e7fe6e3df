#pragma once

#include <functional>
#include <kernwell/error.hpp>
#include <string>
#include <vector>

#include "runtime/discovery/driver_report.hpp"
#include "runtime/program/program_source.hpp"

// A driver can pass the self-test and still miscompile a real kernel. So before a tool first uses
// some programs on a device, it runs those very programs on a small job of its own, and compares
// the result with the CPU's. On OpenCL that runs in a helper process, where the driver may crash.
// On CUDA it runs here: the compiler has a helper to itself, and a second context is slow to start.
namespace kernwell::detail {

struct KnownAnswerJob {
  std::string name;  // For messages, as in "the blur".
  std::vector<ProgramSource> programs;
  // Does the job on the given device and on the CPU, and returns whether the results agree.
  std::function<bool(const Device&)> agrees_with_cpu;
};

// The device cannot do this tool's work, though another device may.
struct CheckFailed : DeviceError {
  using DeviceError::DeviceError;
};

// Throws CheckFailed. A pass, a crash and a wrong answer are recorded, and then cost no time.
void require_known_answer(const Device& device, const KnownAnswerJob& job, const Monitor& monitor);

// A Device that serves for one check, which then runs whatever is on record. Its driver is in a
// helper process, if there is one.
Device open_for_check(const FoundDevice& found, const Monitor& monitor);

}  // namespace kernwell::detail
