#pragma once

#include <string>
#include <string_view>

#include "primitives/ranks.hpp"

// The command as one of the ranks that `mpirun` or `srun` has started. Rank 0 speaks for all.
namespace kernwell::cli {

// Throws UsageError if the ranks' command lines differ, and DeviceError if MPI does not work.
void join_job(const std::string& command_line);
// Just this process, unless it has joined a job.
const primitives::Ranks& job_ranks();

// Prints a line on standard error; in a job, only once if several ranks have it.
void say(std::string_view line);

// The two ways for main() to end. A failure is told, and ends every rank with that status.
void leave_job();
int fail(std::string_view message, int status);

}  // namespace kernwell::cli
