#include "runtime/selection.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <kernwell/error.hpp>
#include <optional>
#include <set>

#include "runtime/catalogue.hpp"
#include "runtime/device_state.hpp"
#include "runtime/reporting.hpp"
#include "runtime/text.hpp"

namespace kernwell::detail {
namespace {

// Starting a GPU's driver and context, and closing them again, takes about this long.
constexpr double gpu_start_seconds = 0.5;

bool is_gpu(const DeviceInfo& info) { return info.type == DeviceType::gpu; }

// Tries devices until one opens, and remembers why the others did not.
class Search {
 public:
  explicit Search(const DeviceRequest& request) : request_(request) {}

  bool take(const FoundDevice& device) {
    if (!tried_.insert(&device).second) return false;
    std::string reason = device.info.reason;
    if (device.info.backend == Backend::cpu && !request_.cpu_seconds) {
      reason = "it runs Kernwell's own tools only; kernels need an OpenCL driver such as PoCL";
    } else if (device.info.usable) {
      try {
        taken_ = {device.info, device.open ? device.open() : nullptr};
        log(request_.monitor, LogLevel::debug, "took " + label(device.info));
        return true;
      } catch (const DeviceError& error) {
        reason = error.what();
      }
    }
    gpu_failed_ = gpu_failed_ || is_gpu(device.info);
    ignore(label(device.info) + ": " + reason);
    return false;
  }

  template <class Filter>
  bool take_any(const Discovery& discovery, const Filter& wanted) {
    for (const std::string& note : discovery.notes) ignore(note);
    return std::ranges::any_of(discovery.devices, [&](const FoundDevice& device) {
      return wanted(device.info) && take(device);
    });
  }

  bool take_best_of(const PhysicalDevice& physical) {
    return std::ranges::any_of(physical, [&](const FoundDevice* device) { return take(*device); });
  }

  [[nodiscard]] const OpenedDevice& taken() const { return taken_; }
  [[nodiscard]] bool gpu_failed() const { return gpu_failed_; }
  [[nodiscard]] std::string reasons() const { return fmt::format("{}", fmt::join(reasons_, "")); }

 private:
  void ignore(const std::string& reason) {
    std::string line = "\n  " + reason;
    if (std::ranges::find(reasons_, line) != reasons_.end()) return;
    log(request_.monitor, LogLevel::debug, "ignored " + reason);
    reasons_.push_back(std::move(line));
  }

  const DeviceRequest& request_;
  std::set<const FoundDevice*> tried_;
  std::vector<std::string> reasons_;
  OpenedDevice taken_;
  bool gpu_failed_ = false;
};

bool take_gpu(Search& search) {
  return search.take_any(cuda_devices(), is_gpu) || search.take_any(opencl_devices(), is_gpu);
}

bool take_automatically(Search& search, const DeviceRequest& request, unsigned threads) {
  if (!request.cpu_seconds) {
    return take_gpu(search) || search.take_any(opencl_devices(), [](const DeviceInfo& info) {
      return info.type != DeviceType::simulator;
    });
  }
  if (*request.cpu_seconds / threads < gpu_start_seconds) {
    log(request.monitor, LogLevel::info, "the CPU finishes this job before a GPU would start");
  } else if (take_gpu(search)) {
    return true;
  } else {
    log(request.monitor, search.gpu_failed() ? LogLevel::warning : LogLevel::info,
        "no GPU is usable, so the CPU does the work" + search.reasons());
  }
  return search.take(host_device());
}

bool take_number(Search& search, std::uint64_t number) {
  // CUDA's GPUs come first, so that a healthy one needs no OpenCL driver loaded.
  const Discovery& cuda = cuda_devices();
  if (number < cuda.devices.size() && search.take(cuda.devices[number])) return true;
  const auto physical = number_devices(cuda, opencl_devices());
  return number < physical.size() && search.take_best_of(physical[number]);
}

bool take_from_backend(Search& search, const std::string& backend, const std::string& selector) {
  std::string id;
  if (selector != backend) {
    const auto index = parse_unsigned(selector.substr(backend.size() + 1));
    if (!index) {
      throw UsageError(
          fmt::format("device '{0}': write {1} or {1}:N, as in {1}:0", selector, backend));
    }
    id = fmt::format("{}:{}", backend, *index);
  }
  return search.take_any(backend == "cuda" ? cuda_devices() : opencl_devices(),
                         [&](const DeviceInfo& info) { return id.empty() || info.id == id; });
}

bool take_by_name(Search& search, const std::string& part) {
  const auto named = [&](const DeviceInfo& info) { return contains(lower_case(info.name), part); };
  return search.take_any(cuda_devices(), named) ||
         (named(host_device().info) && search.take(host_device())) ||
         search.take_any(opencl_devices(), named);
}

bool take(Search& search, const std::string& selector, const DeviceRequest& request,
          unsigned threads) {
  if (selector == "auto") return take_automatically(search, request, threads);
  if (selector == "gpu") return take_gpu(search);
  if (selector == "cpu") {
    return search.take(host_device()) ||
           search.take_any(opencl_devices(),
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

OpenedDevice select_device(const DeviceRequest& request, unsigned threads) {
  const std::string selector = effective_selector(request.selector);
  Search search(request);
  if (take(search, selector, request, threads)) return search.taken();
  throw DeviceError(fmt::format("no usable device matches '{}'; `kernwell devices` lists them{}",
                                selector, search.reasons()));
}

}  // namespace kernwell::detail
