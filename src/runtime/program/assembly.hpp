#pragma once

#include <kernwell/program.hpp>
#include <string>

#include "runtime/context.hpp"
#include "runtime/program/user_source.hpp"

// The text that a compiler sees after its preamble.
namespace kernwell::detail {

// For Kernwell's own kernels: the defines, the core of the dialect, then the files.
std::string assemble_source(const std::vector<SourceFile>& files, const ProgramOptions& options,
                            unsigned group_size);

// In place of a shape, for kernels that take groups of any.
constexpr GroupShape any_group{};

// For a user's: as much of the dialect as the source needs, and on CUDA the source translated.
std::string assemble_user_source(const UserSource& source, Backend backend, GroupShape group);

}  // namespace kernwell::detail
