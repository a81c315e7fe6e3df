// The subcommands for traversal, ranking and structure: their own flags, and their findings.
#include <cmath>
#include <numeric>

#include "cli/commands.hpp"
#include "cli/graph/analysis.hpp"
#include "cli/graph/source_flags.hpp"
#include "io/output_file.hpp"

namespace kernwell::cli {
namespace {

// A list in braces would copy the columns.
template <class... Columns>
std::vector<Values> moved(Columns... columns) {
  std::vector<Values> all;
  (all.push_back(std::move(columns)), ...);
  return all;
}

void add_convergence(CLI::App& command, Convergence& convergence) {
  command
      .add_option("--tolerance", convergence.tolerance,
                  "The most that a score may be off, relative to the largest")
      ->type_name("X")
      ->capture_default_str();
  add_count(command, "--max-iters,--max-iter", convergence.max_iterations, 1U,
            "Stop after so many iterations, converged or not");
}

template <bool by_weight>
class PathAnalysis final : public Analysis {
 public:
  void add_flags(CLI::App& command) override {
    source_.add_to(command, "The vertex to start from, by its id in the file");
    command.add_flag("--parents,--mark-pred", parents_, "Add the vertex before each on its path");
  }
  [[nodiscard]] bool uses_weights() const override { return by_weight; }
  void check(const GraphFlags& flags) const override { source_.require(flags); }
  void resolve(const GraphFlags& flags, graph::LoadedGraph& loaded) override {
    source_.resolve(flags, loaded);
    if (by_weight && !loaded.csr.lengths.empty())
      loaded.summary.notes.emplace_back(
          "of an edge's rows, a path takes the lightest, and not their sum");
  }

  Findings run(Analyzer& analyzer, const Monitor& monitor) const override {
    if constexpr (by_weight) {
      return findings_of(analyzer.sssp(*source_.vertex, {parents_, monitor}), "distance", HUGE_VAL);
    } else {
      return findings_of(analyzer.bfs(*source_.vertex, {parents_, monitor}), "hops", unreached);
    }
  }

 private:
  template <class Distance>
  Findings findings_of(Paths<Distance> paths, const char* name, Distance none) const {
    const std::uint64_t reached =
        paths.distances.size() -
        static_cast<std::size_t>(std::ranges::count(paths.distances, none));
    Findings findings{paths.run,
                      moved(Values{name, std::move(paths.distances)}),
                      {{"from", source_.id}, {"reached", reached}},
                      {"farthest"}};
    if (parents_) findings.columns.push_back({"parent", std::move(paths.parents), true});
    return findings;
  }

  SourceFlags source_;
  bool parents_ = false;
};

class PageRankAnalysis final : public Analysis {
 public:
  void add_flags(CLI::App& command) override {
    command
        .add_option("--damping,--alpha,--delta", options_.damping, "The chance that a walk goes on")
        ->type_name("X")
        ->capture_default_str();
    command
        .add_option_function<std::string>(
            "--personalization,--personalisation",
            [this](const std::string& name) { file_ = name; },
            "Where walks restart: a list of vertices, or a table with their weights")
        ->type_name("FILE");
    add_convergence(command, options_.convergence);
  }
  [[nodiscard]] bool uses_weights() const override { return true; }

  void check(const GraphFlags& flags) const override {
    Analyzer empty({}, {.selector = "cpu"});
    static_cast<void>(empty.pagerank(options_));
    if (file_ == "-" && flags.input.file == "-")
      throw UsageError("the graph and --personalization both need standard input");
    for (const std::string& output : {flags.output, flags.json_file}) {
      if (!output.empty()) io::protect_input(file_.value_or(""), output);
    }
  }

  void resolve(const GraphFlags&, graph::LoadedGraph& loaded) override {
    if (file_) options_.personalization = weights_ = graph::read_vertex_weights(*file_, loaded.ids);
  }

  Findings run(Analyzer& analyzer, const Monitor& monitor) const override {
    PageRankOptions options = options_;
    options.monitor = monitor;
    PageRank found = analyzer.pagerank(options);
    return {found.run,
            moved(Values{"pagerank", std::move(found.scores)}),
            {{"damping", options.damping},
             {"iterations", std::uint64_t{found.iterations}},
             {"converged", found.converged}},
            {"highest"}};
  }

 private:
  PageRankOptions options_;
  std::optional<std::string> file_;
  std::vector<double> weights_;
};

class HitsAnalysis final : public Analysis {
 public:
  void add_flags(CLI::App& command) override { add_convergence(command, convergence_); }
  [[nodiscard]] bool uses_weights() const override { return true; }

  Findings run(Analyzer& analyzer, const Monitor& monitor) const override {
    Hits found = analyzer.hits({convergence_, monitor});
    return {found.run,
            moved(Values{"hub", std::move(found.hubs)},
                  Values{"authority", std::move(found.authorities)}),
            {{"iterations", std::uint64_t{found.iterations}}, {"converged", found.converged}},
            {"highest", "highest"}};
  }

