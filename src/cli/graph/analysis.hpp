// What the subcommands `bfs`, `pagerank` and the like share, from their flags to their report.
#pragma once

#include "cli/graph/findings.hpp"
#include "cli/graph/graph_flags.hpp"

namespace kernwell::cli {

// One subcommand. Its own flags are its members.
class Analysis {
 public:
  Analysis() = default;
  Analysis(const Analysis&) = delete;
  Analysis& operator=(const Analysis&) = delete;
  virtual ~Analysis() = default;

  virtual void add_flags(CLI::App&) {}
  [[nodiscard]] virtual bool uses_direction() const { return true; }
  [[nodiscard]] virtual bool uses_weights() const { return false; }
  // Checks the flags before the graph is read.
  virtual void check(const GraphFlags&) const {}
  // Looks up what the flags name in the graph, and may add to its notes.
  virtual void resolve(const GraphFlags&, graph::LoadedGraph&) {}
  virtual Findings run(Analyzer& analyzer, const Monitor& monitor) const = 0;
};

void add_analysis(CLI::App& command, const std::shared_ptr<Analysis>& analysis);

}  // namespace kernwell::cli
