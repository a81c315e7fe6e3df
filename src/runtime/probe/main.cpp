// kernwell-probe: the child process in which a program that uses the library tries out drivers.
// A helper does its work before main(); see helper.hpp.
#include <cstdio>

#include "runtime/probe/helper.hpp"

int main() {
  kernwell::detail::prefer_own_program();  // Makes the linker take the helper's code.
  std::fputs("kernwell-probe is run by the Kernwell library; try `kernwell devices`\n", stderr);
  return 2;
}
