#pragma once

#include <functional>
#include <memory>

#include "base/child_process.hpp"
#include "runtime/probe/protocol.hpp"
#include "runtime/probe/watchdog.hpp"

namespace kernwell::detail {

// A request that a helper process works on from the moment of construction, so that several can
// run at once.
class Probe {
 public:
  // A request without `seconds` gets probe_seconds().
  explicit Probe(ProbeRequest request);

  bool ends_within(double seconds);
  // Without a helper, this lists and tests in this process, and gives a build a `failed` fault.
  // `while_waiting` is called several times a second, and may throw.
  ProbeReply finish(const std::function<void()>& while_waiting = {});

 private:
  ProbeRequest request_;
  ChildProcess::Clock::time_point start_ = ChildProcess::Clock::now();
  std::unique_ptr<ChildProcess> helper_;
  Watchdog watchdog_;
};

std::unique_ptr<ChildProcess> start_helper(const ProbeRequest& request, ChildOptions options = {});

// Opens the device, compiles a small kernel, runs it and checks the result.
SelfTest test_in_process(const FoundDevice& device);

}  // namespace kernwell::detail