 private:
  Convergence convergence_;
};

class ComponentAnalysis final : public Analysis {
 public:
  void add_flags(CLI::App& command) override {
    command.add_flag("--strong", strong_, "Each vertex must reach each other along the arcs");
  }
  [[nodiscard]] bool uses_direction() const override { return strong_; }

  Findings run(Analyzer& analyzer, const Monitor& monitor) const override {
    Components found = analyzer.components({strong_, monitor});
    const std::uint64_t count = found.sizes.size();
    found.sizes.resize(std::min<std::size_t>(count, 5));
    return {found.run,
            moved(Values{"component", std::move(found.labels)}),
            {{"strong", strong_}, {"components", count}, {"largest", found.sizes}}};
  }

 private:
  bool strong_ = false;
};

class CoreAnalysis final : public Analysis {
 public:
  [[nodiscard]] bool uses_direction() const override { return false; }

  Findings run(Analyzer& analyzer, const Monitor& monitor) const override {
    Cores found = analyzer.kcore(monitor);
    const std::uint32_t deepest = found.numbers.empty() ? 0 : std::ranges::max(found.numbers);
    const auto members = static_cast<std::uint64_t>(std::ranges::count(found.numbers, deepest));
    return {found.run,
            moved(Values{"core", std::move(found.numbers)}),
            {{"max_core", std::uint64_t{deepest}}, {"in_max_core", members}},
            {"highest"}};
  }
};

class TriangleAnalysis final : public Analysis {
 public:
  [[nodiscard]] bool uses_direction() const override { return false; }

  Findings run(Analyzer& analyzer, const Monitor& monitor) const override {
    Triangles found = analyzer.triangles(monitor);
    const double mean = std::accumulate(found.clustering.begin(), found.clustering.end(), 0.0) /
                        static_cast<double>(std::max<std::size_t>(found.clustering.size(), 1));
    return {found.run,
            moved(Values{"triangles", std::move(found.counts)},
                  Values{"clustering", std::move(found.clustering)}),
            {{"triangles", found.total}, {"clustering", mean}},
            {"most"}};
  }
};

class BetweennessAnalysis final : public Analysis {
 public:
  void add_flags(CLI::App& command) override {
    add_count(command, "--samples", options_.samples, 1U, "Estimate from so many random sources");
    add_count(command, "--seed", options_.seed, std::uint64_t{0}, "Picks the samples")
        ->capture_default_str();
    command.add_flag("--raw", is_raw_, "Count pairs, as igraph does, instead of their share");
    source_.add_to(command, "Count only the paths from this vertex");
  }
  void resolve(const GraphFlags& flags, graph::LoadedGraph& loaded) override {
    if (source_.is_given()) source_.resolve(flags, loaded);
  }

  Findings run(Analyzer& analyzer, const Monitor& monitor) const override {
    BetweennessOptions options = options_;
    if (source_.vertex) options.sources = {&*source_.vertex, 1};
    options.normalized = !is_raw_;
    options.monitor = monitor;
    Betweenness found = analyzer.betweenness(options);
    return {found.run,
            moved(Values{"betweenness", std::move(found.scores)}),
            {{"sources", std::uint64_t{found.sources}}, {"normalized", !is_raw_}},
            {"highest"}};
  }

 private:
  BetweennessOptions options_;
  SourceFlags source_;
  bool is_raw_ = false;
};

}  // namespace

void add_graph_algorithms(CLI::App& app) {
  const auto add = [&](const char* name, const char* gunrocks_name, const char* help,
                       const std::shared_ptr<Analysis>& analysis) {
    CLI::App& command = *app.add_subcommand(name, help);
    if (gunrocks_name != nullptr) command.alias(gunrocks_name);
    add_analysis(command, analysis);
  };
  add("bfs", nullptr, "Count the hops from a vertex to all others",
      std::make_shared<PathAnalysis<false>>());
  add("sssp", nullptr, "Find the weighted distances from a vertex",
      std::make_shared<PathAnalysis<true>>());
  add("pagerank", "pr", "Rank vertices by PageRank", std::make_shared<PageRankAnalysis>());
  add("hits", nullptr, "Rank vertices as hubs and as authorities",
      std::make_shared<HitsAnalysis>());
  add("components", "cc", "Find connected components, weak or strong",
      std::make_shared<ComponentAnalysis>());
  add("kcore", nullptr, "Find each vertex's core number", std::make_shared<CoreAnalysis>());
  add("triangles", "tc", "Count triangles, with clustering coefficients",
      std::make_shared<TriangleAnalysis>());
  add("betweenness", "bc", "Rank vertices by the shortest paths through them",
      std::make_shared<BetweennessAnalysis>());
}

}  // namespace kernwell::cli
