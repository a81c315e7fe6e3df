#include "graph/operators/operators.hpp"

namespace kernwell::graph {

Operators::Operators(DeviceGraph& graph, const RuleProgram& rules, bool is_serial)
    : graph_(graph),
      backend_(graph.is_on_cpu() ? make_cpu_operators(graph, bound, is_serial)
                                 : make_device_operators(graph, bound, rules)) {}

void Operators::filter(const Operator& rule, Frontier& into) {
  into.move_on(backend_->filter(rule, nullptr, graph_.vertices(), into));
}

void Operators::filter(const Operator& rule, const Frontier& from, Frontier& into) {
  into.move_on(backend_->filter(rule, &from, from.now.count, into));
}

void Operators::start_from(uint vertex, Frontier& frontier) {
  if (graph_.is_on_cpu()) {
    frontier.ring.host[0] = vertex;
  } else {
    graph_.queue().write(frontier.ring.device, {&vertex, 1});
  }
  const uint arcs = frontier.rows->length(vertex);
  const DeviceRows* reverse = frontier.reverse_rows;
  frontier.now = {0, 1, 0, std::max(arcs, reverse != nullptr ? reverse->length(vertex) : 0), arcs};
  frontier.has_bitmap = false;
}

void Operators::advance(const Operator& push, Frontier& frontier) {
  frontier.move_on(frontier.now.arcs != 0 ? backend_->push(push, frontier) : Slice{});
}

ulong Operators::traverse(const Traversal& how, Frontier& frontier) {
  constexpr std::uint64_t pull_advantage = 15;  // Beamer's alpha.
  const bool may_pull = how.pull != nullptr && how.reverse_rows != nullptr;
  // Arcs of small frontiers are not subtracted, which only makes a pull less likely.
  std::uint64_t unexplored = frontier.rows->host.targets.size();
  if (how.levels != nullptr) how.levels->clear();
  uint ungathered = 1;
  ulong visits = 0;
  for (uint first = frontier.now.first; !frontier.empty() && visits <= how.most_visits;
       visits += frontier.now.first - std::exchange(first, frontier.now.first)) {
    if (graph_.monitor().stop.stop_requested()) throw Stopped();
    if (backend_->push_while_small(how.push, frontier, how.levels)) {
      frontier.has_bitmap = false;
      continue;
    }
    if (how.levels != nullptr) how.levels->push_back({frontier.now.first, frontier.now.longest});
    unexplored -= std::min(unexplored, frontier.now.arcs);
    // A pull looks at every vertex. Counting those keeps its cost in step with the frontier's arcs.
    if (may_pull && frontier.now.arcs * pull_advantage > unexplored + graph_.vertices()) {
      pull(how, frontier);
      continue;
    }
    // Once a level has gone without its gather, all later ones wait for the end.
    const auto next =
        how.gather != nullptr && frontier.now.depth == ungathered
            ? backend_->gather_and_push(*how.gather, *how.reverse_rows, how.push, frontier)
            : std::nullopt;
    next ? frontier.move_on(*next) : advance(how.push, frontier);
    ungathered += next ? 1 : 0;
  }
  if (how.levels != nullptr) how.levels->push_back({frontier.now.first, 0});
  if (how.gather == nullptr) return visits;
  backend_->gather_levels(*how.gather, *how.reverse_rows, frontier, *how.levels, ungathered, 1,
                          frontier.now.depth - ungathered);
  return visits;
}

void Operators::pull(const Traversal& how, Frontier& frontier) {
  for (Array<uint>& bitmap : frontier.bitmaps) {
    if (bitmap.size() == 0) bitmap = graph_.allocate<uint>(graph_.vertices() / 32 + 1);
  }
  backend_->prepare_bitmaps(frontier);
  frontier.move_on(backend_->pull(*how.pull, frontier, *how.reverse_rows));
  std::swap(frontier.bitmaps[0], frontier.bitmaps[1]);
  frontier.has_bitmap = true;
}

void Operators::gather_inwards(const Operator& rule, DeviceRows& rows, const Frontier& frontier,
                               std::span<const Level> levels) {
  const auto deepest = static_cast<uint>(levels.size() - 2);
  backend_->gather_levels(rule, rows, frontier, levels, deepest, -1, deepest);
}

}  // namespace kernwell::graph
