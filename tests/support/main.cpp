#include <gtest/gtest.h>

#include <cstdlib>

#include "support/command.hpp"

#ifdef KERNWELL_SANITIZE
// NOLINTBEGIN(*-reserved-identifier,*-identifier-naming): the sanitizers look for these names.
#pragma GCC visibility push(default)
// Drivers and their compilers keep memory until the process ends.
extern "C" const char* __lsan_default_suppressions() {
  return "leak:libpocl\nleak:libLLVM\nleak:libclang\nleak:libnvrtc\n";
}
extern "C" const char* __lsan_default_options() { return "print_suppressions=0"; }
// LLVM gives the thread that loads PoCL its own signal stack, which the sanitizer would unmap.
extern "C" const char* __asan_default_options() { return "use_sigaltstack=0"; }
#pragma GCC visibility pop
// NOLINTEND(*-reserved-identifier,*-identifier-naming)
#endif

int main(int argc, char** argv) {
  constexpr int unless_set = 0;
  setenv("RC_PARAMS", "seed=1 max_success=60", unless_set);
  setenv("XDG_CACHE_HOME", (kernwell::test::binary_folder() / "test-cache").c_str(), unless_set);
  setenv("OCLGRIND_DATA_RACES", "1", 1);
  setenv("OCLGRIND_CHECK_API", "1", 1);
  // Beside other tests, and under the sanitizers, a healthy driver can be very slow.
  setenv("KERNWELL_PROBE_SECONDS", "300", 1);
  for (const char* name : {"KERNWELL_DEVICE", "KERNWELL_MEMORY_LIMIT", "KERNWELL_PROFILE"})
    unsetenv(name);
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
