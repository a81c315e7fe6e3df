#pragma once

#include <iosfwd>
#include <kernwell/communities.hpp>
#include <span>

#include "graph/io/vertex_ids.hpp"

namespace kernwell::graph {

struct SummaryAtResolution {
  double resolution;
  std::vector<CommunitySummary> communities;
};

// A row for each community. With several resolutions, those are the first column. The caller checks
// the stream.
void write_summaries(std::ostream& out, const VertexIds& ids,
                     std::span<const SummaryAtResolution> summaries, char separator);

}  // namespace kernwell::graph
