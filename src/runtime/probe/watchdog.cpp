#include "runtime/probe/watchdog.hpp"

#include <fmt/format.h>
#include <sys/wait.h>

#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <mutex>

#include "base/reporting.hpp"
#include "base/text.hpp"
#include "base/threads.hpp"

namespace kernwell::detail {
namespace {

// A query that is still working may take this many times the limit for an idle one.
constexpr double busy_factor = 5;

double seconds_in(const char* variable, std::uint64_t by_default, std::uint64_t most) {
  const std::string text = environment(variable);
  const std::uint64_t seconds = text.empty() ? by_default : parse_unsigned(text).value_or(0);
  if (seconds == 0 || seconds > most) {
    throw UsageError(
        fmt::format("{} is '{}'; give a whole number from 1 to {}", variable, text, most));
  }
  return static_cast<double>(seconds);
}

double seconds_since(std::chrono::steady_clock::time_point start) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

struct Activity {
  bool is_runnable = false;
  std::uint64_t progress = 0;  // Page faults and clock ticks.
};

// Of all threads, and of children such as a linker. proc(5) numbers the fields from 1.
// NOLINTNEXTLINE(misc-no-recursion): to the depth of the process tree.
void add_activity(const std::string& process, Activity& activity) {
  constexpr std::size_t state = 3;
  constexpr std::array<std::size_t, 4> counters{10, 12, 14, 15};
  std::error_code error;
  for (std::filesystem::directory_iterator thread("/proc/" + process + "/task", error), end;
       thread != end; thread.increment(error)) {
    std::string line;
    getline(std::ifstream(thread->path() / "stat"), line);
    const std::vector<std::string> fields = split(line.substr(line.rfind(')') + 1), " ");
    if (fields.size() <= counters.back() - state) continue;
    activity.is_runnable = activity.is_runnable || fields[0] == "R";
    for (const std::size_t field : counters)
      activity.progress += parse_unsigned(fields[field - state]).value_or(0);
    std::ifstream children(thread->path() / "children");
    for (std::string child; children >> child;) add_activity(child, activity);
  }
}

struct Watched {
  std::mutex mutex;
  std::vector<std::weak_ptr<Watchdog::History>> histories;
};

// Never destroyed, since a helper may be waited for on a thread that outlasts main().
Watched& watched() {
  static auto* const only = new Watched;
  return *only;
}

}  // namespace

struct Watchdog::History {
  void sample() {
    constexpr double interval_seconds = 0.2;
    if (seconds_since(last_sampled) < interval_seconds) return;
    last_sampled = std::chrono::steady_clock::now();
    Activity activity;
    add_activity(std::to_string(helper), activity);
    const bool has_advanced = std::exchange(progress, activity.progress) != activity.progress;
    if (activity.is_runnable || (samples > 0 && has_advanced)) last_working = last_sampled;
    ++samples;
  }

  pid_t helper;
  std::chrono::steady_clock::time_point last_sampled;
  std::chrono::steady_clock::time_point last_working;
  std::uint64_t progress = 0;
  std::uint64_t samples = 0;
};

double query_seconds() { return busy_factor * probe_seconds(); }
double probe_seconds() { return seconds_in("KERNWELL_PROBE_SECONDS", 8, 3600); }
double build_seconds() { return seconds_in("KERNWELL_BUILD_SECONDS", 900, 86'400); }

Fault hang_after(double seconds) {
  return {Fault::Kind::hung,
          fmt::format("the driver hung: no answer in {:g} s (if it is only slow, "
                      "raise KERNWELL_PROBE_SECONDS)",
                      seconds)};
}

Fault crash_of(const ChildProcess& helper) {
  Fault fault{Fault::Kind::crashed, "the driver crashed"};
  if (const auto status = helper.status(); status && WIFSIGNALED(*status)) {
    const int cause = WTERMSIG(*status);
    fault.message += fmt::format(" ({})", strsignal(cause));
    fault.is_lasting = cause == SIGSEGV || cause == SIGABRT || cause == SIGILL || cause == SIGFPE ||
                       cause == SIGBUS || cause == SIGTRAP;
  } else if (status) {
    fault.message =
        fmt::format("the driver ended its process with status {}", WEXITSTATUS(*status));
  }
  const std::string printed = helper.printed();
  const std::vector<std::string> lines = split(printed, "\r\n");
  if (!lines.empty()) fault.message += fmt::format(" after printing '{:.300}'", lines.back());
  // Drivers also abort when a resource runs out or a linker cannot start, which says nothing about
  // the next run.
  fault.is_lasting = fault.is_lasting && startable_threads(2) >= 2;
  const std::string in_lower_case = lower_case(printed);
  for (const char* shortage : {"bad_alloc", "out of memory", "no space left", "quota exceeded",
                               "final linking", "unable to execute", "temporarily unavailable",
                               "too many open files", "permission denied", "read-only file system"})
    fault.is_lasting = fault.is_lasting && !contains(in_lower_case, shortage);
  return fault;
}

Watchdog::Watchdog(const ChildProcess& helper, Work work, double idle_seconds)
    : work_(work),
      idle_seconds_(idle_seconds),
      busy_seconds_(work == Work::build ? build_seconds() : query_seconds()),
      history_(std::make_shared<History>(History{helper.id(), start_, start_})) {
  auto& [mutex, histories] = watched();
  const std::lock_guard lock(mutex);
  std::erase_if(histories, [](const auto& history) { return history.expired(); });
  histories.push_back(history_);
}

void Watchdog::note_work() {
  const std::lock_guard lock(watched().mutex);
  history_->last_working = std::chrono::steady_clock::now();
}

Fault Watchdog::check() {
  auto& [mutex, histories] = watched();
  const std::lock_guard lock(mutex);
  for (const auto& other : histories) {
    if (const auto history = other.lock()) history->sample();
  }
  const History& own = *history_;
  if (own.samples < 2) return {};
  if (std::chrono::duration<double>(own.last_sampled - own.last_working).count() >= idle_seconds_)
    return hang_after(idle_seconds_);
  if (own.last_working < own.last_sampled || seconds_since(start_) < busy_seconds_) return {};
  return {Fault::Kind::slow,
          fmt::format(
              "the driver is slow: it was still working after {:g} s (to wait longer, raise {})",
              busy_seconds_,
              work_ == Work::build ? "KERNWELL_BUILD_SECONDS" : "KERNWELL_PROBE_SECONDS")};
}

CompileProgress::CompileProgress(Monitor monitor, std::string device)
    : monitor_(std::move(monitor)), device_(std::move(device)) {}

void CompileProgress::update() {
  constexpr double usual_seconds = 5;
  if (monitor_.stop.stop_requested()) throw Stopped();
  const double seconds = seconds_since(start_);
  // No compiler tells how far it has come, so this only shows that time passes.
  if (seconds > 1) checkpoint(monitor_, "compiling", seconds / (seconds + usual_seconds));
  if (seconds < next_warning_seconds_) return;
  next_warning_seconds_ = 4 * seconds;
  log(monitor_, LogLevel::warning,
      fmt::format(
          "still compiling kernels for {} after {:.0f} s; the result is kept for later runs",
          device_, seconds));
}

}  // namespace kernwell::detail
