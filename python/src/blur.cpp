#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <bit>
#include <kernwell/error.hpp>
#include <kernwell/gaussian_filter.hpp>
#include <memory>
#include <mutex>

#include "blur/engine.hpp"
#include "calls.hpp"

namespace kernwell::python {
namespace {

template <class... Traits>
using Packed = nb::ndarray<nb::c_contig, Traits...>;

SampleType sample_type_in(nb::dlpack::dtype dtype) {
  for (std::size_t i = 0; i < image::sample_type_names.size(); ++i) {
    const auto type = static_cast<SampleType>(i);
    auto code = image::range_of(type).first < 0 ? nb::dlpack::dtype_code::Int
                                                : nb::dlpack::dtype_code::UInt;
    if (!image::is_integer(type)) code = nb::dlpack::dtype_code::Float;
    if (dtype.code == static_cast<std::uint8_t>(code) &&
        dtype.bits == 8 * image::sample_bytes(type))
      return type;
  }
  throw UsageError("a filter takes integers, float16, float32 or float64");
}

template <class Source, class Result>
blur::Arrays arrays_of(const Source& source, const Result& result) {
  if (result.size() != source.size())
    throw UsageError("a filter's source and result need the same shape");
  return {{source.shape_ptr(), source.shape_ptr() + source.ndim()},
          sample_type_in(source.dtype()),
          sample_type_in(result.dtype())};
}

GaussianAxis make_axis(std::size_t axis, double sigma, unsigned order, Border border,
                       std::optional<std::size_t> radius, std::optional<double> high_sigma) {
  return {axis, sigma, order, border, radius, high_sigma};
}

FilterOptions make_options(FilterKind kind, std::vector<GaussianAxis> axes, double truncate,
                           double cval, double amount, double scale, std::optional<double> least,
                           std::optional<double> most) {
  FilterOptions options{kind, std::move(axes), truncate, cval, amount, scale, least, most};
  blur::check_options(options);
  return options;
}

void blur_on_host(const Packed<nb::ro, nb::device::cpu>& source,
                  const Packed<nb::device::cpu>& result, FilterOptions options,
                  const std::string& device, unsigned threads, nb::handle listener) {
  const blur::Arrays arrays = arrays_of(source, result);
  run(listener, [&](const Monitor& monitor) {
    options.monitor = monitor;
    GaussianFilter filter(options, DeviceRequest{.selector = device, .threads = threads});
    filter.apply(source.data(), arrays.source, result.data(), arrays.result, arrays.shape);
    keep_started(filter.device());
  });
}

// Blurs another library's arrays. The work goes on a queue of its own, whose pool of scratch memory
// can be reused safely whichever stream the next caller brings.
class CudaBlur {
 public:
  CudaBlur(const Device& device, const FilterOptions& options)
      : queue_(device), engine_(options, queue_) {}

  // Runs in the order of `stream`, and does not wait on the host. The arrays must not overlap.
  void apply(const Packed<nb::ro, nb::device::cuda>& source, const Packed<nb::device::cuda>& result,
             void* stream) {
    const blur::Arrays arrays = arrays_of(source, result);
    blur::check_arrays(engine_.options(), arrays);
    const std::lock_guard lock(mutex_);
    Queue theirs(queue_.device(), CudaStream{stream});
    queue_.wait_for(theirs.record());
    const auto [from, from_placement] = borrow(source);
    const auto [to, to_placement] = borrow(result);
    engine_.on_device(KernelArgument(from), KernelArgument(to), arrays,
                      {{0, arrays.shape.at(0)}, from_placement, to_placement});
    theirs.wait_for(queue_.record());
  }

 private:
  // Rounds a slice's start down to 16 bytes, which is safe since allocations are 256-byte aligned.
  template <class Array>
  std::pair<Buffer<std::byte>, blur::Placement> borrow(const Array& array) {
    auto* const first = const_cast<std::byte*>(static_cast<const std::byte*>(array.data()));
    const std::size_t before = reinterpret_cast<std::uintptr_t>(first) % 16;
    return {queue_.borrow(first - before, before + array.nbytes()),
            blur::Placement{before / array.itemsize()}};
  }

  std::mutex mutex_;
  Queue queue_;
  blur::Engine engine_;
};

// Freeing a blur's memory waits for the GPU.
struct DeleteWithoutGil {
  void operator()(CudaBlur* blur) const {
    const nb::gil_scoped_release release;
    delete blur;
  }
};

struct OwnedCudaBlur {
  std::unique_ptr<CudaBlur, DeleteWithoutGil> blur;
};

void make_cuda_blur(OwnedCudaBlur* self, const std::string& id, const FilterOptions& options,
                    nb::handle listener) {
  std::optional<Device> device;
  run(listener, [&](const Monitor& monitor) {
    keep_started(device.emplace(DeviceRequest{.selector = id, .monitor = monitor}).info());
  });
  new (self) OwnedCudaBlur{{new CudaBlur(device.value(), options), {}}};
}

void blur_on_cuda(OwnedCudaBlur& owned, const Packed<nb::ro, nb::device::cuda>& source,
                  const Packed<nb::device::cuda>& result, std::uintptr_t stream) {
  // Stays on this thread, since the handle may be CUDA's per-thread default stream.
  run_here([&] { owned.blur->apply(source, result, std::bit_cast<void*>(stream)); });
}

}  // namespace

void bind_blur(nb::module_& module) {
  nb::enum_<Border>(module, "Border")
      .value("reflect", Border::reflect)
      .value("mirror", Border::mirror)
      .value("nearest", Border::nearest)
      .value("constant", Border::constant)
      .value("wrap", Border::wrap);
  nb::enum_<FilterKind>(module, "FilterKind")
      .value("gaussian", FilterKind::gaussian)
      .value("gradient_magnitude", FilterKind::gradient_magnitude)
      .value("laplace", FilterKind::laplace)
      .value("difference", FilterKind::difference)
      .value("unsharp_mask", FilterKind::unsharp_mask);
  const auto any = nb::arg();
  const auto or_none = nb::arg().none();
  nb::class_<GaussianAxis>(module, "GaussianAxis")
      .def(nb::new_(&make_axis), any, any, any, any, or_none, or_none);
  nb::class_<FilterOptions>(module, "FilterOptions")
      .def(nb::new_(&make_options), any, any, any, any, any, any, or_none, or_none);
  const auto exact = nb::arg().noconvert();
  module.def("blur", blur_on_host, exact, exact, nb::arg(), nb::arg(), nb::arg(), nb::arg());
  nb::class_<OwnedCudaBlur>(module, "CudaBlur")
      .def("__init__", make_cuda_blur)
      .def("apply", blur_on_cuda, exact, exact, nb::arg());
}

}  // namespace kernwell::python
