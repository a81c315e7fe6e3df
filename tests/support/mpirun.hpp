#pragma once

#include <string>

#include "support/command.hpp"

namespace kernwell::test {

inline bool has_mpirun() {
  return run(Sandbox(), "mpirun --version | grep 'Open MPI'").status == 0;
}

// The start of a command line. Open MPI would otherwise try each kind of network, and wait a second
// between its signals.
inline std::string mpirun(unsigned ranks) {
  return "timeout 120 mpirun --allow-run-as-root --oversubscribe --mca pml ob1 --mca btl "
         "self,vader "
         "--mca odls_base_sigkill_timeout 0 -n " +
         std::to_string(ranks) + " ";
}

}  // namespace kernwell::test
