#include "runtime/discovery/selection.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <kernwell/error.hpp>

#include "base/host.hpp"
#include "base/reporting.hpp"
#include "base/text.hpp"
#include "runtime/discovery/catalogue.hpp"
#include "runtime/discovery/device_selector.hpp"

namespace kernwell::detail {
namespace {

// Starting a GPU's driver and context, and closing them again, takes about this long.
constexpr double gpu_start_seconds = 0.5;

bool is_gpu(const DeviceInfo& info) { return info.type == DeviceType::gpu; }

bool is_real(const DeviceInfo& info) { return info.type != DeviceType::simulator; }
bool is_discrete_gpu(const DeviceInfo& info) { return is_gpu(info) && !info.is_integrated; }

bool take_gpu(DeviceSelector& search) {
  return search.take_any(Backend::cuda, is_discrete_gpu) ||
         search.take_any(Backend::opencl, is_discrete_gpu) ||
         search.take_any(Backend::cuda, is_gpu) || search.take_any(Backend::opencl, is_gpu);
}

bool take_automatically(DeviceSelector& search, const DeviceRequest& request, unsigned threads) {
  if (!request.cpu_seconds) return take_gpu(search) || search.take_any(Backend::opencl, is_real);
  if (*request.cpu_seconds / threads < gpu_start_seconds) {
    log(request.monitor, LogLevel::info, "the CPU finishes this job before a GPU would start");
  } else if (take_gpu(search)) {
    return true;
  } else {
    log(request.monitor, search.saw_broken_gpu() ? LogLevel::warning : LogLevel::info,
        "no GPU is usable, so the CPU does the work" + search.reasons());
  }
  return search.take(host_device());
}

bool take_number(DeviceSelector& search, std::uint64_t number) {
  // CUDA's discrete GPUs come first, so that a healthy one needs no OpenCL driver loaded.
  const Discovery& cuda = search.discover(Backend::cuda);
  if (number < cuda.devices.size() && is_discrete_gpu(cuda.devices[number].info) &&
      search.take(cuda.devices[number]))
    return true;
  const auto physical = number_devices(cuda, search.discover(Backend::opencl));
  return number < physical.size() &&
         std::ranges::any_of(physical[number],
                             [&](const FoundDevice* device) { return search.take(*device); });
}

bool take_from_backend(DeviceSelector& search, const std::string& backend,
                       const std::string& selector) {
  std::string id;
  if (selector != backend) {
    const auto index = parse_unsigned(selector.substr(backend.size() + 1));
    if (!index) {
      throw UsageError(
          fmt::format("device '{0}': write {1} or {1}:N, as in {1}:0", selector, backend));
    }
    id = fmt::format("{}:{}", backend, *index);
  }
  return search.take_any(backend == "cuda" ? Backend::cuda : Backend::opencl,
                         [&](const DeviceInfo& info) { return id.empty() || info.id == id; });
}

bool take_by_name(DeviceSelector& search, const std::string& part) {
  const auto named = [&](const DeviceInfo& info) { return contains(lower_case(info.name), part); };
  return search.take_any(Backend::cuda, named) ||
         (named(host_device().info) && search.take(host_device())) ||
         search.take_any(Backend::opencl, named);
}

// For the selectors that leave the back end open.
bool take_through_opencl(DeviceSelector& search, const std::string& selector) {
  const auto number = parse_unsigned(selector);
  if (selector != "auto" && selector != "gpu" && !number) return false;
  const Discovery& cuda = search.discover(Backend::cuda);
  const auto physical = number_devices(cuda, search.discover(Backend::opencl));
  // Without a number, this is the GPU that CUDA would be used for.
  const std::size_t first =
      number ? *number : local_rank().rank % std::max<std::size_t>(cuda.devices.size(), 1);
  if (first < physical.size() &&
      (number || physical[first].front()->info.backend == Backend::cuda)) {
    for (const FoundDevice* device : physical[first]) {
      if (device->info.backend == Backend::opencl && search.take(*device)) return true;
    }
  }
  return !number && search.take_any(Backend::opencl, selector == "gpu" ? is_gpu : is_real);
}

bool take(DeviceSelector& search, const std::string& selector, const DeviceRequest& request,
          unsigned threads) {
  if (request.prefers_opencl && take_through_opencl(search, selector)) return true;
  if (selector == "auto") return take_automatically(search, request, threads);
  if (selector == "gpu") return take_gpu(search);
  if (selector == "cpu") {
    return search.take(host_device()) ||
           search.take_any(Backend::opencl,
                           [](const DeviceInfo& info) { return info.type == DeviceType::cpu; });
  }
  if (const auto number = parse_unsigned(selector)) return take_number(search, *number);
  const std::string backend = selector.substr(0, selector.find(':'));
  if (backend == "cuda" || backend == "opencl") return take_from_backend(search, backend, selector);
  return take_by_name(search, selector);
}

}  // namespace

std::string effective_selector(const std::string& selector) {
  const std::string given =
      lower_case(trimmed(selector.empty() ? environment("KERNWELL_DEVICE") : selector));
  return given.empty() ? "auto" : given;
}

OpenedDevice select_device(const DeviceRequest& request, unsigned threads,
                           const std::vector<std::string>& excluded) {
  const std::string selector = effective_selector(request.selector);
  DeviceSelector search(request, excluded);
  const bool found = take(search, selector, request, threads);
  search.conclude();
  if (found) return search.taken();
  throw DeviceError(
      fmt::format("no usable device matches '{}'; see `kernwell devices` and `kernwell doctor`{}",
                  selector, search.reasons()));
}

}  // namespace kernwell::detail
