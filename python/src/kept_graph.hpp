#pragma once

#include <array>
#include <kernwell/graph_algorithms.hpp>
#include <optional>

#include "base/parallel.hpp"
#include "graph/community/clustering.hpp"
#include "graph/host_graph.hpp"

namespace kernwell::python {

// What stands behind kernwell.Graph: a graph that stays on its device between calls. One thread at
// a time may use it. The host's graph must be settled, and outlive this.
class KeptGraph {
 public:
  KeptGraph(const graph::HostGraph& host, const DeviceRequest& request)
      : csr_(host.loaded().csr), request_(request), analyzer_(csr_, request) {}

  Analyzer& analyzer() { return analyzer_; }

  const CsrGraph& rows(bool keeps_direction) {
    if (keeps_direction || !csr_.directed) return csr_;
    if (!undirected_) {
      detail::with_threads(request_.threads, [&] {
        graph::check_graph(csr_);
        built_ = graph::rebuild_csr(csr_, {.weighted = !csr_.weights.empty()});
      });
      undirected_ = built_.view(false);
    }
    return *undirected_;
  }

  graph::Clustering& clustering(bool keeps_direction) {
    const CsrGraph& clustered = rows(keeps_direction);
    auto& kept = clusterings_.at(clustered.directed ? 1 : 0);
    return kept ? *kept : kept.emplace(clustered, request_);
  }

  [[nodiscard]] unsigned threads() const { return request_.threads; }

 private:
  CsrGraph csr_;
  DeviceRequest request_;
  Analyzer analyzer_;
  graph::BuiltCsr built_;
  std::optional<CsrGraph> undirected_;
  std::array<std::optional<graph::Clustering>, 2> clusterings_;
};

}  // namespace kernwell::python
