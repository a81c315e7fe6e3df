#pragma once

#include <array>

#include "mapper/align/library_stats.hpp"
#include "mapper/index/index.hpp"

namespace kernwell::mapper {

constexpr uint highest_quality = 60;

// A read's chosen placement, and the error probabilities that make up its MAPQ.
struct MapqEstimate {
  std::size_t placement = 0;  // An index into ReadState::placements, if the read has any.
  double p_wrong = 1;         // That another of its placements, or none, is right.
  double p_missed = 0;        // That the search has missed the right one.

  // Accounts for one more placement, which is `odds` times as likely as the chosen one.
  void add_rival(double odds);
  [[nodiscard]] uint mapping_quality() const;
};

// The MAPQ model, which mapq.cpp describes.
class MapqModel {
 public:
  MapqModel(const Scoring& scoring, const LibraryStats& library, const Index& index);

  // `mates` is a single read or a pair.
  std::array<MapqEstimate, 2> estimates(std::span<const ReadState> mates);

  // Whether the score is too low to be explained by the library's divergence.
  [[nodiscard]] bool is_poor(const PackedRead& read, int score) const;
  // Whether chance would hardly give a read such a score at any of these many loci, or in the whole
  // reference.
  [[nodiscard]] bool is_significant(const PackedRead& read, int score,
                                    std::optional<double> loci = {}) const;
  // The drop in score that makes a placement `odds` times less likely.
  [[nodiscard]] double margin_for(const ReadState& state, double odds) const;
  // The likelihood ratio that `points` more of score give a placement.
  [[nodiscard]] double odds_for(const ReadState& state, int points) const;
  // The likelihood of the insert size `other`, relative to `insert`.
  [[nodiscard]] double odds_for_insert(std::int64_t insert, std::int64_t other) const;

 private:
  struct Likelihoods {
    std::vector<double> own;     // Each placement's likelihood, relative to the best one's.
    std::vector<double> paired;  // For each, the mate's likelihoods, weighted by insert and summed.
    double chance = 0;           // The likelihood that the read is not from the reference.
    double total = 0;
    std::size_t credible = 0;  // How many placements score above chance. Only these are paired.
  };

  [[nodiscard]] double log_odds_per_point(const ReadState& state) const;
  void weigh_alone(const ReadState& state, Likelihoods& odds) const;
  std::array<std::size_t, 2> weigh_pairs(std::span<const ReadState> mates);
  [[nodiscard]] double p_missed_of(const ReadState& state, std::size_t number) const;

  Scoring scoring_;
  LibraryStats library_;
  Choice choice_;
  double chance_bases_;  // The length of the longest match expected for a random read.
  double loci_;
  double lambda_;          // Karlin and Altschul's.
  double usual_log_odds_;  // Per point, for a read that is no more divergent than its library.
  std::array<Likelihoods, 2> odds_;
  std::vector<ulong> mate_loci_;
};

}  // namespace kernwell::mapper
