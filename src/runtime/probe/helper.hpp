#pragma once

#include "runtime/probe/protocol.hpp"

// The helper process's side of a probe. Any program that links this serves as a helper, before its
// main() runs, if it is started as one.
namespace kernwell::detail {

constexpr const char* own_program = "/proc/self/exe";
// Set in a helper's environment. Without it, no argument turns a user's program into one.
constexpr const char* helper_variable = "KERNWELL_IS_HELPER";

// Makes this program its own helper, even where a kernwell-probe lies beside it.
void prefer_own_program();
bool prefers_own_program();

ProbeReply answer_in_process(const ProbeRequest& request);

}  // namespace kernwell::detail
