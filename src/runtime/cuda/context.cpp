#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/arithmetic.hpp"
#include "runtime/cuda/nvrtc.hpp"
#include "runtime/cuda/signatures.hpp"
#include "runtime/device_state.hpp"

namespace kernwell::detail::cuda {
namespace {

constexpr std::size_t widest_vector_bytes = 128;  // A long16.

// Uses the device's primary context, which other libraries in the process share, and leaves each
// thread's current context as it found it.
class CudaContext final : public Context {
 public:
  CudaContext(const DeviceInfo& info, Ordinal ordinal, int architecture, Nvrtc nvrtc)
      : label_(label(info)),
        ordinal_(ordinal),
        architecture_(architecture),
        nvrtc_(std::move(nvrtc)) {
    checked(label_, driver_.context_retain, &context_, ordinal_);
  }
  CudaContext(const CudaContext&) = delete;
  CudaContext& operator=(const CudaContext&) = delete;
  ~CudaContext() override { driver_.context_release.call(ordinal_); }

  std::vector<Part> partition(const Partition& /*how*/) override {
    throw DeviceError(label_ + " cannot be partitioned: only OpenCL has sub-devices");
  }

  std::optional<std::uint64_t> free_bytes() override {
    std::size_t free = 0;
    std::size_t total = 0;
    call(driver_.memory_info, &free, &total);
    return free;
  }

  Handle<NativeMemory> allocate(std::size_t bytes) override {
    return create(driver_.memory_allocate, driver_.memory_free, bytes);
  }

  [[nodiscard]] bool has_addresses() const override { return true; }

  Handle<std::byte> allocate_pinned(std::size_t bytes) override {
    return create(driver_.pinned_allocate, driver_.pinned_free, bytes, 0U);
  }

  std::string preamble(Precision precision) override { return Nvrtc::preamble(precision); }

  std::string build_identity(Precision precision) override {
    return fmt::format("NVRTC {} sm_{} {}", nvrtc_.version(), nvrtc_.target(architecture_),
                       fmt::join(options_for(precision), " "));
  }

  std::vector<std::string> options_for(Precision precision) override {
    return Nvrtc::options(precision);
  }

  BuildResult build(const BuildJob& job) override { return nvrtc_.build(job, architecture_); }

  Handle<NativeModule> load(const std::string& binary, Precision /*precision*/) override {
    const std::size_t end = binary.find('\0');
    const std::string cubin = binary.substr(end + 1);  // A copy, for its alignment.
    return std::reinterpret_pointer_cast<NativeModule>(std::make_shared<Module>(Module{
        create(driver_.module_load, driver_.module_unload, cubin.data()), binary.substr(0, end)}));
  }

  LoadedKernel find_kernel(const Handle<NativeModule>& module, const std::string& name) override {
    const auto& [loaded, signatures] = *std::reinterpret_pointer_cast<Module>(module);
    NativeKernel* kernel = nullptr;
    call(driver_.module_kernel, &kernel, loaded.get(), name.c_str());
    return {Handle<NativeKernel>(module, kernel), parameter_bytes(signatures, name)};
  }

  Handle<NativeQueue> create_queue() override {
    constexpr unsigned non_blocking = 1;  // Independent of the host program's default stream.
    return create(driver_.stream_create, driver_.stream_destroy, non_blocking);
  }

  void write(NativeQueue* queue, NativeMemory* to, std::size_t offset,
             std::span<const std::byte> from) override {
    call(driver_.to_device, address(to, offset), from.data(), from.size(), queue);
  }

  void read(NativeQueue* queue, NativeMemory* from, std::size_t offset,
            std::span<std::byte> to) override {
    call(driver_.to_host, to.data(), address(from, offset), to.size(), queue);
  }

  void zero(NativeQueue* queue, NativeMemory* memory, std::size_t bytes) override {
    call(driver_.fill, memory, static_cast<unsigned char>(0), bytes, queue);
  }

