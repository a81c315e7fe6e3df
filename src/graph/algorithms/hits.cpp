// Kleinberg's HITS ("Authoritative sources in a hyperlinked environment", 1999). Hubs and
// authorities are the leading singular vectors of the weight matrix. Where several tie, as in a
// bipartite graph, they are the limit of his iteration from equal hub scores. That iteration is
// slow on meshes and roads, so this uses Golub and Kahan's bidiagonalisation (1965), which needs
// about the square root of its steps and tells how large the error is. Its vectors are in fixed
// point, and are not stored: a second pass makes the same ones again, and adds them up.
#include <cmath>

#include "embedded/hits_rules.hpp"
#include "graph/algorithms/ranking.hpp"
#include "graph/algorithms/tridiagonal.hpp"

namespace kernwell::graph {
namespace hits {

#include "graph/algorithms/rules/fractions.h"
#include "graph/algorithms/rules/hits.h"

// NOLINTNEXTLINE(misc-use-anonymous-namespace): argument-dependent lookup would miss it there.
static void prefetch(const State& s, uint vertex) { __builtin_prefetch(&s.from[vertex]); }

constexpr Operator filling = KW_OPERATOR(compute, fill);
constexpr Operator multiplying = KW_OPERATOR(sum, add_score, orthogonalise);
constexpr Operator normalising = KW_OPERATOR(compute, normalise);

namespace {

// Twice a bound on the norm of the matrix, whose entries are taken relative to the heaviest.
double norm_bound(DeviceGraph& graph, double heaviest) {
  const CsrGraph& out = graph.host().out();
  auto squares = static_cast<double>(out.weights.empty() ? out.targets.size() : 0);
  for (const double weight : out.weights) squares += weight / heaviest * (weight / heaviest);
  const double by_degrees = static_cast<double>(graph.out().longest) * graph.in().longest;
  return 2 * std::sqrt(std::max(std::min(squares, by_degrees), 1.0));
}

// Takes turns between a vector over the hubs and one over the authorities.
class Bidiagonalisation {
 public:
  explicit Bidiagonalisation(DeviceGraph& graph) : graph_(graph), run_(graph, hits_program()) {
    const std::span weights = graph.host().out().weights;
    const double heaviest = weights.empty() ? 1 : std::max(std::ranges::max(weights), 0x1p-1074);
    const double bound = norm_bound(graph, heaviest);
    run_.step().unit = to_fraction(1 / bound);
    if (weights.empty()) return;
    const auto fraction = [&](uint, Offset arc) { return weights[arc] / heaviest / bound; };
    const auto& both = graph.arc_values("weights", [&]() -> DeviceGraph::ArcValues {
      return {arc_fractions(graph, graph.out().host, false, fraction),
              graph.is_directed() ? arc_fractions(graph, graph.in().host, true, fraction)
                                  : Array<ulong>()};
    });
    weights_ = {both.data(), &both.at(graph.is_directed() ? 1 : 0)};
  }

  // Each of these two adds `part` of the new hub vector to the result.
  void start(double part) {
    run_.bind(none_, hubs_, hubs_, result_);
    run_.step().previous = static_cast<ulong>(0x1p60 / std::sqrt(graph_.vertices()));
    run_.compute(filling);
    normalise_by(0.5, part);
    length_ = 0;
  }
  double next_hubs(double part) {
    return multiply(graph_.out(), *weights_[0], authorities_, hubs_, part);
  }
  double next_authorities() { return multiply(graph_.in(), *weights_[1], hubs_, authorities_, 0); }

  Hits finish() {
    length_ = 0;
    multiply(graph_.in(), *weights_[1], result_, authorities_, 0);
    graph_.end_compute();
    return {as_distribution(graph_, result_), as_distribution(graph_, authorities_)};
  }

 private:
  using Vector = Array<std::int64_t>;

  // Returns the length of the new vector before it was normalised.
  double multiply(DeviceRows& rows, const Array<ulong>& weights, const Vector& from,
                  const Vector& to, double part) {
    run_.bind(weights, from, to, result_);
    run_.step().previous = to_fraction(length_);
    const Tally squares = run_.gather(multiplying, rows);
    length_ = std::sqrt(static_cast<double>(squares.sum) * 0x1p-58 +
                        static_cast<double>(squares.second_sum) * 0x1p-90);
    if (length_ != 0) normalise_by(length_, part);
    return length_;
  }

  void normalise_by(double length, double part) {
    int shift = 0;
    run_.step().factor = to_fraction(std::frexp(1 / length, &shift));
    run_.step().shift = static_cast<uint>(shift);
    run_.step().part = to_fraction(std::abs(part));
    run_.step().sign = part > 0 ? 1 : part < 0 ? -1 : 0;
    run_.compute(normalising);
  }

  DeviceGraph& graph_;
  OperatorsOn<State> run_;
  Array<ulong> none_;
  std::array<const Array<ulong>*, 2> weights_{&none_, &none_};  // Of the out- and in-rows.
  Vector hubs_ = graph_.zeros<std::int64_t>(graph_.vertices());
  Vector authorities_ = graph_.zeros<std::int64_t>(graph_.vertices());
  Vector result_ = graph_.zeros<std::int64_t>(graph_.vertices());
  double length_ = 0;
};

// The error is about the residual over the gap to the next eigenvalue. That gap is only estimated,
// hence the margin.
bool has_converged(const Tridiagonal& matrix, double tolerance) {
  if (matrix.beside.back() == 0) return true;
  const double residual = matrix.beside.back() * matrix.leading_eigenvector().back();
  const double largest = matrix.eigenvalue(0);
  const double gap = matrix.diagonal.size() > 1 ? largest - matrix.eigenvalue(1) : 0;
  return residual <= std::max(1e-4 * tolerance * gap, 1e-13 * largest);
}

}  // namespace
}  // namespace hits

const RuleProgram& hits_program() {
  using namespace hits;
  static const auto program =
      RuleProgram::of<State>(embedded::hits_rules(), {&filling, &multiplying, &normalising});
  return program;
}

Hits run_hits(DeviceGraph& graph, const Convergence& convergence) {
  const unsigned most = convergence.max_iterations != 0 ? convergence.max_iterations : 10'000;
  hits::Bidiagonalisation steps(graph);
  Tridiagonal matrix;
  bool converged = false;
  unsigned iterations = 0;
  steps.start(0);
  for (double beta = 0; !converged && iterations < most;) {
    detail::checkpoint(graph.monitor(), "ranking", 0.5 - 0.5 / (1 + iterations++ / 20.0));
    const double alpha = steps.next_authorities();
    matrix.diagonal.push_back(alpha * alpha + beta * beta);
    beta = steps.next_hubs(0);
    matrix.beside.push_back(alpha * beta);
    // A test costs as much as the matrix is large.
    if (iterations % (1 + iterations / 128) == 0 || alpha * beta == 0)
      converged = hits::has_converged(matrix, convergence.tolerance);
  }
  if (!converged) report_no_convergence("HITS", convergence, iterations, graph.monitor());

  const std::vector<double> parts = matrix.leading_eigenvector();
  steps.start(parts.front());
  for (unsigned i = 1; i < iterations; ++i) {
    detail::checkpoint(graph.monitor(), "ranking", 0.5 + 0.5 * i / iterations);
    steps.next_authorities();
    steps.next_hubs(parts[i]);
  }
  Hits found = steps.finish();
  found.iterations = iterations;
  found.converged = converged;
  return found;
}

}  // namespace kernwell::graph
