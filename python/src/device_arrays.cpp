#include "device_arrays.hpp"

#include <fmt/format.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <bit>
#include <map>
#include <mutex>

#include "calls.hpp"

namespace kernwell::python {
namespace {

using Bytes = nb::ndarray<const std::uint8_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
using WritableBytes = nb::ndarray<std::uint8_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

// DLPack calls the default stream 1, and CUDA calls it 0.
bool is_default_stream(std::uintptr_t stream) { return stream <= 1; }

int ordinal_of(const DeviceInfo& info) { return std::stoi(info.id.substr(info.id.find(':') + 1)); }

bool still_works(Queue& queue) try {
  queue.finish();
  return true;
} catch (const DeviceError&) {
  return false;
}

bool is_packed(const nb::ndarray<nb::device::cuda>& array) {
  std::int64_t stride = 1;
  for (std::size_t axis = array.ndim(); axis-- > 0;
       stride *= static_cast<std::int64_t>(array.shape(axis))) {
    if (array.shape(axis) > 1 && array.stride(axis) != stride) return array.size() == 0;
  }
  return true;
}

void allocate(DeviceMemory* self, const std::shared_ptr<SharedQueue>& owner, std::size_t bytes,
              DlpackType dtype) {
  Buffer<std::byte> buffer;
  run_here([&] { buffer = owner->queue.allocate<std::byte>(bytes); });
  new (self) DeviceMemory{owner, std::move(buffer), dlpack_dtype(dtype)};
}

void adopt(DeviceMemory* self, const std::shared_ptr<SharedQueue>& owner, nb::handle capsule) {
  new (self) DeviceMemory(borrow(owner, capsule, 1));
}

// `stream` is the consumer's, which is made to wait for the work so far.
nb::ndarray<nb::device::cuda> lend(nb::handle self, const std::vector<std::size_t>& shape,
                                   std::uintptr_t stream) {
  auto& memory = nb::cast<DeviceMemory&>(self);
  run_here([&] { memory.owner->make_wait(stream); });
  return {memory.owner->queue.address_of(memory.buffer),
          shape.size(),
          shape.data(),
          self,
          nullptr,
          memory.dtype,
          nb::device::cuda::value,
          ordinal_of(memory.owner->info)};
}

void bind_memory(nb::module_& module) {
  nb::class_<DeviceMemory>(module, "DeviceMemory")
      .def("__init__", allocate)
      .def("__init__", adopt)
      .def("_queue", [](const DeviceMemory& memory) { return memory.owner; })
      .def("_lenders_type",
           [](const DeviceMemory& memory) {
             return DlpackType{memory.dtype.code, memory.dtype.bits};
           })
      .def("_lenders_shape",
           [](const DeviceMemory& memory) {
             return std::vector(memory.lender.shape_ptr(),
                                memory.lender.shape_ptr() + memory.lender.ndim());
           })
      .def("_lend", lend, nb::rv_policy::reference)
      .def("_zero",
           [](DeviceMemory& memory) { run_here([&] { memory.owner->queue.zero(memory.buffer); }); })
      .def("_write",
           [](DeviceMemory& memory, const Bytes& from) {
             run_here([&] {
               memory.owner->queue.write(memory.buffer,
                                         std::as_bytes(std::span(from.data(), from.size())));
             });
           })
      .def("_read", [](DeviceMemory& memory, const WritableBytes& to) {
        run_here([&] {
          memory.owner->queue.read(memory.buffer,
                                   std::as_writable_bytes(std::span(to.data(), to.size())));
        });
      });
}

}  // namespace

std::shared_ptr<SharedQueue> SharedQueue::open(const DeviceRequest& request) {
  const Device device(request);
  keep_started(device.info());
  static std::mutex mutex;
  static std::map<std::string, std::weak_ptr<SharedQueue>> by_id;
  const std::lock_guard lock(mutex);
  std::shared_ptr<SharedQueue> shared = by_id[device.info().id].lock();
  if (shared && still_works(shared->queue)) return shared;
  const bool is_cuda = device.info().backend == Backend::cuda;
  shared = std::make_shared<SharedQueue>(
      SharedQueue{is_cuda ? Queue(device, CudaStream{}) : Queue(device), device.info()});
  by_id[device.info().id] = shared;
  return shared;
}

void SharedQueue::wait_for(std::uintptr_t stream) {
  if (!is_default_stream(stream))
    queue.wait_for(Queue(queue.device(), CudaStream{std::bit_cast<void*>(stream)}).record());
}

void SharedQueue::make_wait(std::uintptr_t stream) {
  if (!is_default_stream(stream))
    Queue(queue.device(), CudaStream{std::bit_cast<void*>(stream)}).wait_for(queue.record());
}

DeviceMemory borrow(const std::shared_ptr<SharedQueue>& owner, nb::handle capsule,
                    std::size_t alignment) {
  nb::ndarray<nb::device::cuda> array;
  if (!nb::try_cast(capsule, array, false))
    throw UsageError("an array on a GPU must be writable, and in plain CUDA memory");
  if (owner->info.backend != Backend::cuda || array.device_id() != ordinal_of(owner->info)) {
    throw UsageError(
        fmt::format("an array is on cuda:{0}, and the program on {1}; give Program "
                    "device='cuda:{0}', or copy the array to the host",
                    array.device_id(), owner->info.id));
  }
  if (!is_packed(array))
    throw UsageError("an array on a GPU must be contiguous, in C order; pass a copy that is");
  return {owner,
          owner->queue.borrow(static_cast<std::byte*>(array.data()), array.nbytes(), alignment),
          array.dtype(), array};
}

void bind_device_arrays(nb::module_& module) {
  nb::class_<Event>(module, "Event")
      .def("wait", [](const Event& event) { run_here([&] { event.wait(); }); })
      .def("seconds_since", [](const Event& event, const Event& earlier) {
        double seconds = 0;
        run_here([&] { seconds = event.seconds_since(earlier); });
        return seconds;
      });
  nb::class_<SharedQueue>(module, "SharedQueue")
      .def("device", [](const SharedQueue& shared) { return shared.info.id; })
      .def("finish", [](SharedQueue& shared) { run_here([&] { shared.queue.finish(); }); })
      .def("record", [](SharedQueue& shared) {
        std::optional<Event> event;
        run_here([&] { event = shared.queue.record(); });
        return event.value();
      });
  bind_memory(module);
}

}  // namespace kernwell::python
