#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <map>
#include <mutex>

#include "base/text.hpp"
#include "runtime/device_state.hpp"
#include "runtime/opencl/api.hpp"
#include "runtime/opencl/compiler.hpp"
#include "runtime/opencl/sub_devices.hpp"

namespace kernwell::detail::opencl {
namespace {

cl_mem cl(NativeMemory* memory) { return reinterpret_cast<cl_mem>(memory); }
cl_command_queue cl(NativeQueue* queue) { return reinterpret_cast<cl_command_queue>(queue); }
cl_event cl(NativeEvent* event) { return reinterpret_cast<cl_event>(event); }
cl_program cl(NativeModule* module) { return reinterpret_cast<cl_program>(module); }
cl_kernel cl(NativeKernel* kernel) { return reinterpret_cast<cl_kernel>(kernel); }

bool is_pocl(const DeviceInfo& info) { return info.platform == "Portable Computing Language"; }

// Asked for a binary, PoCL compiles a generic version of every kernel, which takes most of a first
// run and is never used. So Kernwell caches the source instead, and relies on PoCL's own cache. It
// does the same for a driver whose binaries do not load.
constexpr std::string_view cached_as_source = "source\n";

class OpenClContext final : public Context {
 public:
  // `owner` keeps a sub-device, and what it was split from, alive.
  OpenClContext(DeviceInfo info, const NativeDevice& device, std::shared_ptr<void> owner)
      : info_(std::move(info)), device_(device), owner_(std::move(owner)) {}

  // Made at first use, since a partition can have thousands of parts.
  cl_context context() {
    const std::lock_guard lock(context_mutex_);
    if (context_ != nullptr) return context_.get();
    const std::array<cl_context_properties, 3> properties{
        CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(device_.platform), 0};
    cl_int status = CL_SUCCESS;
    cl_context made =
        api_.clCreateContext(properties.data(), 1, &device_.id, nullptr, nullptr, &status);
    check(status, "clCreateContext", label_);
    context_ = {made, unless_forked(api_.clReleaseContext)};
    return made;
  }

  std::vector<Part> partition(const Partition& how) override {
    std::vector<Part> parts;
    for (const auto& [id, compute_units] : split_device(info_, device_, how)) {
      DeviceInfo info = info_;
      info.compute_units = compute_units;
      auto owner = std::make_shared<std::array<std::shared_ptr<void>, 2>>(
          std::array<std::shared_ptr<void>, 2>{owner_, id});
      parts.push_back({compute_units, std::make_shared<OpenClContext>(
                                          info, NativeDevice{device_.platform, id.get()}, owner)});
    }
    return parts;
  }

  std::optional<std::uint64_t> free_bytes() override { return std::nullopt; }

  Handle<NativeMemory> allocate(std::size_t bytes) override {
    return create_buffer(CL_MEM_READ_WRITE, bytes);
  }

  // Drivers pin a mapped host-side buffer; OpenCL has no plainer way to ask.
  Handle<std::byte> allocate_pinned(std::size_t bytes) override {
    const auto buffer = create_buffer(CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes);
    const auto queue = create_queue();
    cl_int status = CL_SUCCESS;
    void* mapped =
        api_.clEnqueueMapBuffer(cl(queue.get()), cl(buffer.get()), CL_TRUE,
                                CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0, nullptr, nullptr, &status);
    check(status, "clEnqueueMapBuffer", label_);
    return {static_cast<std::byte*>(mapped), unless_forked([this, buffer, queue](std::byte* done) {
              api_.clEnqueueUnmapMemObject(cl(queue.get()), cl(buffer.get()), done, 0, nullptr,
                                           nullptr);
              api_.clFinish(cl(queue.get()));
            })};
  }

  std::string preamble(Precision precision) override { return compiler_.preamble(precision); }

  std::string build_identity(Precision precision) override {
    return fmt::format("{}", fmt::join(compiler_.wanted_options(precision), " "));
  }

