// Runs a kernel of its own on CUDA or OpenCL, whichever this machine has.
#include <iostream>
#include <kernwell/runtime.hpp>
#include <numeric>

constexpr const char* source = R"(
KW_KERNEL void scale_and_add(float factor, __global const float* x, __global float* y, uint count) {
  const size_t i = get_global_id(0);
  if (i < count) y[i] += factor * x[i];
})";

int main() try {
  const kernwell::Device device;
  const kernwell::Program program(device, source);
  kernwell::Queue queue(device);

  constexpr std::uint32_t count = 1000;
  std::vector<float> x(count);
  std::iota(x.begin(), x.end(), 0.0F);
  const auto y = queue.upload(std::vector(count, 1.0F));
  queue.launch(program.kernel("scale_and_add"), count, 2.0F, queue.upload(x), y, count);
  std::cout << "2 * 999 + 1 = " << queue.download(y).back() << " on " << device.info().name << '\n';
} catch (const kernwell::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
