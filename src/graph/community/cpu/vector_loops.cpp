#include "graph/community/cpu/vector_loops.hpp"

#include "base/instruction_set.hpp"

namespace kernwell::graph::cpu {
namespace {

void look_up_each(const std::uint32_t* __restrict table, std::uint32_t* __restrict indices,
                  std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) indices[i] = table[indices[i]];
}

void assign_each(Sweep sweep, VertexRange range, std::uint8_t* __restrict active,
                 std::uint8_t* __restrict sub_rounds) {
  for (std::size_t v = range.first; v < range.end; ++v) {
    const uint sub_round = next_sub_round(static_cast<uint>(v), active[v], sub_rounds[v], sweep);
    sub_rounds[v] = static_cast<std::uint8_t>(sub_round);
    active[v] = sweep.activates_all != 0 ? ALWAYS_ACTIVE : 0;
  }
}

template <class Loop>
auto dispatch(const Loop& loop) {
  return detail::run_with(detail::best_instruction_set(), [&](auto) { return loop(); });
}

}  // namespace

void look_up(const std::uint32_t* table, std::uint32_t* indices, std::size_t count) {
  dispatch([&] { look_up_each(table, indices, count); });
}

void assign_sub_rounds(Sweep sweep, VertexRange range, std::uint8_t* active,
                       std::uint8_t* sub_rounds) {
  dispatch([&] { assign_each(sweep, range, active, sub_rounds); });
}

}  // namespace kernwell::graph::cpu