  BuildResult build(const BuildJob& job) override {
    if (job.is_trial) return compiler_.attempt(context(), job.source, job.precision, job.options);
    try {
      const Compiler::Built program = compiler_.from_source(context(), job.source, job.precision);
      if (!job.allows_inexact_division)
        compiler_.refuse_inexact_division(context(), job.source, job.precision);
      compiler_.create_kernels(program);
      std::string binary = is_pocl(info_) && !job.is_eager ? "" : compiler_.binary_of(program);
      if (is_pocl(info_) || !loads(binary, job.precision))
        binary = std::string(cached_as_source) + job.source;
      const std::lock_guard lock(last_built_mutex_);
      last_built_ = {binary, job.precision, program};
      return {.built = true, .log = "", .binary = std::move(binary)};
    } catch (const CompileError& error) {
      return {false, error.what(), error.code()};
    }
  }

  Handle<NativeModule> load(const std::string& binary, Precision precision) override {
    if (const std::lock_guard lock(last_built_mutex_);
        last_built_.binary == binary && last_built_.precision == precision)
      return as_module(std::exchange(last_built_, {}).program);
    return as_module(
        binary.starts_with(cached_as_source)
            ? compiler_.from_source(context(), binary.substr(cached_as_source.size()), precision)
            : compiler_.from_binary(context(), binary, precision));
  }

  std::vector<std::string> rejected_options() override { return compiler_.rejected_options(); }

  std::vector<std::string> options_for(Precision precision) override {
    return compiler_.wanted_options(precision);
  }

  FloatClaims float_claims() override { return compiler_.claims(); }

  LoadedKernel find_kernel(const Handle<NativeModule>& module, const std::string& name) override {
    auto kernel = create<NativeKernel>("clCreateKernel", api_.clCreateKernel, api_.clReleaseKernel,
                                       cl(module.get()), name.c_str());
    cl_uint count = 0;
    check(api_.clGetKernelInfo(cl(kernel.get()), CL_KERNEL_NUM_ARGS, sizeof count, &count, nullptr),
          "clGetKernelInfo", label_);
    const auto sizes = [&](cl_kernel_work_group_info property) {
      std::array<std::size_t, 3> values{};
      check(api_.clGetKernelWorkGroupInfo(cl(kernel.get()), device_.id, property, sizeof values,
                                          values.data(), nullptr),
            "clGetKernelWorkGroupInfo", label_);
      return GroupShape{static_cast<unsigned>(values[0]), static_cast<unsigned>(values[1]),
                        static_cast<unsigned>(values[2])};
    };
    return {kernel, std::vector<std::size_t>(count), sizes(CL_KERNEL_WORK_GROUP_SIZE)[0],
            sizes(CL_KERNEL_COMPILE_WORK_GROUP_SIZE)};
  }

  // PoCL aborts when one kernel runs in two queues at once with different grid sizes: it counts the
  // end of one run against the other's code. So on PoCL, all Queues share one native queue.
  Handle<NativeQueue> create_queue() override {
    const std::lock_guard lock(queue_mutex_);
    if (auto shared = shared_queue_.lock()) return shared;
    auto queue = create<NativeQueue>("clCreateCommandQueue", api_.clCreateCommandQueue,
                                     api_.clReleaseCommandQueue, context(), device_.id,
                                     cl_command_queue_properties{CL_QUEUE_PROFILING_ENABLE});
    if (!is_pocl(info_)) return queue;
    // A weak pointer to `queue` itself would keep its deleter, and so this context, for ever.
    Handle<NativeQueue> shared(std::make_shared<Handle<NativeQueue>>(queue), queue.get());
    shared_queue_ = shared;
    return shared;
  }

  void write(NativeQueue* queue, NativeMemory* to, std::size_t offset,
             std::span<const std::byte> from) override {
    check(api_.clEnqueueWriteBuffer(cl(queue), cl(to), CL_FALSE, offset, from.size(), from.data(),
                                    0, nullptr, nullptr),
          "clEnqueueWriteBuffer", label_);
  }

  void read(NativeQueue* queue, NativeMemory* from, std::size_t offset,
            std::span<std::byte> to) override {
    check(api_.clEnqueueReadBuffer(cl(queue), cl(from), CL_FALSE, offset, to.size(), to.data(), 0,
                                   nullptr, nullptr),
          "clEnqueueReadBuffer", label_);
  }

