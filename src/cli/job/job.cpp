#include "cli/job/job.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <kernwell/error.hpp>
#include <mutex>
#include <set>
#include <thread>

#include "base/host.hpp"
#include "base/text.hpp"
#include "base/threads.hpp"
#include "cli/console.hpp"
#include "cli/job/node.hpp"
#include "io/output_file.hpp"
#include "mpi/mpi.hpp"

namespace kernwell::cli {
namespace {

using mpi::Channel;
using mpi::Communicator;
using namespace std::chrono_literals;

class Job {
 public:
  explicit Job(const mpi::Launch& launch) : mpi_(mpi::Mpi::start(launch)) {
    if (ranks_.is_root()) listener_ = std::thread([this] { listen(); });
  }

  [[nodiscard]] const Communicator& ranks() const { return ranks_; }

  void say(std::string_view line) {
    ranks_.is_root() ? print_once("", line) : send_to_root(goes_on, line);
  }

  void leave() {
    ranks_.is_root() ? listener_.join() : send_to_root(has_left, "");
    mpi_->finish();
  }

  [[noreturn]] void fail(std::string_view message, int status) {
    if (!ranks_.is_root()) {
      send_to_root(status, message);
      std::this_thread::sleep_for(10s);  // Rank 0 aborts the job meanwhile, if it is alive.
    }
    end_job(own_label(), message, status);
  }

 private:
  // A message to rank 0 carries a failure's exit status, or one of these: a log line, a normal end.
  static constexpr int goes_on = -1;
  static constexpr int has_left = 0;

  [[nodiscard]] std::string own_label() const {
    return fmt::format("rank {} on {}: ", ranks_.rank(), node_name());
  }

  void send_to_root(int status, std::string_view text) {
    const std::lock_guard lock(mutex_);
    ranks_.send(Channel::news, 0, std::array{status}, own_label(), text);
  }

  // Runs on its own thread at rank 0, so that another rank's failure is seen during any work.
  void listen() {
    unsigned present = ranks_.size() - 1;
    ranks_.listen(
        Channel::news, 5ms, [&](unsigned rank) { present -= hear(rank) == has_left ? 1 : 0; },
        [&] { return present == 0; });
  }

  int hear(unsigned rank) {
    const int status = ranks_.receive_one<int>(Channel::news, rank);
    const auto label = ranks_.receive<std::string>(Channel::news, rank);
    const auto text = ranks_.receive<std::string>(Channel::news, rank);
    if (status == goes_on) print_once(label, text);
    if (status > 0) end_job(label, text, status);
    return status;
  }

  void print_once(const std::string& label, std::string_view line) {
    const std::lock_guard lock(mutex_);
    if (printed_.emplace(line).second) print_message(label + std::string(line));
  }

  [[noreturn]] void end_job(const std::string& label, std::string_view message, int status) {
    mutex_.lock();  // Never unlocked, so that only the first failure is printed.
    io::OutputFile::abandon();
    print_message(label + std::string(message));
    mpi_->abort(status);
    std::terminate();
  }

  std::shared_ptr<mpi::Mpi> mpi_;
  Communicator ranks_{mpi_};
  std::mutex mutex_;
  std::set<std::string, std::less<>> printed_;
  std::thread listener_;
};

// Never destroyed, since its thread may outlast main().
Job* joined_job = nullptr;

int fail_with(std::string_view message, int status) {
  if (joined_job != nullptr) joined_job->fail(message, status);
  print_message(message);
  return status;
}

// Without this check, tasks that were meant to be independent would split each other's input.
void require_one_command(const Communicator& ranks, const std::string& command_line) {
  std::error_code unknown;
  const std::vector<std::string> commands = ranks.allgather_text(
      fmt::format("`{}` in {}", command_line, std::filesystem::current_path(unknown).string()));
  const auto odd = std::ranges::adjacent_find(commands, std::not_equal_to());
  if (odd == commands.end()) return;
  throw UsageError(fmt::format(
      "ranks share one command's work, but one has {}, and another {}; for tasks that work apart, "
      "set KERNWELL_MPI=off",
      detail::printable(odd[0]), detail::printable(odd[1])));
}

}  // namespace

void join_job(const std::string& command_line) {
  const auto launch = mpi::find_launch();
  if (!launch) return;
  undo_default_binding();
  if (launch->ranks.value_or(2) < 2) return;
  // Silences Open MPI's own abort notice, which would bury Kernwell's error message.
  setenv("OMPI_MCA_orte_execute_quiet", "1", 0);
  // MPICH surveys the node with hwloc, whose plug-in would start every OpenCL driver in this rank.
  setenv("HWLOC_COMPONENTS", "-opencl", 0);
  joined_job = new Job(*launch);
  require_one_command(comm_world(), command_line);
  divide_node_cores(comm_world());
}

const Communicator& comm_world() {
  static const Communicator alone;
  return joined_job != nullptr ? joined_job->ranks() : alone;
}

void say(std::string_view line) {
  joined_job != nullptr ? joined_job->say(line) : print_message(line);
}

bool check_output(const std::string& path) {
  if (comm_world().is_root()) io::OutputFile::check(path);
  return io::names_standard_output(path);
}

void leave_job() {
  if (joined_job != nullptr) joined_job->leave();
}

std::optional<std::string> lacking_resource(const std::exception& error) {
  if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr) {
    const bool is_by_ulimit = detail::address_space_limit() == detail::allowed_memory_bytes();
    return "the host is out of memory; give the job more" +
           (is_by_ulimit ? " (" + detail::limits_in_force() + ")" : "");
  }
  const auto* failure = dynamic_cast<const std::system_error*>(&error);
  // oneTBB has no type for this.
  if ((failure != nullptr && failure->code() == std::errc::resource_unavailable_try_again) ||
      std::string_view(error.what()).starts_with("pthread_create"))
    return detail::why_no_thread_starts();
  return std::nullopt;
}

int fail() try { throw; } catch (const DeviceError& error) {
  return fail_with(error.what(), device_failure);
} catch (const std::exception& error) {
  if (const auto reason = lacking_resource(error)) return fail_with(*reason, device_failure);
  return fail_with(error.what(), bad_request);
}

}  // namespace kernwell::cli
