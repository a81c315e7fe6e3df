#pragma once

#include <functional>
#include <stop_token>
#include <string_view>

namespace kernwell {

/// From the most urgent to the least.
enum class LogLevel { warning, info, debug };

/// How a long call talks to its caller. Every member is optional; the library never prints.
/// One call never runs two callbacks at once, but may run them on a worker thread.
struct Monitor {
  std::function<void(LogLevel level, std::string_view line)> log{};
  /// `done` rises from 0 to 1 within a stage.
  std::function<void(std::string_view stage, double done)> progress{};
  /// Once a stop is requested, the call soon throws Stopped.
  std::stop_token stop{};
};

}  // namespace kernwell