  void zero(NativeQueue* queue, NativeMemory* memory, std::size_t bytes) override {
    const cl_uint pattern = 0;
    const std::size_t width = bytes % sizeof pattern == 0 ? sizeof pattern : 1;
    check(api_.clEnqueueFillBuffer(cl(queue), cl(memory), &pattern, width, 0, bytes, 0, nullptr,
                                   nullptr),
          "clEnqueueFillBuffer", label_);
  }

  void launch(NativeQueue* queue, NativeKernel* kernel, const LaunchShape& shape,
              std::span<const LaunchArgument> arguments) override {
    // Arguments live in the kernel object, which threads share, until it is enqueued.
    const std::lock_guard lock(arguments_mutex_);
    for (cl_uint i = 0; i < arguments.size(); ++i) set_argument(cl(kernel), i, arguments[i]);
    Sizes group{shape.group[0], shape.group[1], shape.group[2]};
    Sizes items{shape.groups[0] * group[0], shape.groups[1] * group[1], shape.groups[2] * group[2]};
    if (shape.excess != 0) items[0] -= group[0];
    if (items[0] != 0) enqueue(cl(queue), cl(kernel), shape.dimensions, nullptr, items, group);
    // The rest runs in groups of one, since some drivers compile again for each size of group.
    if (shape.excess != 0)
      enqueue(cl(queue), cl(kernel), 1, items.data(), {group[0] - shape.excess}, {1});
  }

  void finish(NativeQueue* queue) override { check(api_.clFinish(cl(queue)), "clFinish", label_); }

  Handle<NativeEvent> record(NativeQueue* queue) override {
    cl_event event = nullptr;
    check(api_.clEnqueueMarkerWithWaitList(cl(queue), 0, nullptr, &event),
          "clEnqueueMarkerWithWaitList", label_);
    auto handle = own<NativeEvent>(event, api_.clReleaseEvent);
    // Another queue may wait only for an event whose own queue was flushed.
    check(api_.clFlush(cl(queue)), "clFlush", label_);
    return handle;
  }

  void wait_on_host(NativeEvent* event) override {
    cl_event awaited = cl(event);
    check(api_.clWaitForEvents(1, &awaited), "clWaitForEvents", label_);
  }

  void wait_on_queue(NativeQueue* queue, NativeEvent* event) override {
    cl_event awaited = cl(event);
    check(api_.clEnqueueBarrierWithWaitList(cl(queue), 1, &awaited, nullptr),
          "clEnqueueBarrierWithWaitList", label_);
  }

  double seconds_between(NativeEvent* earlier, NativeEvent* later) override {
    return static_cast<double>(end_nanoseconds(cl(later)) - end_nanoseconds(cl(earlier))) / 1e9;
  }

 private:
  using Sizes = std::array<std::size_t, 3>;

  bool loads(const std::string& binary, Precision precision) try {
    if (!binary.empty())
      compiler_.create_kernels(compiler_.from_binary(context(), binary, precision));
    return !binary.empty();
  } catch (const DeviceError&) {
    return false;
  }

  void set_argument(cl_kernel kernel, cl_uint index, const LaunchArgument& argument) const {
    // The driver takes a buffer as the bytes of its handle.
    const std::span bytes =
        argument.value.empty() ? std::as_bytes(std::span(&argument.memory, 1)) : argument.value;
    const bool is_local = argument.local_bytes != 0;
    const cl_int status = is_local
                              ? api_.clSetKernelArg(kernel, index, argument.local_bytes, nullptr)
                              : api_.clSetKernelArg(kernel, index, bytes.size(), bytes.data());
    if (status == CL_INVALID_ARG_SIZE || status == CL_INVALID_ARG_VALUE) {
      const std::string given = is_local                 ? "local memory"
                                : argument.value.empty() ? "a buffer"
                                                         : counted(bytes.size(), "byte");
      throw UsageError(fmt::format("argument {} of kernel '{}' does not take {}", index + 1,
                                   name_of(kernel), given));
    }
    check(status, "clSetKernelArg", label_);
  }

