#pragma once

#include <chrono>
#include <cstdint>
#include <kernwell/monitor.hpp>
#include <memory>
#include <string>

#include "base/child_process.hpp"
#include "runtime/discovery/driver_report.hpp"

// Waiting for a helper process: when to give up, and what to tell the user meanwhile.
namespace kernwell::detail {

// How long a driver may be idle without an answer: $KERNWELL_PROBE_SECONDS, or 8.
double probe_seconds();
// How long one may work on a listing or a self-test.
double query_seconds();
// How long one may work on a build: $KERNWELL_BUILD_SECONDS, or 900.
double build_seconds();

Fault hang_after(double seconds);
// Why a helper has ended without an answer.
Fault crash_of(const ChildProcess& helper);

// Tells a helper that hangs from one that is slow, as on a busy node: the slow one is running,
// waiting for a core, or reading its libraries in.
class Watchdog {
 public:
  enum class Work { query, build };

  Watchdog(const ChildProcess& helper, Work work, double idle_seconds);

  // Call it several times a second. Returns a fault once the helper should be given up. It looks at
  // all other watched helpers too, since those are waited for one after another.
  Fault check();
  // Starts the idle time anew, as when the helper is given more to do.
  void note_work();

  struct History;

 private:
  Work work_;
  double idle_seconds_;
  double busy_seconds_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::shared_ptr<History> history_;
};

// Keeps the user informed while a driver compiles.
class CompileProgress {
 public:
  CompileProgress(Monitor monitor, std::string device);

  // Call it several times a second. Throws Stopped if the user has asked for that.
  void update();

 private:
  Monitor monitor_;
  std::string device_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  double next_warning_seconds_ = probe_seconds();
};

}  // namespace kernwell::detail
