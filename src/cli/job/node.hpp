#pragma once

#include <string>

#include "primitives/ranks.hpp"

namespace kernwell::cli {

std::string node_name();

// Unasked, Open MPI 4 pins each of a few ranks to one core, as if it had no threads. This gives it
// its launcher's cores back, and leaves alone what the user asked for. Call it before any thread.
void undo_default_binding();

// Sets detail::node_share().
void share_node(const primitives::Ranks& ranks);

}  // namespace kernwell::cli
