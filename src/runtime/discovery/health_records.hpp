#pragma once

#include <optional>
#include <string>

#include "runtime/discovery/driver_report.hpp"

// What is known of this machine's drivers, kept on disk so that a healthy run starts no child
// process. A record lapses with a change to the driver's file, or to the variables that steer it.
namespace kernwell::detail {

// These two kinds also lapse with a reboot. Failures are not kept, since a busy GPU recovers.
bool cuda_has_worked();
void record_that_cuda_worked(const std::string& library_path);
void forget_that_cuda_worked();

bool has_passed_self_test(const FoundDevice& device);
void record_self_test(const FoundDevice& device);

// How a piece of work went on a device, in this version of Kernwell: empty for a pass, or else what
// went wrong. `work` must tell it from all other work. Unset if there is no record.
std::optional<std::string> recorded_outcome(const FoundDevice& device, std::string_view work);
void record_outcome(const FoundDevice& device, std::string_view work, const std::string& fault);
// Ends a message about a recorded fault, with the ways to try again.
std::string how_to_retry();

}  // namespace kernwell::detail
