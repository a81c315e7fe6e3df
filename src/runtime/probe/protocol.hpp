#pragma once

#include <unistd.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/context.hpp"
#include "runtime/discovery/driver_report.hpp"

// What passes between a process and its probe helper.
namespace kernwell::detail {

// The helper's only argument, which it repeats as the start of its reply. The number is the
// protocol's version.
constexpr std::string_view probe_greeting = "--kernwell-probe-2";

struct ProbeRequest {
  std::vector<DriverSource> drivers{};  // To list, all in one process.
  ListingDetail detail{};
  std::vector<FoundDevice> devices{};      // To test.
  std::vector<std::string> environment{};  // "NAME=value" sets a variable, and "NAME" unsets it.
  double seconds = 0;                      // How long the helper may be idle without an answer.
  // With one of these two, the one device is not tested.
  std::vector<BuildJob> builds{};  // To build for it: none or one.
  bool serves = false;             // Open it, and answer the calls of a remote context.
  pid_t parent = getpid();
};

struct ProbeReply {
  Fault fault;  // If the helper crashed or hung, or could not build; nothing else is set then.
  std::vector<DriverReport> drivers{};
  std::vector<SelfTest> tests{};
  std::vector<BuildResult> builds{};
};

std::string encode(const ProbeRequest& request);
std::string encode(const ProbeReply& reply);
// Unset for bytes that are cut off or damaged.
std::optional<ProbeRequest> decode_request(std::string_view bytes);
std::optional<ProbeReply> decode_reply(std::string_view bytes);

}  // namespace kernwell::detail
