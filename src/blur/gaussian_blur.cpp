// The blur of one image, which to the engine is an array of rows, pixels and channels.
#include <fmt/format.h>

#include <kernwell/blur.hpp>
#include <kernwell/error.hpp>

#include "blur/engine.hpp"

namespace kernwell {
namespace blur {
namespace {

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
  if (std::max(source.width, source.height) > longest_axis)
    throw UsageError(fmt::format("an image's sides have at most {} pixels", longest_axis));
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
Arrays arrays_of(const ImageLayout& source, const ImageLayout& result) {
  return {{source.height, source.width, source.channels},
          sample_type_of<T>,
          sample_type_of<T>,
          std::max(stride_of(source), stride_of(result)) != row_samples(source)};
}

Window window_of(const ImageLayout& source, const ImageLayout& result) {
  const auto placement = [](const ImageLayout& layout) {
    return Placement{layout.first,
                     layout.row_stride != row_samples(layout) ? layout.row_stride : 0};
  };
  return {{0, source.height}, placement(source), placement(result)};
}

}  // namespace
}  // namespace blur

class GaussianBlur::State : public blur::Engine {
 public:
  using Engine::Engine;
};

GaussianBlur::GaussianBlur(const BlurOptions& options, DeviceRequest request)
    : engine_(std::make_shared<State>(blur::as_filter_options(options), std::move(request))) {}

GaussianBlur::GaussianBlur(const BlurOptions& options, const Queue& queue)
    : engine_(std::make_shared<State>(blur::as_filter_options(options), queue)) {}

template <ImageSample T>
void GaussianBlur::apply(const T* source, const ImageLayout& source_layout, T* result,
                         const ImageLayout& result_layout) {
  if (!blur::check_layouts(source_layout, result_layout)) return;
  engine_->on_host(source, result, blur::arrays_of<T>(source_layout, result_layout),
                   blur::window_of(source_layout, result_layout));
}

template <ImageSample T>
void GaussianBlur::apply(const Buffer<T>& source, const ImageLayout& source_layout,
                         Buffer<T>& result, const ImageLayout& result_layout) {
  if (!blur::check_layouts(source_layout, result_layout)) return;
  if (&source == &result) throw UsageError("a blur on a device needs two different buffers");
  blur::check_within(source_layout, source.size());
  blur::check_within(result_layout, result.size());
  engine_->on_device(KernelArgument(source), KernelArgument(result),
                     blur::arrays_of<T>(source_layout, result_layout),
                     blur::window_of(source_layout, result_layout));
}

DeviceInfo GaussianBlur::device() const { return engine_->device(); }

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
