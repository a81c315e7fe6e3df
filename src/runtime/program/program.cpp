#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <kernwell/program.hpp>

#include "base/reporting.hpp"
#include "runtime/cuda/limits.hpp"
#include "runtime/program/assembly.hpp"
#include "runtime/program/build.hpp"
#include "runtime/program/program_source.hpp"
#include "runtime/program/program_state.hpp"

namespace kernwell {
namespace detail {
namespace {

Precision resolved(Precision precision) {
  return precision == Precision::automatic ? Precision::strict : precision;
}

ProgramState unbuilt_program(const Device& device, const ProgramOptions& options) {
  static_cast<void>(DeviceState::of(device).context());  // Refuses the native CPU.
  const DeviceInfo& info = device.info();
  const unsigned size = options.group_size != 0 ? options.group_size : default_group_size(info);
  if (!std::has_single_bit(size) || size > info.max_group_size) {
    throw UsageError(fmt::format("group size {}: {} takes a power of two up to {}", size,
                                 label(info), info.max_group_size));
  }
  return {DeviceState::shared(device), options.precision, size, {size, 1, 1}};
}

std::shared_ptr<const ProgramState> with_module(ProgramState program, const BuildJob& job,
                                                const Monitor& monitor) {
  const DeviceState& device = *program.device;
  auto [module, from_cache] =
      load_or_build(device, job, !program.source || !program.source->has_unread_header, monitor);
  program.module = std::move(module);
  program.from_cache = from_cache;
  for (const std::string& option : device.context().rejected_options()) {
    log(device.monitor, LogLevel::info,
        fmt::format("{} rejects the build option {}, so it was left out", label(device.info),
                    option));
  }
  return std::make_shared<ProgramState>(std::move(program));
}

std::shared_ptr<const ProgramState> build_users(const ProgramState& program,
                                                const Monitor& monitor) {
  const DeviceInfo& info = program.device->info;
  const Precision precision = resolved(program.precision);
  const BuildJob job{
      .source = program.device->context().preamble(precision) +
                assemble_user_source(*program.source, info.backend, program.built_for),
      .precision = precision,
      .allows_inexact_division =
          program.source->is_plain && program.precision == Precision::automatic,
      .is_eager = true};
  try {
    return with_module(program, job, monitor);
  } catch (const CompileError& error) {
    if (info.backend != Backend::cuda) throw;
    throw CompileError(fmt::format("{}\n{}", error.what(),
                                   cuda::advice_on_limits(*program.source, program.device->found)),
                       error.code());
  }
}

}  // namespace

unsigned default_group_size(const DeviceInfo& info) {
  return std::min(256U, std::bit_floor(info.max_group_size));
}

BuildJob ProgramSource::build_job(const Device& device) const {
  const Precision precision = resolved(options.precision);
  const unsigned group_size = unbuilt_program(device, options).group_size;
  return {DeviceState::of(device).context().preamble(precision) +
              assemble_source(files, options, group_size),
          precision};
}

Program ProgramSource::build(const Device& device) const {
  return Program(with_module(unbuilt_program(device, options), build_job(device), {}));
}

KernelState::KernelState(std::shared_ptr<const ProgramState> owner, std::string kernel_name)
    : program(std::move(owner)), name(std::move(kernel_name)) {
  try {
    loaded = program->device->context().find_kernel(program->module, name);
  } catch (const DeviceError& error) {
    throw DeviceError(fmt::format("cannot find kernel '{}': {}", name, error.what()), error.code());
  }
}

GroupShape KernelState::build_needed_for(GroupShape group) const {
  if (group == program->built_for || program->built_for == any_group) return program->built_for;
  return program->source->uses_group_size ? group : any_group;
}

bool KernelState::is_built_for(GroupShape group) const {
  const GroupShape needed = build_needed_for(group);
  if (needed == program->built_for) return true;
  const std::lock_guard lock(mutex_);
  return variants_.contains(needed);
}

std::shared_ptr<const KernelState> KernelState::variant_for(GroupShape group,
                                                            const Monitor& monitor) const {
  const ProgramState& usual = *program;
  const GroupShape needed = build_needed_for(group);
  if (needed == usual.built_for) return nullptr;
  std::unique_lock lock(mutex_);
  if (variants_.contains(needed)) return variants_.at(needed);
  lock.unlock();
  const auto variant = std::make_shared<KernelState>(
      build_users({usual.device, usual.precision, usual.group_size, needed, usual.source}, monitor),
      name);
  lock.lock();
  return variants_.try_emplace(needed, variant).first->second;
}

}  // namespace detail

std::string_view to_string(Precision precision) {
  switch (precision) {
    case Precision::strict: return "strict";
    case Precision::fast: return "fast";
    case Precision::driver: return "driver";
    case Precision::automatic: break;
  }
  return "automatic";
}

Program::Program(const Device& device, std::string_view source, const ProgramOptions& options,
                 const Monitor& monitor)
    : Program(device, std::vector<SourceFile>{{"source", source}}, options, monitor) {}

Program::Program(const Device& device, const std::vector<SourceFile>& files,
                 const ProgramOptions& options, const Monitor& monitor) {
  detail::ProgramState program = detail::unbuilt_program(device, options);
  program.source = std::make_shared<detail::UserSource>(files, options);
  // CUDA's compiler must know of a large group, or it may take too many registers.
  const bool bounds_registers = device.info().backend == Backend::cuda && options.group_size != 0;
  if (program.source->is_plain && !bounds_registers) program.built_for = detail::any_group;
  state_ = detail::build_users(program, monitor);
}

Kernel Program::kernel(const std::string& name) const {
  return Kernel(std::make_shared<detail::KernelState>(state_, name));
}

unsigned Program::group_size() const { return state_->group_size; }
bool Program::from_cache() const { return state_->from_cache; }

}  // namespace kernwell
