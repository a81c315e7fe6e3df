#include "runtime/probe/helper.hpp"

#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <thread>

#include "base/shared_library.hpp"
#include "base/text.hpp"
#include "runtime/backends.hpp"
#include "runtime/probe/context_server.hpp"
#include "runtime/probe/driver_libraries.hpp"
#include "runtime/probe/probe.hpp"

namespace kernwell::detail {
namespace {

bool is_own_program_preferred = false;

// By position, so that a helper that restarts can read it again.
std::string standard_input() {
  std::string bytes;
  std::array<char, 1 << 16> piece{};
  for (ssize_t count = 0;
       (count = pread(STDIN_FILENO, piece.data(), piece.size(), std::ssize(bytes))) > 0;)
    bytes.append(piece.data(), static_cast<std::size_t>(count));
  return bytes;
}

void send_reply(std::string_view bytes) {
  if (write(ChildProcess::reply_descriptor, bytes.data(), bytes.size()) != std::ssize(bytes))
    std::_Exit(2);
}

// A crash leaves no core file, whatever the parent has done to its signals.
void prepare_to_crash() {
  const rlimit none{0, 0};
  setrlimit(RLIMIT_CORE, &none);
  sigset_t unblocked;
  sigemptyset(&unblocked);
  sigprocmask(SIG_SETMASK, &unblocked, nullptr);
  for (const int signal_number : {SIGALRM, SIGSEGV}) std::signal(signal_number, SIG_DFL);
}

// A long-lived helper must not hold the parent's pipes or sockets open.
void close_inherited_descriptors() {
  std::vector<int> inherited;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", error))
    inherited.push_back(std::stoi(entry.path().filename()));
  for (const int descriptor : inherited) {
    if (descriptor > ChildProcess::reply_descriptor) close(descriptor);
  }
}

// For long work. Ctrl-C is for the parent to handle, so the helper leaves its process group.
void end_only_with(pid_t parent) try {
  std::thread([parent] {
    while (kill(parent, 0) == 0) std::this_thread::sleep_for(std::chrono::milliseconds(500));
    std::_Exit(2);
  }).detach();
  setpgid(0, 0);
} catch (const std::system_error&) {
  // It stays in the group, where the terminal's signals end it.
}

// Lists again with the driver's own libraries, if it needs or may need them.
DriverReport list_with_any_libraries(const DriverSource& source, const ListingDetail& detail) {
  if (source.backend != Backend::opencl) return list_in_process(source, detail);
  const std::string error = load_completely(source.library);
  const bool is_absent = contains(error, "cannot open shared object file");
  if (!error.empty() && !is_absent) restart_with_libraries_of(source.library);
  DriverReport report = list_in_process(source, detail);
  // A driver may load its compiler or a plug-in only now, and list nothing if that fails.
  if (error.empty() && report.devices.empty()) restart_with_libraries_of(source.library);
  for (FoundDevice& device : report.devices) device.needs_own_libraries = has_restarted();
  return report;
}

ProbeReply build(const FoundDevice& device, const BuildJob& job) try {
  return {.fault = {}, .builds = {backend_entry(device.info.backend).build(device, job)}};
} catch (const DeviceError& error) {
  return {{Fault::Kind::failed, error.what(), error.code()}};
}

[[noreturn]] void serve() {
  auto request = decode_request(standard_input());
  if (!request) std::_Exit(2);
  prctl(PR_SET_NAME, "kernwell-probe");  // Or ps would show "exe".
  prepare_to_crash();
  for (std::string& setting : request->environment) putenv(setting.data());
  if (request->serves && !has_restarted()) close_inherited_descriptors();
  if (!has_restarted()) send_reply(probe_greeting);
  for (const FoundDevice& device : request->devices) {
    if (device.needs_own_libraries) restart_with_libraries_of(device.library);
  }
  if (request->serves || !request->builds.empty()) {
    end_only_with(request->parent);
  } else {
    // A hang ends even if the parent has gone.
    alarm(static_cast<unsigned>(2 * query_seconds()));
  }
  if (request->serves) {
    serve_context(request->devices.at(0), ChildProcess::reply_descriptor);
  } else if (!request->builds.empty()) {
    send_reply(encode(build(request->devices.at(0), request->builds.front())));
  } else if (!request->drivers.empty()) {
    ProbeReply reply;
    for (const DriverSource& source : request->drivers)
      reply.drivers.push_back(list_with_any_libraries(source, request->detail));
    send_reply(encode(reply));
  } else {
    send_reply(encode(answer_in_process(*request)));
  }
  std::_Exit(0);  // Drivers' exit handlers are one more place to crash or hang.
}

// Lets a program with no kernwell-probe beside it be its own helper. glibc passes the arguments of
// main() to this, and runs it before the constructors of the program's own objects.
__attribute__((constructor(101))) void serve_before_main(int argc, char** argv) {
  const bool is_privileged = getauxval(AT_SECURE) != 0;
  if (std::getenv(helper_variable) != nullptr && !is_privileged && argc == 2 &&
      argv[1] == probe_greeting)
    serve();
}

}  // namespace

void prefer_own_program() { is_own_program_preferred = true; }
bool prefers_own_program() { return is_own_program_preferred; }

ProbeReply answer_in_process(const ProbeRequest& request) {
  ProbeReply reply;
  for (const DriverSource& source : request.drivers)
    reply.drivers.push_back(list_in_process(source, request.detail));
  for (const FoundDevice& device : request.devices) reply.tests.push_back(test_in_process(device));
  return reply;
}

}  // namespace kernwell::detail
