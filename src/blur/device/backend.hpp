#pragma once

#include <algorithm>
#include <memory>

#include "blur/plan.hpp"
#include "runtime/program/program_source.hpp"

namespace kernwell::blur {

#include "blur/kernels/tile_region.h"

// One way to carry out a plan between device buffers.
template <ImageSample T>
class BlurBackend {
 public:
  BlurBackend() = default;
  BlurBackend(const BlurBackend&) = delete;
  BlurBackend& operator=(const BlurBackend&) = delete;
  virtual ~BlurBackend() = default;

  virtual void launch(const Buffer<T>& source, Buffer<T>& result, const TileRegion& region) = 0;
};

// Returns the fastest back end that supports the plan.
template <ImageSample T>
std::unique_ptr<BlurBackend<T>> make_backend(const Plan& plan, const Queue& queue);

template <>
std::unique_ptr<BlurBackend<double>> make_backend(const Plan& plan, const Queue& queue);

// The most scratch memory that a launch allocates for such a source: about one sum per sample.
constexpr std::uint64_t scratch_bytes(std::uint64_t width, std::uint64_t height, unsigned channels,
                                      std::size_t sample_bytes) {
  return std::max(sizeof(float), sample_bytes) * channels * (width + 64) * (height + 6);
}

// The files and defines that the kernels which sum in floats start with.
detail::ProgramSource base_program(const Plan& plan, unsigned group_size);

// Those that make_backend() builds, for samples other than doubles.
std::vector<detail::ProgramSource> programs_for(const Plan& plan, const DeviceInfo& device);

std::size_t sample_bytes(const Plan& plan);

// Takes an image in host memory through a device, in as few tiles as fit its free memory and
// its largest buffer. Throws OutOfMemoryError if not even a small one does.
template <ImageSample T>
void blur_in_tiles(const Plan& plan, BlurBackend<T>& backend, Queue& queue, Rows<const T> source,
                   Rows<T> result, const Monitor& monitor);

}  // namespace kernwell::blur
