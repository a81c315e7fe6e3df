#include <fmt/format.h>

#include <kernwell/error.hpp>
#include <kernwell/gaussian_filter.hpp>

#include "blur/engine.hpp"

namespace kernwell {
namespace {

blur::Arrays checked_arrays(const FilterOptions& options, blur::Arrays arrays) {
  blur::check_arrays(options, arrays);
  if (arrays.shape.empty()) arrays.shape = {1};  // One number.
  return arrays;
}

}  // namespace

class GaussianFilter::State : public blur::Engine {
 public:
  using Engine::Engine;
};

GaussianFilter::GaussianFilter(const FilterOptions& options, DeviceRequest request)
    : engine_(std::make_shared<State>(options, std::move(request))) {}

GaussianFilter::GaussianFilter(const FilterOptions& options, const Queue& queue)
    : engine_(std::make_shared<State>(options, queue)) {}

void GaussianFilter::apply(const void* source, SampleType source_type, void* result,
                           SampleType result_type, const Shape& shape) {
  const blur::Arrays arrays = checked_arrays(engine_->options(), {shape, source_type, result_type});
  if (arrays.samples() != 0) engine_->on_host(source, result, arrays, {{0, arrays.shape.front()}});
}

void GaussianFilter::check_apart(bool is_same_buffer) {
  if (is_same_buffer) throw UsageError("a filter on a device needs two different buffers");
}

void GaussianFilter::apply(const KernelArgument& source, SampleType source_type,
                           const KernelArgument& result, SampleType result_type, const Shape& shape,
                           std::size_t buffer_size) {
  const blur::Arrays arrays = checked_arrays(engine_->options(), {shape, source_type, result_type});
  if (arrays.samples() > buffer_size)
    throw UsageError(fmt::format("an array of {} samples does not fit a buffer of {}",
                                 arrays.samples(), buffer_size));
  if (arrays.samples() != 0)
    engine_->on_device(source, result, arrays, {{0, arrays.shape.front()}});
}

DeviceInfo GaussianFilter::device() const { return engine_->device(); }

}  // namespace kernwell
