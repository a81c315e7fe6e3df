// Runs a kernel from squares.cl, which CMakeLists.txt embeds.
#include <iostream>
#include <kernwell/runtime.hpp>

#include "embedded/own_kernels.hpp"

int main() try {
  const kernwell::Device device;
  const kernwell::Program program(device, embedded::own_kernels());
  kernwell::Queue queue(device);

  constexpr std::uint32_t count = 100;
  const auto values = queue.allocate<std::uint32_t>(count);
  queue.launch(program.kernel("squares"), count, values, count);
  std::cout << "99 * 99 = " << queue.download(values).back() << '\n';
} catch (const kernwell::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
