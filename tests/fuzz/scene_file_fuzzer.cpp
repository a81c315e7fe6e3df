#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <kernwell/error.hpp>
#include <kernwell/render.hpp>

#include "support/sandbox.hpp"

// Whatever is read must give a picture of finite light. An OBJ file is its own `mtllib input`.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace kernwell;
  static test::Sandbox sandbox;
  try {
    const Scene scene(sandbox.write("input", {reinterpret_cast<const char*>(data), size}), 1);
    const Picture picture = scene.render({.width = 4, .height = 4, .samples = 1}, {"cpu"});
    const auto is_light = [](float level) { return std::isfinite(level) && level >= 0; };
    if (!std::ranges::all_of(picture.colour, is_light)) std::abort();
  } catch (const FileError&) {
    return 0;
  }
  return 0;
}
