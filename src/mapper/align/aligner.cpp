// Seed-and-extend alignment of a batch of reads. A round has four steps. (1) The back end looks up
// each read's seeds and clusters the hits into candidate loci, ranked by votes (kernels/hits.h,
// candidates.h), and chooses the promising ones (choice.h). (2) Those are
// scored by Smith-Waterman in a narrow band. (3) Mate rescue scans the insert range beside a good
// placement that has no good partner. (4) Poor scores are tried again in a wide band. All reads get
// a quick round; a fragment gets a second one, with higher limits, if the MAPQ model finds that its
// true locus may have been missed. A read's placements stay deduplicated and sorted by score. Ties
// are broken by a hash of the read, so no result depends on the batch or on the back end.

#include "mapper/align/aligner.hpp"

#include <boost/range/algorithm_ext/erase.hpp>
#include <utility>

#include "mapper/align/short_reads.hpp"
#include "mapper/align/sort_by_key.hpp"

namespace kernwell::mapper {
namespace {

// Placements whose diagonals are this close count as one.
constexpr ulong same_place = 12;
constexpr std::int64_t widest_rescue = 10'000;
static_assert(widest_rescue + RESCUE_BLOCK < 1 << RESCUE_VOTES_SHIFT);

ulong distance(ulong a, ulong b) { return a > b ? a - b : b - a; }

// Keeps the best placement at each locus, and sorts by score, breaking ties by the read's hash.
void deduplicate(ReadState& state) {
  Placements& placements = state.placements;
  if (placements.size() < 2) return;
  // By locus, then band width, then the band's first diagonal, then votes.
  sort_by_key(placements, [](const CandidateAlignment& placement) {
    const uint column = placement.ending.column;
    return ((placement.locus() * 2 + (placement.band == wide_band ? 1 : 0)) * wide_band +
            (wide_band - 1 - column)) *
               2 * READ_CELLS +
           placement.votes;
  });
  auto kept = placements.begin();
  for (const CandidateAlignment& next :
       std::span(placements.data(), placements.size()).subspan(1)) {
    if (next.locus() - kept->locus() > same_place) {
      *++kept = next;
      continue;
    }
    const CandidateAlignment other =
        next.score() > kept->score() ? std::exchange(*kept, next) : next;
    kept->votes = max(kept->votes, other.votes);
    kept->has_anchored_rescue |= other.has_anchored_rescue;
  }
  placements.erase(kept + 1, placements.end());
  // By falling score, then by the hash's upper bits, as many as fit the key.
  sort_by_key(placements, [&](const CandidateAlignment& placement) {
    constexpr uint score_bits = 15;
    const ulong tie_break = hash64(placement.locus() ^ ulong{state.read.hash} << 32);
    return ~(static_cast<ulong>(placement.score()) << (64 - score_bits) |
             tie_break >> score_bits) >>
           (64 - sort_key_bits);
  });
}

// If a wide-band alignment beats every narrow-band one inside its band, it has extended the one at
// `locus` across a gap. That one is dropped, so that it does not lower MAPQ as a rival.
void drop_subsumed(Placements& placements, ulong locus, int wide_score) {
  const auto is_as_good = [&](const CandidateAlignment& known) {
    return known.band == narrow_band && distance(known.locus(), locus) <= wide_band / 2 &&
           known.score() >= wide_score;
  };
  if (std::ranges::any_of(placements, is_as_good)) return;
  boost::remove_erase_if(placements, [&](const CandidateAlignment& known) {
    return known.band == narrow_band && known.locus() == locus;
  });
}

}  // namespace

struct Aligner::Round {
  SearchLimits limits;
  uint max_anchors;  // How many placements of a read may anchor a mate rescue.
};

Aligner::Aligner(MapperBackend& backend, const PackedReads& reads, const Index& index,
                 const MapOptions& options, const LibraryStats& library)
    : backend_(backend),
      reads_(reads),
      index_(index),
      options_(options),
      library_(library),
      choice_(library.choice()),
      mapq_model_(options.scoring, library, index),
      state_(reads.reads.size()),
      estimates_(reads.reads.size()),
      mates_(reads.reads.size()) {
  backend.load(reads);
  for (std::size_t i = 0; i < state_.size(); ++i) state_[i].read = reads.reads[i];
}

// Each level of thoroughness doubles the work that a read may take.
Aligner::Round Aligner::round(bool is_thorough) const {
  const uint scale = 1U << static_cast<uint>(options_.search.thoroughness);
  if (!is_thorough) return {{4 * scale, 64 * scale, 4 * scale}, scale};
  const uint candidates = max(32 * scale, options_.search.max_reported);
  return {{max(64 * scale, candidates), 32 * candidates, candidates}, 4 * scale};
}

void Aligner::quick_search() {
  std::vector<Fragment> singles(state_.size());
  for (uint read = 0; read < singles.size(); ++read) singles[read].first = read;
  score_candidates(singles, round(false));
  if (index_.reference.is_alt.empty()) return;
  for (ReadState& state : state_) drop_alt_placements(state);
}

void Aligner::place(std::span<const Fragment> fragments, bool are_whole) {
  std::vector<Fragment> singles;
  for (const auto [first, is_pair] : fragments) {
    if (!options_.search.pairs_mates) {
      for (uint read = first; read <= first + (is_pair ? 1 : 0); ++read)
        singles.push_back({read, false});
    } else if (is_pair) {
      mates_[first] = first + 1;
      mates_[first + 1] = first;
    }
  }
  if (!options_.search.pairs_mates) fragments = singles;
  score_candidates(fragments, round(false));
  if (are_whole) search_short_reads();
  complete_round(fragments, round(false));
  std::vector<Fragment> uncertain;
  std::ranges::copy_if(fragments, std::back_inserter(uncertain),
                       [&](Fragment fragment) { return needs_thorough_search(fragment); });
  score_candidates(uncertain, round(true));
  complete_round(uncertain, round(true));
}

// One mismatch more than the best placement has is enough to find its rivals.
void Aligner::search_short_reads() {
  for (const uint mismatches : {1U, 2U}) {
    for (uint read = 0; read < state_.size(); ++read) {
      ReadState& state = state_[read];
      const std::optional<uint> deepest = deepest_search(state.read, index_);
      if (!deepest) continue;
      const bool is_perfect =
          !state.placements.empty() &&
          lost_bases(options_.scoring, state.read.length, state.placements[0].score()) == 0;
      if (mismatches == 2 && (is_perfect || *deepest < 2)) continue;
      state.searched_mismatches = min(mismatches, *deepest);
      const ShortReadLoci found = find_short_read(reads_, read, *state.searched_mismatches, index_);
      state.is_search_complete = found.is_complete;
      for (const ulong locus : found.loci) request(read, locus, narrow_band, READ_CELLS);
    }
    score_requests(narrow_band);
  }
}

// An ALT contig repeats a part of the primary assembly, so as in bwa mem it is no rival to that.
void Aligner::drop_alt_placements(ReadState& state) const {
  const Reference& reference = index_.reference;
  const auto is_on_alt = [&](const CandidateAlignment& placement) -> bool {
    return reference.is_alt[reference.contig_at(placement.diagonal() + placement.ending.row)];
  };
  const auto primary = std::ranges::find_if_not(state.placements, is_on_alt);
  if (primary != state.placements.end() && 2 * primary->score() >= state.placements[0].score())
    boost::remove_erase_if(state.placements, is_on_alt);
}

bool Aligner::needs_thorough_search(Fragment fragment) const {
  for (uint read = fragment.first; read < fragment.end(); ++read) {
    const ReadState& state = state_[read];
    const bool has_seen_all = state.seed_stats.grown_seeds == 0 && state.unscored_votes == 0;
    if (!has_seen_all && estimates_[read].p_missed > 1e-4) return true;
  }
  return false;
}

void Aligner::complete_round(std::span<const Fragment> fragments, const Round& round) {
  if (options_.search.rescues_mates) rescue_mates(fragments, round);
  widen_poor_bands(fragments);
  for (const Fragment fragment : fragments) {
    for (uint read = fragment.first; !index_.reference.is_alt.empty() && read < fragment.end();
         ++read)
      drop_alt_placements(state_[read]);
    const auto estimates = mapq_model_.estimates(state(fragment));
    std::copy_n(estimates.begin(), fragment.end() - fragment.first, &estimates_[fragment.first]);
  }
}

void Aligner::score_candidates(std::span<const Fragment> fragments, const Round& round) {
  std::vector<Query> queries;
  for (const auto [first, is_pair] : fragments) {
    queries.push_back({first, is_pair ? 1 : 0});
    if (is_pair) queries.push_back({first + 1, -1});
  }
  const uint room = round.limits.max_candidates;
  const SeedResults found = backend_.find(queries, round.limits, choice_);
  for (std::size_t i = 0; i < queries.size(); ++i) {
    ReadState& state = state_[queries[i].read];
    state.seed_stats = found.seed_stats[i];
    const std::size_t end = i * room + state.seed_stats.candidates;
    state.unscored_votes =
        state.seed_stats.candidates == room ? votes_in(found.candidates[end - 1]) : 0;
    for (std::size_t j = i * room; j < end; ++j) {
      const ulong candidate = found.candidates[j];
      if (found.is_chosen[j] != 0)
        request(queries[i].read, locus_in(candidate), narrow_band, votes_in(candidate));
      else
        state.unscored_votes = max(state.unscored_votes, votes_in(candidate));
    }
  }
  score_requests(narrow_band);
}

void Aligner::rescue_mates(std::span<const Fragment> fragments, const Round& round) {
  std::vector<Window> windows;
  for (const Fragment fragment : fragments) {
    if (!fragment.is_pair) continue;
    add_windows(fragment.first, fragment.first + 1, round, windows);
    add_windows(fragment.first + 1, fragment.first, round, windows);
  }
  const std::vector<RescueHits> rescue_hits = backend_.scan(windows);
  for (std::size_t i = 0; i < windows.size(); ++i) {
    const auto [best, second] = rescue_hits[i];
    const auto request_at = [&](uint rescue_hit) {
      request(windows[i].read, windows[i].first_locus + (rescue_hit & low_bits(RESCUE_VOTES_SHIFT)),
              narrow_band, 0);
    };
    if (best >> RESCUE_VOTES_SHIFT != 0) request_at(best);
    if (second >> RESCUE_VOTES_SHIFT > best >> RESCUE_VOTES_SHIFT >> 1) request_at(second);
  }
  score_requests(narrow_band);
}

// Adds a rescue window for `mate` beside each good placement of `guide` that lacks a good partner.
void Aligner::add_windows(uint anchor, uint mate, const Round& round,
                          std::vector<Window>& windows) {
  ReadState& own = state_[anchor];
  const ReadState& other = state_[mate];
  if (own.placements.empty() || other.read.length == 0) return;
  const double min_score =
      own.placements.size() == 1 ? 0 : own.placements[0].score() - mapq_model_.margin_for(own, 1e5);
  const auto last_diagonal = static_cast<std::int64_t>(index_.reference.positions());
  const std::int64_t breadth =
      min(library_.longest_insert - library_.shortest_insert, widest_rescue);
  // Seeds do not tell the copies of a tandem repeat apart.
  const bool is_repetitive = 4 * other.seed_stats.frequent_seeds > other.seed_stats.seeds;
  const uint is_same_strand = library_.is_same_strand ? 1 : 0;
  uint anchors = 0;
  for (CandidateAlignment& placement : own.placements) {
    if (placement.score() < min_score || anchors == round.max_anchors) break;
    const ulong least = first_mate_locus(placement.locus(), own.read, other.read.length, choice_);
    const auto suffices = [&, least](const CandidateAlignment& partner) {
      return partner.locus() - least < choice_.inserts &&
             library_.allows(library_.insert_between(own.read, placement.locus(), other.read,
                                                     partner.locus())) &&
             !mapq_model_.is_poor(other.read, partner.score()) &&
             partner.votes > other.unscored_votes;
    };
    if (placement.has_anchored_rescue ||
        (!is_repetitive && std::ranges::any_of(other.placements, suffices)))
      continue;
    placement.has_anchored_rescue = true;
    ++anchors;
    const auto diagonal = static_cast<std::int64_t>(placement.diagonal());
    const std::int64_t first =
        faces_forward(own.read, placement.locus(), is_same_strand)
            ? diagonal + library_.shortest_insert - other.read.length
            : diagonal + own.read.length - library_.shortest_insert - breadth;
    const std::int64_t from = max<std::int64_t>(first, reference_margin - other.read.length);
    const std::int64_t to = min(first + breadth + 1, last_diagonal);
    if (from >= to) continue;
    windows.push_back(
        {locus_at(strand_of_mate(placement.locus(), is_same_strand), static_cast<ulong>(from)),
         static_cast<uint>(to - from), mate});
  }
}

// A poor score may hide a gap that is longer than the narrow band.
void Aligner::widen_poor_bands(std::span<const Fragment> fragments) {
  constexpr std::size_t max_widened = 2;
  for (const Fragment fragment : fragments) {
    for (uint read = fragment.first; read < fragment.end(); ++read) {
      const ReadState& state = state_[read];
      const std::span placements(state.placements.data(), state.placements.size());
      for (const CandidateAlignment& placement :
           placements.first(min(placements.size(), max_widened))) {
        if (!mapq_model_.is_poor(state.read, placement.score())) break;
        if (placement.band == narrow_band)
          request(read, placement.locus(), wide_band, placement.votes);
      }
    }
  }
  score_requests(wide_band);
}

// Queues an alignment at `locus`, unless a band at least as wide has found a placement there.
void Aligner::request(uint read, ulong locus, uint band, uint votes) {
  constexpr ulong well_inside = 4;
  for (CandidateAlignment& known : state_[read].placements) {
    // One unsigned comparison tests the distance on both sides.
    if (known.locus() - (locus - well_inside) > 2 * well_inside || band > known.band) continue;
    known.votes = max(known.votes, votes);
    return;
  }
  requests_.push_back({locus - band / 2, read, votes});
}

void Aligner::score_requests(uint band) {
  const std::vector<AlignmentEnd> endings = backend_.score(requests_, band);
  for (std::size_t i = 0; i < requests_.size(); ++i) {
    const Task& task = requests_[i];
    ReadState& state = state_[task.read];
    if (band == wide_band)
      drop_subsumed(state.placements, task.first_locus + band / 2, endings[i].score);
    if (endings[i].score > 0)
      state.placements.push_back({task.first_locus, band, endings[i], task.votes});
    if (i + 1 == requests_.size() || requests_[i + 1].read != task.read) deduplicate(state);
  }
  requests_.clear();
}

}  // namespace kernwell::mapper
