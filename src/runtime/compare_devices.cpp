#include <fmt/format.h>

#include <kernwell/runtime.hpp>

#include "base/reporting.hpp"
#include "base/text.hpp"
#include "runtime/backends.hpp"
#include "runtime/compare_arrays.hpp"
#include "runtime/device_state.hpp"
#include "runtime/discovery/catalogue.hpp"
#include "runtime/probe/remote_context.hpp"

namespace kernwell {
namespace detail {
namespace {

// What each argument holds after a launch; empty for those that are no arrays.
using Outputs = std::vector<std::vector<std::byte>>;

bool is_array(const HostArgument& argument) {
  return argument.kind != HostArgument::Kind::value &&
         argument.kind != HostArgument::Kind::local_memory;
}

// In a helper, since two drivers may abort in one process, and a faulty kernel ends a CPU driver's.
Device open_apart(const FoundDevice& found, const Monitor& monitor) {
  const std::shared_ptr<Context> remote = open_in_helper(found, {false, monitor});
  return DeviceState::around(found, remote ? remote : open_in_process(found),
                             DeviceState::Checks::never);
}

Outputs run_once(const Device& device, const KernelCall& call, Precision precision,
                 const Monitor& monitor) {
  ProgramOptions options = call.options;
  options.precision = precision;
  const Kernel kernel = Program(device, call.files, options, monitor).kernel(call.kernel);
  Queue queue(device);
  std::vector<Buffer<std::byte>> buffers(call.arguments.size());
  std::vector<KernelArgument> arguments;
  for (std::size_t i = 0; i < buffers.size(); ++i) {
    const HostArgument& given = call.arguments[i];
    if (is_array(given)) {
      arguments.emplace_back(buffers[i] = queue.upload(given.bytes));
    } else if (given.kind == HostArgument::Kind::value) {
      arguments.emplace_back(given.bytes);
    } else {
      arguments.emplace_back(LocalMemory{given.size});
    }
  }
  std::visit([&](const auto& work_items) { queue.launch_with(kernel, work_items, arguments); },
             call.work_items);
  queue.finish();
  Outputs outputs;
  for (const Buffer<std::byte>& buffer : buffers) outputs.push_back(queue.download(buffer));
  return outputs;
}

// CPUs come first, as the likeliest to round as the programmer expects.
std::vector<const FoundDevice*> devices_to_compare() {
  std::vector<const FoundDevice*> devices;
  for (const CatalogueEntry& entry : check_all_devices(cuda_devices(), opencl_devices(), {})) {
    const DeviceInfo info = entry.info();
    if (info.usable && info.backend != Backend::cpu && info.type != DeviceType::simulator)
      devices.push_back(entry.device);
  }
  if (devices.empty()) throw DeviceError("no device here runs kernels; see `kernwell doctor`");
  std::stable_partition(devices.begin(), devices.end(), [](const FoundDevice* device) {
    return device->info.type == DeviceType::cpu;
  });
  return devices;
}

std::vector<Comparison> compare_outputs(const KernelCall& call, const Outputs& actual,
                                        const Outputs& expected) {
  std::vector<Comparison> found(actual.size());
  for (std::size_t i = 0; i < found.size(); ++i) {
    if (is_array(call.arguments[i]))
      found[i] = compare_arrays(call.arguments[i], actual[i], expected[i]);
  }
  return found;
}

}  // namespace
}  // namespace detail

DeviceComparison compare_devices(const KernelCall& call, const Monitor& monitor) {
  const auto devices = detail::devices_to_compare();
  std::vector<std::optional<Device>> opened(devices.size());
  std::vector<DeviceComparison::Run> runs;
  std::vector<DeviceComparison::Run> failures;
  std::optional<detail::Outputs> reference;
  std::exception_ptr first_error;
  for (const Precision precision : {Precision::strict, Precision::driver, Precision::fast}) {
    for (std::size_t i = 0; i < devices.size(); ++i) {
      if (monitor.stop.stop_requested()) throw Stopped();
      try {
        if (!opened[i]) opened[i] = detail::open_apart(*devices[i], monitor);
        const detail::Outputs outputs = detail::run_once(*opened[i], call, precision, monitor);
        if (!reference) reference = outputs;
        runs.push_back(
            {devices[i]->info, precision, "", detail::compare_outputs(call, outputs, *reference)});
      } catch (const Stopped&) {
        throw;
      } catch (const Error& error) {
        if (!first_error) first_error = std::current_exception();
        failures.push_back({devices[i]->info, precision, error.what()});
        opened[i].reset();
      }
    }
  }
  if (runs.empty()) std::rethrow_exception(first_error);
  runs.insert(runs.end(), failures.begin(), failures.end());
  return {runs};
}

std::string to_string(const DeviceComparison& comparison) {
  std::string text;
  for (const DeviceComparison::Run& run : comparison.runs) {
    std::string differences;
    for (std::size_t i = 0; i < run.arguments.size(); ++i) {
      if (run.arguments[i].differing != 0)
        differences += fmt::format("\n  argument {}: {}", i + 1, to_string(run.arguments[i]));
    }
    const char* const agreement = text.empty() ? " the reference" : " the same";
    text += fmt::format("{}, {}:{}\n", detail::label(run.device), to_string(run.precision),
                        !run.error.empty()    ? " failed: " + run.error
                        : differences.empty() ? agreement
                                              : differences);
  }
  return text;
}

}  // namespace kernwell
