#pragma once

// Which GPU runs which code. An architecture is a number: 86 is sm_86.
namespace kernwell::detail::cuda {

constexpr bool is_jetson(unsigned architecture) {
  return architecture == 32 || architecture == 53 || architecture == 62 || architecture == 72 ||
         architecture == 87 || architecture == 101;
}

// A cubin runs on its own major version with an equal or higher minor. That holds only among
// desktop and server GPUs: a Jetson shares cubins with no other GPU, in either direction.
constexpr bool cubin_runs_on(unsigned built_for, unsigned gpu) {
  if (is_jetson(built_for) || is_jetson(gpu)) return built_for == gpu;
  return built_for / 10 == gpu / 10 && built_for <= gpu;
}

}  // namespace kernwell::detail::cuda
