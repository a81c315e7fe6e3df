#include "runtime/opencl/context.hpp"

#include <fmt/core.h>

#include <array>
#include <mutex>

#include "runtime/device_state.hpp"
#include "runtime/opencl/build_log.hpp"
#include "runtime/text.hpp"

namespace kernwell::detail::opencl {
namespace {

cl_mem cl(NativeMemory* memory) { return reinterpret_cast<cl_mem>(memory); }
cl_command_queue cl(NativeQueue* queue) { return reinterpret_cast<cl_command_queue>(queue); }
cl_event cl(NativeEvent* event) { return reinterpret_cast<cl_event>(event); }
cl_program cl(NativeModule* module) { return reinterpret_cast<cl_program>(module); }
cl_kernel cl(NativeKernel* kernel) { return reinterpret_cast<cl_kernel>(kernel); }

class OpenClContext final : public Context {
 public:
  OpenClContext(const DeviceInfo& info, const NativeDevice& device)
      : label_(label(info)), device_(device), api_(api(device.platform)), fp64_(info.fp64) {
    const std::array<cl_context_properties, 3> properties{
        CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(device.platform), 0};
    cl_int status = CL_SUCCESS;
    context_ = api_.clCreateContext(properties.data(), 1, &device_.id, nullptr, nullptr, &status);
    check(status, "clCreateContext", label_);
  }
  OpenClContext(const OpenClContext&) = delete;
  OpenClContext& operator=(const OpenClContext&) = delete;
  ~OpenClContext() override { api_.clReleaseContext(context_); }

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
    return {static_cast<std::byte*>(mapped), [this, buffer, queue](std::byte* done) {
              api_.clEnqueueUnmapMemObject(cl(queue.get()), cl(buffer.get()), done, 0, nullptr,
                                           nullptr);
              api_.clFinish(cl(queue.get()));
            }};
  }

  std::string preamble(Precision precision) override {
    std::string text;
    if (precision == Precision::strict) text += "#pragma OPENCL FP_CONTRACT OFF\n";
    if (fp64_) text += "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n";
    if (device_.nvidia_capability >= 50) text += "#define KW_INLINE_PTX\n";
    return text;
  }

  std::string build_identity(Precision precision) override { return options(precision); }

  BuiltModule build(const std::string& source, Precision precision) override {
    const char* text = source.c_str();
    auto module = create<NativeModule>("clCreateProgramWithSource", api_.clCreateProgramWithSource,
                                       api_.clReleaseProgram, context_, 1U, &text, nullptr);
    compile(cl(module.get()), precision, source);
    return {module, binary_of(cl(module.get()))};
  }

  Handle<NativeModule> load(const std::string& binary, Precision precision) override {
    const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
    const std::size_t size = binary.size();
    auto module = create<NativeModule>("clCreateProgramWithBinary", api_.clCreateProgramWithBinary,
                                       api_.clReleaseProgram, context_, 1U, &device_.id, &size,
                                       &bytes, nullptr);
    compile(cl(module.get()), precision, "");
    return module;
  }

  LoadedKernel find_kernel(const Handle<NativeModule>& module, const std::string& name) override {
    auto kernel = create<NativeKernel>("clCreateKernel", api_.clCreateKernel, api_.clReleaseKernel,
                                       cl(module.get()), name.c_str());
    cl_uint count = 0;
    check(api_.clGetKernelInfo(cl(kernel.get()), CL_KERNEL_NUM_ARGS, sizeof count, &count, nullptr),
          "clGetKernelInfo", label_);
    return {std::move(kernel), std::vector<std::size_t>(count)};
  }

  Handle<NativeQueue> create_queue() override {
    return create<NativeQueue>("clCreateCommandQueue", api_.clCreateCommandQueue,
                               api_.clReleaseCommandQueue, context_, device_.id,
                               cl_command_queue_properties{CL_QUEUE_PROFILING_ENABLE});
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

  void launch(NativeQueue* queue, NativeKernel* kernel, std::size_t groups, unsigned group_size,
              std::span<const ArgumentBytes> arguments) override {
    // Arguments live in the kernel object, which threads share, until it is enqueued.
    const std::lock_guard lock(arguments_mutex_);
    for (cl_uint i = 0; i < arguments.size(); ++i) {
      const cl_int status =
          api_.clSetKernelArg(cl(kernel), i, arguments[i].size(), arguments[i].data());
      if (status == CL_INVALID_ARG_SIZE) {
        throw UsageError(fmt::format("argument {} of kernel '{}' does not take {} bytes", i + 1,
                                     name_of(cl(kernel)), arguments[i].size()));
      }
      check(status, "clSetKernelArg", label_);
    }
    const std::size_t local = group_size;
    const std::size_t global = groups * local;
    check(api_.clEnqueueNDRangeKernel(cl(queue), cl(kernel), 1, nullptr, &global, &local, 0,
                                      nullptr, nullptr),
          "clEnqueueNDRangeKernel", label_);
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
  template <class Native, class Object>
  Handle<Native> own(Object* object, cl_int (*release)(Object*)) {
    return {reinterpret_cast<Native*>(object),
            [alive = shared_from_this(), release](Native* done) { release(cl(done)); }};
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
                                context_, flags, bytes, nullptr);
  }

  // Without -w some drivers print a count of warnings to standard error.
  [[nodiscard]] std::string options(Precision precision) const {
    const std::string common = "-cl-std=CL1.2 -w";
    if (precision == Precision::fast) return common + " -cl-fast-relaxed-math";
    // The option is an error on a device that does not announce the ability.
    return common +
           (device_.rounds_divide_and_sqrt ? " -cl-fp32-correctly-rounded-divide-sqrt" : "");
  }

  void compile(cl_program program, Precision precision, std::string_view source) const {
    const cl_int status =
        api_.clBuildProgram(program, 1, &device_.id, options(precision).c_str(), nullptr, nullptr);
    if (status == CL_BUILD_PROGRAM_FAILURE) {
      const std::string log = query_text(
          [&](auto... tail) {
            return api_.clGetProgramBuildInfo(program, device_.id, CL_PROGRAM_BUILD_LOG, tail...);
          },
          "clGetProgramBuildInfo", label_);
      throw CompileError(
          fmt::format("cannot compile for {}:\n{}", label_, with_own_lines(trimmed(log), source)),
          status);
    }
    check(status, "clBuildProgram", label_);
  }

  std::string binary_of(cl_program program) const {
    std::size_t size = 0;
    check(api_.clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr),
          "clGetProgramInfo", label_);
    std::string binary(size, '\0');
    char* bytes = binary.data();
    check(api_.clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof bytes, &bytes, nullptr),
          "clGetProgramInfo", label_);
    return binary;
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

  std::string label_;
  NativeDevice device_;
  const cl_icd_dispatch& api_;
  bool fp64_;
  cl_context context_ = nullptr;
  std::mutex arguments_mutex_;
};

}  // namespace

std::shared_ptr<Context> open_context(const DeviceInfo& info, const NativeDevice& device) {
  return std::make_shared<OpenClContext>(info, device);
}

}  // namespace kernwell::detail::opencl