  void enqueue(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
               const std::size_t* offset, const Sizes& items, const Sizes& group) const {
    const cl_int status = api_.clEnqueueNDRangeKernel(
        queue, kernel, dimensions, offset, items.data(), group.data(), 0, nullptr, nullptr);
    if (status == CL_INVALID_WORK_GROUP_SIZE || status == CL_INVALID_WORK_ITEM_SIZE) {
      throw UsageError(
          fmt::format("{} cannot run kernel '{}' in groups of {}: {}", label_, name_of(kernel),
                      fmt::join(std::span(group).first(dimensions), " x "), status_text(status)));
    }
    check(status, "clEnqueueNDRangeKernel", label_);
  }

  template <class Native, class Object>
  Handle<Native> own(Object* object, cl_int (*release)(Object*)) {
    return {
        reinterpret_cast<Native*>(object),
        unless_forked([alive = shared_from_this(), release](Native* done) { release(cl(done)); })};
  }

  template <class Native, class Create, class Object, class... Arguments>
  Handle<Native> create(const char* call, Create* make, cl_int (*release)(Object*),
                        Arguments... arguments) {
    cl_int status = CL_SUCCESS;
    Object* object = make(arguments..., &status);
    check(status, call, label_);
    return own<Native>(object, release);
  }

  Handle<NativeMemory> create_buffer(cl_mem_flags flags, std::size_t bytes) {
    return create<NativeMemory>("clCreateBuffer", api_.clCreateBuffer, api_.clReleaseMemObject,
                                context(), flags, bytes, nullptr);
  }

  Handle<NativeModule> as_module(const Compiler::Built& program) {
    using Owners = std::pair<std::shared_ptr<Context>, Compiler::Built>;
    return {std::make_shared<Owners>(shared_from_this(), program),
            reinterpret_cast<NativeModule*>(program.get())};
  }

  std::string name_of(cl_kernel kernel) const {
    return query_text(
        [&](auto... tail) {
          return api_.clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, tail...);
        },
        "clGetKernelInfo", label_);
  }

  std::int64_t end_nanoseconds(cl_event event) const {
    cl_ulong time = 0;
    check(
        api_.clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof time, &time, nullptr),
        "clGetEventProfilingInfo", label_);
    return static_cast<std::int64_t>(time);
  }

  DeviceInfo info_;
  NativeDevice device_;
  std::shared_ptr<void> owner_;
  std::string label_ = label(info_);
  const cl_icd_dispatch& api_ = api(device_.platform);
  Compiler compiler_{device_, info_};
  std::mutex context_mutex_;
  std::shared_ptr<_cl_context> context_;
  // Saves building twice where a program is built and loaded in one process, as in the self-test.
  struct LastBuilt {
    std::optional<std::string> binary;
    Precision precision = Precision::strict;
    Compiler::Built program;
  } last_built_;
  std::mutex last_built_mutex_;
  std::mutex arguments_mutex_;
  std::mutex queue_mutex_;
  std::weak_ptr<NativeQueue> shared_queue_;
};

// On PoCL all Devices share a context, and so its one queue.
std::shared_ptr<OpenClContext> context_for(const DeviceInfo& info, const NativeDevice& device) {
  static std::mutex mutex;
  static std::map<cl_device_id, std::weak_ptr<OpenClContext>> shared;
  const std::lock_guard lock(mutex);
  if (auto known = shared[device.id].lock()) return known;
  auto made = std::make_shared<OpenClContext>(info, device, nullptr);
  if (is_pocl(info)) shared[device.id] = made;
  return made;
}

}  // namespace

std::shared_ptr<Context> open_context(const DeviceInfo& info, const NativeDevice& device) {
  const cl_icd_dispatch& driver = api(device.platform);
  if (driver.clEnqueueFillBuffer == nullptr || driver.clEnqueueMarkerWithWaitList == nullptr ||
      driver.clEnqueueBarrierWithWaitList == nullptr) {
    throw DeviceError("its driver lacks functions of OpenCL 1.2; update it");
  }
  auto opened = context_for(info, device);
  opened->context();
  return opened;
}

}  // namespace kernwell::detail::opencl
