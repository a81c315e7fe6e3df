#pragma once

#include <cstdint>

namespace kernwell::mapper {

enum class InstructionSet { portable, avx2 };

using PortableScores = std::int16_t __attribute__((vector_size(16)));
using Avx2Scores = std::int16_t __attribute__((vector_size(32)));

template <class Vector>
struct VectorChoice {
  using Score = Vector;
};

#ifdef __x86_64__

inline InstructionSet best_instruction_set() {
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2")
             ? InstructionSet::avx2
             : InstructionSet::portable;
}

template <class Job>
[[gnu::target("avx2,bmi,bmi2,popcnt"), gnu::flatten]] void run_with_avx2(const Job& job) {
  job(VectorChoice<Avx2Scores>{});
}

#else

inline InstructionSet best_instruction_set() { return InstructionSet::portable; }

#endif

// Calls job(a VectorChoice), with all that it calls compiled for the instruction set.
template <class Job>
void run_with([[maybe_unused]] InstructionSet set, const Job& job) {
#ifdef __x86_64__
  if (set == InstructionSet::avx2) return run_with_avx2(job);
#endif
  job(VectorChoice<PortableScores>{});
}

}  // namespace kernwell::mapper
