// Strongly connected components, after Slota, Rajamanickam and Madduri's Multistep (2014). Real
// graphs have one giant component, which is what a search from one of its vertices reaches both
// forwards and backwards. The rest are small, and may form chains that leave nothing to do in
// parallel, so the host finds them in linear time by Tarjan's algorithm (1972).
#include "graph/algorithms/algorithms.hpp"

namespace kernwell::graph {
namespace {

// Gives each vertex that has no entry in `firsts` the lowest vertex of its component.
class Tarjan {
 public:
  Tarjan(const CsrGraph& rows, std::span<uint> firsts)
      : rows_(rows), firsts_(firsts), places_(firsts.size()) {}

  void search_from(uint root) {
    open(root);
    while (!path_.empty()) {
      Visit& visit = path_.back();
      if (visit.arc == rows_.offsets[visit.vertex + 1]) {
        close();
        continue;
      }
      const uint next = rows_.targets[visit.arc++];
      if (firsts_[next] != NO_VERTEX) continue;
      if (places_[next] == 0) {
        open(next);
      } else {
        visit.lowest_place = std::min(visit.lowest_place, places_[next]);
      }
    }
  }

 private:
  struct Visit {
    uint vertex;
    uint lowest_place;
    Offset arc;
  };

  void open(uint vertex) {
    waiting_.push_back(vertex);
    places_[vertex] = static_cast<uint>(waiting_.size());
    path_.push_back({vertex, places_[vertex], rows_.offsets[vertex]});
  }

  void close() {
    const Visit done = path_.back();
    path_.pop_back();
    if (done.lowest_place != places_[done.vertex]) {
      path_.back().lowest_place = std::min(path_.back().lowest_place, done.lowest_place);
      return;
    }
    const auto members = std::span(waiting_).subspan(done.lowest_place - 1);
    const uint first = std::ranges::min(members);
    for (const uint member : members) firsts_[member] = first;
    waiting_.resize(done.lowest_place - 1);
  }

  const CsrGraph& rows_;
  std::span<uint> firsts_;
  detail::HostArray<uint> places_;  // In `waiting_`, from 1; or 0 before a vertex is opened.
  std::vector<uint> waiting_;
  std::vector<Visit> path_;
};

uint best_connected(const DeviceRows& out, const DeviceRows& in, uint vertices) {
  std::pair<ulong, uint> best{};
  for (uint v = 0; v < vertices; ++v)
    best = std::max(best, {ulong{out.length(v)} * in.length(v), v});
  return best.second;
}

}  // namespace

Components run_strong_components(DeviceGraph& graph) {
  DeviceRows& out = graph.out();
  DeviceRows& in = graph.in();
  const uint pivot = best_connected(out, in, graph.vertices());
  std::vector<uint> firsts = graph.download(find_hops(graph, pivot, out, &in));
  const std::vector<uint> backwards = graph.download(find_hops(graph, pivot, in, &out));
  uint first = NO_VERTEX;
  for (uint v = 0; v < graph.vertices(); ++v) {
    const bool is_member = firsts[v] != NO_VERTEX && backwards[v] != NO_VERTEX;
    if (is_member) first = std::min(first, v);
    firsts[v] = is_member ? first : NO_VERTEX;
  }
  Tarjan tarjan(out.host, firsts);
  for (uint v = 0; v < graph.vertices(); ++v) {
    if (firsts[v] == NO_VERTEX) tarjan.search_from(v);
  }
  graph.end_compute();
  return numbered_components(firsts);
}

}  // namespace kernwell::graph