  void launch(NativeQueue* queue, NativeKernel* kernel, const LaunchShape& shape,
              std::span<const LaunchArgument> arguments) override {
    constexpr std::size_t max_outer_groups = 65'535;
    if (std::max(shape.groups[1], shape.groups[2]) > max_outer_groups) {
      throw UsageError(
          fmt::format("CUDA takes at most {} groups in dimensions 1 and 2", max_outer_groups));
    }
    // A kernel with excess work-items has no local memory, and learns their number from this size.
    unsigned shared_bytes = shape.excess;
    std::vector<const void*> pointers(arguments.size());
    std::vector<unsigned> offsets;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      const LaunchArgument& argument = arguments[i];
      pointers[i] = argument.value.empty() ? static_cast<const void*>(&argument.memory)
                                           : argument.value.data();
      if (argument.local_bytes == 0) continue;
      offsets.reserve(arguments.size());
      pointers[i] = &offsets.emplace_back(shared_bytes);
      shared_bytes += static_cast<unsigned>(round_up(argument.local_bytes, widest_vector_bytes));
    }
    const auto groups = [&](std::size_t axis) {
      return static_cast<unsigned>(shape.groups.at(axis));
    };
    const Result result =
        in_context(driver_.launch.call, kernel, groups(0), groups(1), groups(2), shape.group[0],
                   shape.group[1], shape.group[2], shared_bytes, queue, pointers.data(), nullptr);
    if (result == invalid_value || result == launch_out_of_resources) {
      throw UsageError(
          fmt::format("{} cannot run the kernel in groups of {} with {} bytes of __local "
                      "arguments; take smaller groups or less local memory",
                      label_, fmt::join(shape.group, " x "), shared_bytes - shape.excess));
    }
    check(result, driver_.launch.name, label_);
  }

  void finish(NativeQueue* queue) override { call(driver_.stream_finish, queue); }

  Handle<NativeEvent> record(NativeQueue* queue) override {
    auto event = create(driver_.event_create, driver_.event_destroy, 0U);
    call(driver_.event_record, event.get(), queue);
    return event;
  }

  void wait_on_host(NativeEvent* event) override { call(driver_.event_wait, event); }

  void wait_on_queue(NativeQueue* queue, NativeEvent* event) override {
    call(driver_.stream_wait, queue, event, 0U);
  }

  double seconds_between(NativeEvent* earlier, NativeEvent* later) override {
    float milliseconds = 0;
    call(driver_.event_milliseconds, &milliseconds, earlier, later);
    return static_cast<double>(milliseconds) / 1e3;
  }

 private:
  struct Module {
    Handle<NativeModule> loaded;
    std::string signatures;
  };
  static std::byte* address(NativeMemory* memory, std::size_t offset) {
    return reinterpret_cast<std::byte*>(memory) + offset;
  }

  template <class Function, class... Arguments>
  Result in_context(Function* function, Arguments... arguments) const noexcept {
    if (const Result pushed = driver_.context_push.call(context_); pushed != success) return pushed;
    const Result result = function(arguments...);
    NativeContext* ours = nullptr;
    const Result popped = driver_.context_pop.call(&ours);
    return result != success ? result : popped;
  }

  template <class Function, class... Arguments>
  void call(const Symbol<Function>& function, Arguments... arguments) const {
    check(in_context(function.call, arguments...), function.name, label_);
  }

  template <class Native, class Create, class... Arguments>
  Handle<Native> create(const Symbol<Create>& make, const Driver::Call<Native*>& release,
                        Arguments... arguments) {
    Native* native = nullptr;
    call(make, &native, arguments...);
    return {native, [this, alive = shared_from_this(), release](Native* done) {
              in_context(release.call, done);
            }};
  }

  const Driver& driver_ = Driver::get();
  std::string label_;
  Ordinal ordinal_;
  int architecture_;
  Nvrtc nvrtc_;
  NativeContext* context_ = nullptr;
};

}  // namespace

std::shared_ptr<Context> open_context(const DeviceInfo& info, Ordinal ordinal, int architecture,
                                      const Nvrtc& nvrtc) {
  return std::make_shared<CudaContext>(info, ordinal, architecture, nvrtc);
}

}  // namespace kernwell::detail::cuda
