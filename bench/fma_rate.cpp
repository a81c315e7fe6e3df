// Prints how many fused multiply-adds of floats all cores do in a second, at best.
#include <array>
#include <cstdio>
#include <thread>
#include <vector>

#include "base/host.hpp"
#include "base/reporting.hpp"
#include "blur/cpu/blur.hpp"
#include "blur/cpu/simd.hpp"

namespace {

using namespace kernwell;

constexpr std::size_t turns = 20'000'000;
constexpr std::size_t chains = 12;

// Returns the count.
template <class Simd>
double spin() {
  const volatile float unknown = 0.5F;
  const float weight = unknown;
  const typename Simd::Vector values = weight - typename Simd::Vector{};
  std::array<typename Simd::Vector, chains> sums{};
  for (auto& sum : sums) sum += unknown;
  for (std::size_t turn = 0; turn < turns; ++turn) {
#pragma GCC unroll 12
    for (auto& sum : sums) Simd::add_product(sum, weight, values);
  }
  double count = 0;
#pragma GCC unroll 12
  for (const auto& sum : sums) count += sum[0] > 0 ? turns * Simd::lanes : 0;
  return count;
}

double spin_with_best() {
  return detail::run_with<64>(detail::best_instruction_set(),
                              []<std::size_t Bytes>(detail::VectorBytes<Bytes>) {
                                return spin<blur::cpu::Simd<float, Bytes>>();
                              });
}

}  // namespace

int main() {
  std::vector<double> counts(detail::allowed_cores());
  double best = 0;
  for (int run = 0; run < 5; ++run) {
    detail::Stopwatch clock;
    std::vector<std::jthread> threads(counts.size());
    for (std::size_t i = 0; i < counts.size(); ++i)
      threads[i] = std::jthread([&counts, i] { counts[i] = spin_with_best(); });
    threads.clear();
    best = std::max(best, counts.front() * static_cast<double>(counts.size()) / clock.lap());
  }
  std::printf("%.0f\n", best);
}
