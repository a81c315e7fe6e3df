#pragma once

#include <string>

#include "render/world.hpp"

namespace kernwell::render {

// The content tells the format. Runs on the caller's threads. Throws FileError.
World read_world(const std::string& path, const Monitor& monitor,
                 size_t most_copied = most_copied_triangles);

}  // namespace kernwell::render
