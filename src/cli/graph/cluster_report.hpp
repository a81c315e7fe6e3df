#pragma once

#include <kernwell/communities.hpp>
#include <kernwell/graph_file.hpp>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

#include "graph/io/vertex_ids.hpp"
#include "mpi/communicator.hpp"

namespace kernwell::cli {

// Everything that `louvain` and `leiden` report.
struct ClusterReport {
  struct Result {
    Communities found;  // Of the last run, but with the seconds of all.
    std::vector<double> run_seconds;
    std::optional<std::string> fault;  // Set if it was validated, and empty if it passed.
  };

  std::string algorithm;
  Objective objective = Objective::modularity;
  std::uint64_t seed = 0;
  bool has_searched = false;  // For a resolution.
  ReadSummary graph{};
  std::vector<Result> results{};  // For each resolution.
  std::string largest{};          // From largest_as_text(), or empty.
  double read_seconds = 0;
  double warm_up_seconds = 0;  // Waiting for kernels after the graph was read.
  double write_seconds = 0;
  double total_seconds = 0;
  unsigned threads = 0;
  unsigned ranks = 1;
  std::vector<std::uint64_t> exchanged_bytes{};  // For each level.
  std::uint64_t peak_host_bytes = 0;             // The maximum over the ranks.
  std::vector<std::string> degrees{};

  bool with_passes = false;
  bool with_iterations = false;
  bool with_gunrocks_lines = false;
};

nlohmann::ordered_json as_json(const ClusterReport& report);
std::string as_text(const ClusterReport& report);

std::string largest_as_text(std::span<const CommunitySummary> largest, const graph::VertexIds& ids);

// The keys and the lines that describe a graph as it was read.
nlohmann::ordered_json graph_as_json(std::size_t vertices, const ReadSummary& summary);
std::string graph_as_text(std::size_t vertices, const ReadSummary& summary);

std::vector<std::string> degree_histogram(const CsrGraph& graph, const mpi::Communicator& ranks);

}  // namespace kernwell::cli
