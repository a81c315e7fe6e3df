#include "graph/community/device/check.hpp"

#include <random>

#include "base/parallel.hpp"
#include "graph/community/device/backend.hpp"
#include "primitives/advance.hpp"
#include "runtime/known_answer.hpp"

namespace kernwell::graph {
namespace {

// Planted communities with rows of many lengths. Vertex 0 is a hub, too long for one group.
class SampleGraph {
 public:
  explicit SampleGraph(double unit_weight) {
    constexpr std::uint32_t vertices = 1200;
    constexpr std::uint32_t community_size = 100;
    std::vector<std::vector<std::pair<std::uint32_t, double>>> rows(vertices);
    std::minstd_rand random(1);  // NOLINT(*-msc32-c,*-msc51-cpp): the job must repeat.
    const auto link = [&](std::uint32_t a, std::uint64_t b) {
      if (a == b) return;
      const double weight = unit_weight * static_cast<double>(1 + random() % 3);
      rows[a].emplace_back(b, weight);
      rows[b].emplace_back(a, weight);
    };
    for (std::uint32_t v = 1; v < vertices; ++v) {
      link(v, 0);
      const std::uint32_t first = v / community_size * community_size;
      for (std::uint32_t i = 0; i < (v % community_size == 1 ? v / 4 : 3); ++i)
        link(v, first + random() % community_size);
      if (v % 3 == 0) link(v, random() % vertices);
    }
    for (const auto& row : rows) {
      for (const auto& [target, weight] : row) {
        targets_.push_back(target);
        weights_.push_back(weight);
      }
      offsets_.push_back(targets_.size());
    }
  }

  [[nodiscard]] CsrGraph view() const { return {offsets_, targets_, weights_}; }

 private:
  std::vector<std::uint64_t> offsets_{0};
  std::vector<std::uint32_t> targets_;
  std::vector<double> weights_;
};

template <class Offset, class Weight>
bool clusters_as_cpu_does(const Device& device, Method method, const ClusterOptions& given) {
  // Fractions are scaled up to fill 64 bits.
  const SampleGraph sample(sizeof(Weight) == sizeof(std::uint32_t) ? 1 : 0.1);
  const CsrGraph graph = sample.view();
  const GraphSize size{static_cast<std::uint32_t>(graph.vertex_count()), graph.targets.size(),
                       check_and_scale(graph)};
  const FixedGraph<Weight> fixed = to_fixed_point<Weight>(graph, size.scale);
  ClusterOptions options;
  options.objective = given.objective;
  options.resolution = given.objective == Objective::cpm ? 0.005 : 1;
  options.leiden_iterations = 1;
  options.max_iterations = 3;
  const auto labels_from = [&](CommunityBackend& backend) {
    backend.load();
    return optimise(backend, size, method, options, 1).labels;
  };
  return labels_from(*make_device_backend<Offset>(fixed, device, given.advance_mode, {})) ==
         labels_from(*make_cpu_backend(fixed));
}

}  // namespace

template <class Offset, class Weight>
void check_device(const Device& device, Method method, const ClusterOptions& options) {
  const ProgramOptions sizes{.group_size = primitives::row_group_size<Weight>(device.info())};
  detail::require_known_answer(
      device,
      {std::string(method == Method::leiden ? "Leiden" : "Louvain") +
           (options.objective == Objective::cpm ? " with CPM" : ""),
       louvain_programs<Offset, Weight>(options.advance_mode, sizes).all(),
       [&](const Device& checked) {
         return detail::with_threads(
             1, [&] { return clusters_as_cpu_does<Offset, Weight>(checked, method, options); });
       }},
      options.monitor);
}

template void check_device<std::uint32_t, std::uint32_t>(const Device&, Method,
                                                         const ClusterOptions&);
template void check_device<std::uint32_t, std::uint64_t>(const Device&, Method,
                                                         const ClusterOptions&);
template void check_device<std::uint64_t, std::uint64_t>(const Device&, Method,
                                                         const ClusterOptions&);

}  // namespace kernwell::graph
