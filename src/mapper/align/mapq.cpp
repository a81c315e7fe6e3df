// The MAPQ model: MAPQ = -10 log10(p_wrong + p_missed), at most 60. p_wrong is the posterior
// probability that the chosen placement is not the read's origin. A placement's likelihood is
// exponential in its alignment score, at a rate set by the read's divergence. It competes with the
// read's other placements, and with the hypothesis that the read is not from the reference, which
// gets the score of a chance match. For pairs, each likelihood is multiplied by a sum over the
// mate's placements, weighted by the likelihood of the insert size, and the likeliest pair is
// chosen. p_missed is a heuristic for the probability that the search never scored the true locus.
// report.cpp then adds rivals in tandem repeats through add_rival().

#include "mapper/align/mapq.hpp"

#include <cmath>

namespace kernwell::mapper {
namespace {

// The likelihood of a discordant pair, relative to a pair at the median insert size.
constexpr double unpaired_weight = 1e-7;
constexpr double negligible = 1e-14;
constexpr double least_divergence = 0.01;

// The chance of a score of S falls as exp(-lambda S) (Karlin and Altschul, "Methods for assessing
// the statistical significance of molecular sequence features"). A tenth is taken off for gaps.
double lambda_of(const Scoring& scoring) {
  // A conversion makes one more of the 16 pairs of bases score well.
  const double converted = scoring.converts_from != scoring.converts_to ? 1.0 / 16 : 0;
  double low = 0;
  double high = std::log(4.0) / scoring.match;
  for (int step = 0; step < 30; ++step) {
    const double lambda = (low + high) / 2;
    const double mean = std::exp(lambda * scoring.match) / 4 +
                        converted * std::exp(lambda * scoring.conversion) +
                        (0.75 - converted) * std::exp(-lambda * scoring.mismatch);
    (mean < 1 ? low : high) = lambda;
  }
  return 0.9 * low;
}

// The log likelihood ratio per point of score. At a divergence of d, one mismatch costs match +
// mismatch points, and makes a placement 3 (1 - d) / d times less likely.
double log_odds_at(const Scoring& scoring, double divergence) {
  const double d = std::clamp(divergence, least_divergence, 0.3);
  return std::log(3 * (1 - d) / d) / (scoring.match + scoring.mismatch);
}

// 10^(-lead / 10), for a placement that has so many more votes than any unscored candidate.
double odds_against_lead(uint lead) {
  static const auto table = [] {
    std::array<double, READ_CELLS + 1> odds{};
    for (uint i = 0; i < odds.size(); ++i) odds[i] = std::pow(10, -0.1 * i);
    return odds;
  }();
  return table.at(lead);
}

}  // namespace

void MapqEstimate::add_rival(double odds) {
  const double fraction = (1 - p_wrong) * odds;
  p_wrong = (p_wrong + fraction) / (1 + fraction);
}

uint MapqEstimate::mapping_quality() const {
  // By custom a tie has 0, and not the 3 of even odds.
  if (p_wrong > 0.45) return 0;
  if (p_wrong + p_missed < 1e-6) return highest_quality;
  return static_cast<uint>(
      std::lround(std::clamp(-10 * std::log10(p_wrong + p_missed), 0.0, double{highest_quality})));
}

MapqModel::MapqModel(const Scoring& scoring, const LibraryStats& library, const Index& index)
    : scoring_(scoring),
      library_(library),
      choice_(library.choice()),
      chance_bases_(std::log2(2 * static_cast<double>(index.reference.positions())) /
                    (index.shape.is_bisulfite != 0 ? 1.5 : 2)),
      loci_(2 * static_cast<double>(index.reference.positions())),
      lambda_(lambda_of(scoring)),
      usual_log_odds_(log_odds_at(scoring, library.divergence)) {}

bool MapqModel::is_significant(const PackedRead& read, int score,
                               std::optional<double> loci) const {
  constexpr double most_expected = 3e-4;
  return loci.value_or(loci_) * read.length * std::exp(-lambda_ * score) < most_expected;
}

bool MapqModel::is_poor(const PackedRead& read, int score) const {
  const double expected = library_.divergence * read.length;
  return lost_bases(scoring_, read.length, score) > expected + 2.5 * std::sqrt(expected) + 1;
}

double MapqModel::log_odds_per_point(const ReadState& state) const {
  const uint length = state.read.length;
  const double own = lost_bases(scoring_, length, state.placements[0].score()) / length;
  return own <= max(library_.divergence, least_divergence) ? usual_log_odds_
                                                           : log_odds_at(scoring_, own);
}

double MapqModel::margin_for(const ReadState& state, double odds) const {
  return std::log(odds) / log_odds_per_point(state);
}

double MapqModel::odds_for(const ReadState& state, int points) const {
  return std::exp(min(log_odds_per_point(state) * points, 9.0));
}

double MapqModel::odds_for_insert(std::int64_t insert, std::int64_t other) const {
  return (library_.weight_of(other) + unpaired_weight) /
         (library_.weight_of(insert) + unpaired_weight);
}

void MapqModel::weigh_alone(const ReadState& state, Likelihoods& odds) const {
  odds.own.clear();
  odds.credible = 0;
  odds.total = odds.chance = 1;
  if (!state.placements.empty()) {
    const double scale = log_odds_per_point(state);
    const int best = state.placements[0].score();
    odds.total = odds.chance = std::exp(min(scale * (scoring_.match * chance_bases_ - best), 9.0));
    for (const CandidateAlignment& placement : state.placements) {
      const double own =
          placement.score() == best ? 1 : std::exp(scale * (placement.score() - best));
      if (own < negligible) break;
      odds.total += odds.own.emplace_back(own);
      if (placement.score() > scoring_.match * max(chance_bases_, state.read.length / 5.0))
        ++odds.credible;
    }
  }
  odds.paired.assign(odds.own.size(), 0);
}

// Fills in Likelihoods::paired for both mates, and returns the placements of the likeliest pair.
std::array<std::size_t, 2> MapqModel::weigh_pairs(std::span<const ReadState> mates) {
  auto& [first, second] = odds_;
  std::array<std::size_t, 2> chosen{};
  double best = unpaired_weight;
  mate_loci_.clear();
  for (std::size_t j = 0; j < second.credible; ++j)
    mate_loci_.push_back(mates[1].placements[j].locus());
  const std::span<const ulong> loci = mate_loci_;
  for (std::size_t i = 0; i < first.credible; ++i) {
    const ulong locus = mates[0].placements[i].locus();
    // In a repeat there are thousands of pairs, and one comparison rules out nearly all.
    const ulong least = first_mate_locus(locus, mates[0].read, mates[1].read.length, choice_);
    const auto may_fit = [least, inserts = choice_.inserts](ulong other) {
      return other - least < inserts;
    };
    for (auto mate = loci.begin(); (mate = std::find_if(mate, loci.end(), may_fit)) != loci.end();
         ++mate) {
      const auto j = static_cast<std::size_t>(mate - loci.begin());
      const auto insert = library_.insert_between(mates[0].read, locus, mates[1].read, *mate);
      if (!library_.allows(insert)) continue;
      const double weight = library_.weight_of(insert);
      first.paired[i] += weight * second.own[j];
      second.paired[j] += weight * first.own[i];
      if (weight * first.own[i] * second.own[j] <= best) continue;
      best = weight * first.own[i] * second.own[j];
      chosen = {i, j};
    }
  }
  return chosen;
}

// The true locus is missed if its candidate was not aligned (`left_out`), or if all its seeds are
// too frequent to give hits (`hidden`). Both formulas are fitted to simulated reads.
double MapqModel::p_missed_of(const ReadState& state, std::size_t number) const {
  const SeedStats& seed_stats = state.seed_stats;
  if (state.placements.empty()) return 1;
  const CandidateAlignment& placement = state.placements[number];
  if (state.is_search_complete) {
    // A paralogue may lie just past the search's limit. One read in ten is taken to have one.
    const int beyond =
        static_cast<int>(*state.searched_mismatches + 1) * (scoring_.match + scoring_.mismatch);
    return min(0.1 * odds_for(state, scoring_.match * static_cast<int>(state.read.length) - beyond -
                                         placement.score()),
               1.0);
  }
  if (seed_stats.seeds == 0) return 1;
  if (placement.votes <= state.unscored_votes) return 1;
  const double left_out = odds_against_lead(placement.votes - state.unscored_votes) *
                          (seed_stats.grown_seeds + 0.01) / seed_stats.seeds;
  // The seeds of both strands are counted, but only half can match the true locus.
  const double frequent = min(2.0 * seed_stats.frequent_seeds / seed_stats.seeds, 1.0);
  const double hidden =
      is_poor(state.read, placement.score()) ? frequent * frequent : std::pow(frequent, 6) / 10;
  // A short read with too many copies of a seed lies in a repeat that was not searched through.
  return max({left_out, hidden, state.searched_mismatches ? 0.01 : 0.0});
}

std::array<MapqEstimate, 2> MapqModel::estimates(std::span<const ReadState> mates) {
  for (std::size_t i = 0; i < mates.size(); ++i) weigh_alone(mates[i], odds_.at(i));
  const bool is_pair = mates.size() == 2;
  const auto chosen = is_pair ? weigh_pairs(mates) : std::array<std::size_t, 2>{};

  std::array<MapqEstimate, 2> estimates;
  for (std::size_t i = 0; i < mates.size(); ++i) {
    const Likelihoods& odds = odds_.at(i);
    const double apart = is_pair ? unpaired_weight * odds_.at(1 - i).total : 1;
    double right = 0;
    double wrong = odds.chance * apart;
    for (std::size_t j = 0; j < odds.own.size(); ++j)
      (j == chosen.at(i) ? right : wrong) += odds.own[j] * (odds.paired[j] + apart);
    estimates.at(i) = {chosen.at(i), wrong / (right + wrong), p_missed_of(mates[i], chosen.at(i))};
  }
  // A concordant pair is missed only if both mates are, since either would rescue the other.
  if (is_pair && !odds_[0].own.empty() && odds_[0].paired[chosen[0]] > unpaired_weight)
    estimates[0].p_missed = estimates[1].p_missed *= estimates[0].p_missed;
  return estimates;
}

}  // namespace kernwell::mapper
