// Gaussian blur as a separable convolution: a 1D filter along the rows, then one down the columns.
// A Plan (plan.hpp) holds the sampled, truncated weights and the border mode for one image size.
// Integer and float samples are summed in floats, optionally with premultiplied alpha or in linear
// light, and integers are rounded once, at the end. kernels/blur_rules.h fixes the order of the
// FMAs, so every device and tiling gives the same bytes; doubles follow kernels/double_rules.h.
// This file checks the layouts and picks the device. The CPU blurs cache-sized tiles with SIMD.
// CUDA and OpenCL fuse both passes in one kernel if the radius is small, and otherwise run two. A
// host image that does not fit the device goes through it in tiles with halos.
#include "blur/cpu/blur.hpp"

#include <fmt/format.h>

#include <kernwell/blur.hpp>
#include <kernwell/error.hpp>
#include <variant>

#include "base/host_array.hpp"
#include "base/parallel.hpp"
#include "blur/device/backend.hpp"
#include "blur/device/check.hpp"
#include "runtime/fallback.hpp"

namespace kernwell {
namespace blur {
namespace {

constexpr std::size_t longest_side = std::size_t{1} << 28;

std::size_t row_samples(const ImageLayout& layout) { return layout.width * layout.channels; }

std::size_t stride_of(const ImageLayout& layout) {
  return layout.row_stride != 0 ? layout.row_stride : row_samples(layout);
}

// The number of samples from the image's first to its last, including row padding.
std::size_t extent_of(const ImageLayout& layout) {
  return (layout.height - 1) * stride_of(layout) + row_samples(layout);
}

// Returns whether there are any pixels.
bool check_layouts(const ImageLayout& source, const ImageLayout& result) {
  if (source.width != result.width || source.height != result.height ||
      source.channels != result.channels)
    throw UsageError("a blur's source and result need the same width, height and channels");
  if (source.channels < 1 || source.channels > 4)
    throw UsageError(fmt::format("an image has 1 to 4 channels, not {}", source.channels));
  if (std::max(source.width, source.height) > longest_side)
    throw UsageError(fmt::format("an image's sides have at most {} pixels", longest_side));
  for (const ImageLayout* layout : {&source, &result}) {
    if (stride_of(*layout) >= row_samples(*layout) &&
        stride_of(*layout) <= PTRDIFF_MAX / (layout->height + 1))
      continue;
    throw UsageError(fmt::format("a row stride of {} does not suit rows of {} samples",
                                 stride_of(*layout), row_samples(*layout)));
  }
  return source.width != 0 && source.height != 0;
}

void check_within(const ImageLayout& layout, std::size_t buffer_size) {
  if (layout.first <= buffer_size && extent_of(layout) <= buffer_size - layout.first) return;
  throw UsageError(fmt::format("an image of {} samples from {} on does not fit a buffer of {}",
                               extent_of(layout), layout.first, buffer_size));
}

template <class T>
bool overlap(const T* first, std::size_t first_size, const T* second, std::size_t second_size) {
  return std::less{}(first, second + second_size) && std::less{}(second, first + first_size);
}

}  // namespace
}  // namespace blur

class GaussianBlur::State {
 public:
  State(BlurOptions options, DeviceRequest request)
      : options_(std::move(options)), device_(std::move(request)) {
    blur::check_options(options_);
  }

  State(BlurOptions options, const Queue& queue)
      : options_(std::move(options)),
        device_(queue.device()),
        queue_(queue),
        was_given_queue_(true) {
    blur::check_options(options_);
  }

  template <class T>
  void blur_on_host(blur::Rows<const T> source, blur::Rows<T> result, const ImageLayout& layout) {
    const blur::Plan& plan = plan_for<T>(layout);
    constexpr bool is_fp64 = std::is_same_v<T, double>;
    if (is_fp64) device_.require_fp64();
    const double seconds = plan.cpu_seconds() * (is_fp64 ? 4 : 1);
    device_.reconsider_for(seconds);
    device_.run(seconds, options_.monitor, [&](const Device& device) {
      if (queue_ && queue_->device().info().id != device.info().id) {
        // Frees what is left of a device that has failed.
        backend_ = {};
        queue_.reset();
      }
      detail::with_threads(device.threads(), [&] {
        if (device.info().backend == Backend::cpu)
          return blur::blur_on_cpu(plan, source, result, options_.monitor);
        if (!queue_) queue_.emplace(device);
        blur::blur_in_tiles(plan, backend<T>(layout), *queue_, source, result, options_.monitor);
      });
    });
  }

