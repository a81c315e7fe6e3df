#include "runtime/known_answer.hpp"

#include <fmt/format.h>

#include "base/reporting.hpp"
#include "runtime/backends.hpp"
#include "runtime/discovery/health_records.hpp"
#include "runtime/probe/remote_context.hpp"
#include "runtime/program/build.hpp"

namespace kernwell::detail {
namespace {

using Checks = DeviceState::Checks;

Fault wrong_answer() { return {Fault::Kind::failed, "its result differs from the CPU's", 0, true}; }

std::shared_ptr<Context> context_for_check(const DeviceState& device, const Monitor& monitor) {
  if (device.info.backend == Backend::cuda || device.checks == Checks::always) return device.opened;
  try {
    if (auto remote = open_in_helper(device.found, {true, monitor})) return remote;
  } catch (const DeviceError&) {
    // A GPU may admit one process at a time.
  }
  return device.opened;
}

Fault run_check(const DeviceState& device, const KnownAnswerJob& job,
                const std::vector<BuildJob>& builds, const Monitor& monitor) {
  std::shared_ptr<Context> context;
  Fault fault;
  try {
    build_ahead(device, builds, monitor);
    context = context_for_check(device, monitor);
    if (!job.agrees_with_cpu(DeviceState::around(device.found, context, Checks::never)))
      fault = wrong_answer();
    static_cast<void>(context->free_bytes());  // Shows a crash while the job's objects were freed.
  } catch (const Stopped&) {
    throw;
  } catch (const OutOfMemoryError&) {
    throw;
  } catch (const DeviceError& error) {
    fault = {Fault::Kind::failed, error.what(), error.code()};
  } catch (const UsageError& refusal) {
    if (!context) throw;
    fault = {Fault::Kind::failed, fmt::format("its driver refused a launch: {}", refusal.what())};
  } catch (const std::logic_error&) {
    // The host's part of the job was given a count or an index that cannot be.
    fault = wrong_answer();
  }
  const auto remote = std::dynamic_pointer_cast<RemoteContext>(context);
  return fault && remote && remote->fault().lost_helper() ? remote->fault() : fault;
}

}  // namespace

void require_known_answer(const Device& device, const KnownAnswerJob& job, const Monitor& monitor) {
  const DeviceState& state = DeviceState::of(device);
  std::vector<BuildJob> builds;
  std::string work = job.name;
  for (const ProgramSource& program : job.programs)
    work += builds.emplace_back(program.build_job(device)).source;

  // Without a check the programs are still built here, where that can show progress and be stopped.
  if (state.checks == Checks::never || state.info.type == DeviceType::simulator)
    return build_ahead(state, builds, monitor);

  Fault fault;
  if (const auto outcome =
          state.checks == Checks::always ? std::nullopt : recorded_outcome(state.found, work)) {
    if (outcome->empty()) return build_ahead(state, builds, monitor);
    fault = {Fault::Kind::failed, *outcome, 0, true};
  } else {
    log(monitor, LogLevel::info,
        fmt::format("checking {} on {} against the CPU", job.name, label(state.info)));
    fault = run_check(state, job, builds, monitor);
    if (!fault || fault.is_lasting) record_outcome(state.found, work, fault.message);
    if (!fault) return;
  }
  throw CheckFailed(fmt::format("{} fails the check of {}: {}{}", label(state.info), job.name,
                                fault.message, fault.is_lasting ? "; " + how_to_retry() : ""),
                    fault.code);
}

Device open_for_check(const FoundDevice& found, const Monitor& monitor) {
  std::shared_ptr<Context> context = open_in_helper(found, {true, monitor});
  return DeviceState::around(found, context ? context : open_in_process(found), Checks::always);
}

}  // namespace kernwell::detail
