#include "graph/algorithms/ranking.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace kernwell::graph {

Array<ulong> arc_fractions(DeviceGraph& graph, const CsrGraph& rows, bool are_incoming,
                           const std::function<double(uint source, Offset arc)>& fraction) {
  const CsrGraph& out = graph.host().out();
  detail::HostArray<ulong> fractions(rows.targets.size());
  each_row(rows, [&](std::size_t v) {
    const auto vertex = static_cast<uint>(v);
    for (Offset arc = rows.offsets[v]; arc < rows.offsets[v + 1]; ++arc) {
      const uint source = are_incoming ? rows.targets[arc] : vertex;
      const bool is_elsewhere = are_incoming && out.directed;
      fractions[arc] =
          to_fraction(fraction(source, is_elsewhere ? find_arc(out, source, vertex) : arc));
    }
  });
  return graph.upload(std::move(fractions));
}

std::vector<double> as_distribution(DeviceGraph& graph, const Array<std::int64_t>& scores) {
  const Array<std::int64_t> found = graph.on_host(scores);
  const auto score = [&](std::size_t v) {
    return static_cast<ulong>(std::max<std::int64_t>(found.host[v], 0));
  };
  ulong upper = 0;
  ulong lower = 0;
  for (std::size_t v = 0; v < found.size(); ++v) {
    upper += score(v) >> 32;
    lower += score(v) & 0xFFFFFFFF;
  }
  const double sum = static_cast<double>(upper) * 0x1p32 + static_cast<double>(lower);
  return for_vertices<double>(graph, [&](std::size_t v) {
    return sum != 0 ? static_cast<double>(score(v)) / sum : 1.0 / graph.vertices();
  });
}

void check_convergence(const Convergence& convergence) {
  if (convergence.tolerance >= 1e-10 && convergence.tolerance <= 1) return;
  throw UsageError(
      fmt::format("the tolerance is {}; it must lie from 1e-10 to 1", convergence.tolerance));
}

void report_no_convergence(std::string_view algorithm, const Convergence& convergence,
                           unsigned iterations, const Monitor& monitor) {
  const std::string fact = fmt::format("{} has not converged after {}", algorithm,
                                       detail::counted(iterations, "iteration"));
  if (convergence.max_iterations != 0) return detail::log(monitor, LogLevel::warning, fact);
  throw NotConverged(
      fact +
      "; raise the tolerance, or set the most iterations to get the scores as they are then");
}

}  // namespace kernwell::graph
