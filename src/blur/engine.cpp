// Gaussian filters as separable convolutions: a 1D filter along each axis in turn.
//
// A Plan (plan.hpp) turns the options and a shape into terms, such as the Laplacian's three, and
// each term into passes. Axes are filtered in ascending order, but for the last two of a plain
// filter in floats, which share one pass that filters rows first. A Schedule (schedule.hpp) cuts
// the passes into slabs, so that no widened copy of the array is needed. Integers are rounded once,
// at the end. The rules in kernels/ fix the order of the FMAs, so every device, slab and tile gives
// the same bytes. The CPU filters cache-sized tiles with SIMD. CUDA and OpenCL take a pass in one
// kernel if its radii are small or it filters columns alone, and otherwise in two.
#include "blur/engine.hpp"

#include <kernwell/error.hpp>

#include "base/host_array.hpp"
#include "base/parallel.hpp"
#include "blur/cpu/blur.hpp"
#include "blur/device/device_filter.hpp"
#include "blur/device/tiles.hpp"

namespace kernwell::blur {
namespace {

// The memory from an array's first sample to its last.
std::span<const std::byte> bytes_of(const void* memory, SampleType type, Placement placement,
                                    std::size_t rows, std::size_t row_samples) {
  const std::size_t size = image::sample_bytes(type);
  return {static_cast<const std::byte*>(memory) + placement.first * size,
          ((rows - 1) * std::max(placement.row_stride, row_samples) + row_samples) * size};
}

bool overlap(std::span<const std::byte> a, std::span<const std::byte> b) {
  return std::less{}(a.data(), b.data() + b.size()) && std::less{}(b.data(), a.data() + a.size());
}

detail::HostArray<std::byte> packed_copy(const std::byte* first, const Arrays& arrays,
                                         std::size_t row_stride) {
  const std::size_t size = image::sample_bytes(arrays.source);
  const std::size_t rows = row_stride != 0 ? arrays.shape.front() : 1;
  const std::size_t row_bytes = arrays.samples() / rows * size;
  detail::HostArray<std::byte> copy(rows * row_bytes);
  for (std::size_t row = 0; row < rows; ++row)
    std::copy_n(first + row * row_stride * size, row_bytes, &copy[row * row_bytes]);
  return copy;
}

}  // namespace

Engine::Engine(FilterOptions options, DeviceRequest request)
    : options_(std::move(options)), device_(std::move(request)) {
  check_options(options_);
}

Engine::Engine(FilterOptions options, const Queue& queue)
    : options_(std::move(options)), device_(queue.device()), queue_(queue), was_given_queue_(true) {
  check_options(options_);
}

Engine::~Engine() = default;

void Engine::on_host(const void* source, void* result, const Arrays& arrays, const Window& window) {
  const Plan& plan = plan_for(arrays);
  const std::size_t row = arrays.samples(1);
  const auto given = bytes_of(source, arrays.source, window.source, arrays.shape.front(), row);
  detail::HostArray<std::byte> copy;
  Window own = window;
  if (overlap(given, bytes_of(result, arrays.result, window.result, window.rows.count, row))) {
    copy = packed_copy(given.data(), arrays, window.source.row_stride);
    source = copy.data();
    own.source = {};
  }
  if (plan.in_doubles) device_.require_fp64();
  device_.reconsider_for(plan.cpu_seconds());
  device_.run(plan.cpu_seconds(), options_.monitor, [&](const Device& device) {
    if (queue_ && queue_->device().info().id != device.info().id) {
      // Frees what is left of a device that has failed.
      device_filter_.reset();
      queue_.reset();
    }
    detail::with_threads(device.threads(), [&] {
      if (device.info().backend == Backend::cpu)
        return filter_on_cpu(plan, own, source, result, options_.monitor);
      if (!queue_) queue_.emplace(device);
      filter_in_tiles(device_filter(), plan, own, source, result);
    });
  });
}

void Engine::on_device(const KernelArgument& source, const KernelArgument& result,
                       const Arrays& arrays, const Window& window) {
  if (!was_given_queue_) throw UsageError("to filter buffers, give the constructor their queue");
  device_filter().launch(source, result, arrays, window);
}

DeviceInfo Engine::device() const {
  const std::optional<Device> current = device_.current();
  return current ? current->info() : DeviceInfo{};
}

const Plan& Engine::plan_for(const Arrays& arrays) {
  return plan_ && plan_->arrays == arrays ? *plan_ : plan_.emplace(options_, arrays);
}

DeviceFilter& Engine::device_filter() {
  if (!device_filter_) device_filter_ = std::make_unique<DeviceFilter>(options_, queue_.value());
  return *device_filter_;
}

}  // namespace kernwell::blur