  template <class T>
  void blur_on_device(const Buffer<T>& source, const ImageLayout& source_layout, Buffer<T>& result,
                      const ImageLayout& result_layout) {
    if (!was_given_queue_) throw UsageError("to blur buffers, give GaussianBlur their queue");
    const blur::Plan& plan = plan_for<T>(source_layout);
    backend<T>(source_layout)
        .launch(source, result,
                {source_layout.first, blur::stride_of(source_layout), result_layout.first,
                 blur::stride_of(result_layout), plan.x.axis, plan.y.axis, 0, 0, plan.x.axis.length,
                 plan.y.axis.length});
  }

  [[nodiscard]] DeviceInfo device() const {
    const std::optional<Device> current = device_.current();
    return current ? current->info() : DeviceInfo{};
  }

 private:
  template <class T>
  using OwnedBackend = std::unique_ptr<blur::BlurBackend<T>>;

  template <class T>
  const blur::Plan& plan_for(const ImageLayout& layout) {
    if (plan_ && plan_->suits(layout, image::top_level<T>)) return *plan_;
    backend_ = {};
    return plan_.emplace(options_, layout, image::top_level<T>);
  }

  template <class T>
  blur::BlurBackend<T>& backend(const ImageLayout& layout) {
    if (!std::holds_alternative<OwnedBackend<T>>(backend_)) {
      blur::check_device<T>(queue_->device(), options_, layout);
      backend_ = blur::make_backend<T>(*plan_, *queue_);
    }
    return *std::get<OwnedBackend<T>>(backend_);
  }

  BlurOptions options_;
  detail::DeviceWithFallback device_;
  std::optional<Queue> queue_;  // Unset for the native CPU.
  bool was_given_queue_ = false;
  std::optional<blur::Plan> plan_;
  std::variant<std::monostate, OwnedBackend<std::uint8_t>, OwnedBackend<std::uint16_t>,
               OwnedBackend<float>, OwnedBackend<double>>
      backend_;
};

GaussianBlur::GaussianBlur(const BlurOptions& options, DeviceRequest request)
    : state_(std::make_shared<State>(options, std::move(request))) {}

GaussianBlur::GaussianBlur(const BlurOptions& options, const Queue& queue)
    : state_(std::make_shared<State>(options, queue)) {}

template <ImageSample T>
void GaussianBlur::apply(const T* source, const ImageLayout& source_layout, T* result,
                         const ImageLayout& result_layout) {
  if (!blur::check_layouts(source_layout, result_layout)) return;
  blur::Rows<const T> from{source + source_layout.first, blur::stride_of(source_layout)};
  const blur::Rows<T> to{result + result_layout.first, blur::stride_of(result_layout)};
  detail::HostArray<T> copy;
  if (blur::overlap(from.first, blur::extent_of(source_layout), to.first,
                    blur::extent_of(result_layout))) {
    const std::size_t samples = blur::row_samples(source_layout);
    copy = detail::HostArray<T>(samples * source_layout.height);
    for (std::size_t row = 0; row < source_layout.height; ++row)
      std::copy_n(from[row], samples, &copy[row * samples]);
    from = {copy.data(), samples};
  }
  state_->blur_on_host(from, to, source_layout);
}

template <ImageSample T>
void GaussianBlur::apply(const Buffer<T>& source, const ImageLayout& source_layout,
                         Buffer<T>& result, const ImageLayout& result_layout) {
  if (!blur::check_layouts(source_layout, result_layout)) return;
  if (&source == &result) throw UsageError("a blur on a device needs two different buffers");
  blur::check_within(source_layout, source.size());
  blur::check_within(result_layout, result.size());
  state_->blur_on_device(source, source_layout, result, result_layout);
}

DeviceInfo GaussianBlur::device() const { return state_->device(); }

using Layout = const ImageLayout&;
template void GaussianBlur::apply(const std::uint8_t*, Layout, std::uint8_t*, Layout);
template void GaussianBlur::apply(const std::uint16_t*, Layout, std::uint16_t*, Layout);
template void GaussianBlur::apply(const float*, Layout, float*, Layout);
template void GaussianBlur::apply(const double*, Layout, double*, Layout);
template void GaussianBlur::apply(const Buffer<std::uint8_t>&, Layout, Buffer<std::uint8_t>&,
                                  Layout);
template void GaussianBlur::apply(const Buffer<std::uint16_t>&, Layout, Buffer<std::uint16_t>&,
                                  Layout);
template void GaussianBlur::apply(const Buffer<float>&, Layout, Buffer<float>&, Layout);
template void GaussianBlur::apply(const Buffer<double>&, Layout, Buffer<double>&, Layout);

}  // namespace kernwell
