#include "mapper/align/report.hpp"

#include <utility>

#include "mapper/align/tandem_repeats.hpp"
#include "mapper/align/traceback_batch.hpp"

namespace kernwell::mapper {
namespace {

bool starts_alike(const Alignment& a, const Alignment& b) {
  return a.contig == b.contig && a.position == b.position && a.is_reverse == b.is_reverse;
}

class Reporter {
 public:
  Reporter(const Aligner& aligner, const PackedReads& reads, const Reference& reference,
           const MapOptions& options)
      : aligner_(aligner),
        reads_(reads),
        reference_(reference),
        options_(options),
        reader_(reference, reads, options.scoring),
        mapped_(reads.reads.size()) {}

  std::vector<MappedRead> run(MapperBackend& backend) {
    for (uint read = 0; read < mapped_.size(); ++read) choose(read);
    chosen_.run(backend, reference_, [&](const Traced& traced) {
      traced.is_primary ? take_primary(traced) : take_secondary(traced);
    });
    clipped_.run(backend, reference_, [&](const Traced& traced) { take_longer(traced); });
    for (MappedRead& mapped : mapped_) select_secondaries(mapped);
    return std::move(mapped_);
  }

 private:
  [[nodiscard]] const ReadState& state(uint read) const { return aligner_.state({read})[0]; }
  [[nodiscard]] int top_score(uint read) const { return state(read).placements[0].score(); }
  [[nodiscard]] const CandidateAlignment& primary(uint read) const {
    return state(read).placements[aligner_.estimate(read).placement];
  }
  [[nodiscard]] bool is_worth_a_record(uint read, int score) const {
    return !options_.search.reports_only_best || score >= top_score(read);
  }

  void choose(uint read) {
    const Placements& placements = state(read).placements;
    if (placements.empty()) return;
    Confidence& confidence = mapped_[read].confidence;
    confidence.best_places = static_cast<uint>(
        std::ranges::count(placements, top_score(read), &CandidateAlignment::score));
    if (placements.size() > 1)
      confidence.rival_score = placements[aligner_.estimate(read).placement == 0 ? 1 : 0].score();
    chosen_.add(read, primary(read), true);
    for (uint reported = 1; const CandidateAlignment& other : placements) {
      if (reported == options_.search.max_reported || !is_worth_a_record(read, other.score()))
        return;
      if (&other == &primary(read)) continue;
      chosen_.add(read, other, false);
      ++reported;
    }
  }

  // Returns nothing if the alignment fails an output filter.
  [[nodiscard]] std::optional<Alignment> alignment_of(const Traced& traced) const {
    std::optional<Alignment> alignment = reader_.read(traced.task, traced.path, traced.steps);
    if (!alignment) return std::nullopt;
    const FilterOptions& filter = options_.filter;
    const PackedRead& read = reads_.reads[traced.task.read];
    const bool is_long_enough =
        filter.min_aligned
            ? alignment->covers(*filter.min_aligned, read.length)
            : alignment->covers(0.5, read.length) || is_significant(traced, alignment->score);
    if (alignment->score < filter.min_score.value_or(1) ||
        alignment->identity() < filter.min_identity || !is_long_enough)
      alignment.reset();
    return alignment;
  }

  // Beside a mate that is mapped, far fewer loci could give a chance match.
  [[nodiscard]] bool is_significant(const Traced& traced, int score) const {
    const MapqModel& model = aligner_.mapq_model();
    const PackedRead& read = reads_.reads[traced.task.read];
    if (model.is_significant(read, score)) return true;
    const std::optional<uint> mate = aligner_.mate_of(traced.task.read);
    if (!mate || state(*mate).placements.empty()) return false;
    const PackedRead& other = reads_.reads[*mate];
    const LibraryStats& library = aligner_.library();
    // Neighbouring DNA is more alike than chance, so the window counts many times over.
    const double loci =
        30 * static_cast<double>(library.longest_insert - library.shortest_insert + 1);
    return library.allows(
               library.insert_between(read, traced.task.first_locus + traced.path.ending.column,
                                      other, primary(*mate).locus())) &&
           model.is_significant(other, primary(*mate).score()) &&
           model.is_significant(read, score, loci);
  }

  void take_primary(const Traced& traced) {
    const uint read = traced.task.read;
    MappedRead& mapped = mapped_[read];
    std::optional<Alignment> alignment = alignment_of(traced);
    if (!alignment) return;
    MapqEstimate estimate = aligner_.estimate(read);
    each_tandem_shift(reference_, reference_.contigs[alignment->contig].first + alignment->position,
                      alignment->end() - alignment->position, [&](std::int64_t shift) {
                        add_shifted(traced, shift, alignment->score_with_clips(options_.scoring),
                                    estimate);
                      });
    mapped.confidence.quality = estimate.mapping_quality();
    if (mapped.confidence.quality != 0 && primary(read).band == narrow_band &&
        may_hide_a_gap(*alignment))
      clipped_.add(read, {primary(read).locus() - wide_band / 2, wide_band}, true);
    mapped.alignments.insert(mapped.alignments.begin(), std::move(*alignment));
  }

  // A band yields only its best alignment, but in a short tandem repeat it holds several. Scores
  // the same path `shift` bases away, and counts it as a rival in MAPQ.
  void add_shifted(Traced traced, std::int64_t shift, int own_score, MapqEstimate& estimate) {
    constexpr double min_odds = 1e-7;
    const uint read = traced.task.read;
    const ulong locus = primary(read).locus() + static_cast<ulong>(shift);
    if (std::ranges::count(state(read).placements, locus, &CandidateAlignment::locus) != 0) return;
    traced.task.first_locus += static_cast<ulong>(shift);
    std::optional<Alignment> shifted = alignment_of(traced);
    if (!shifted) return;
    const int score = shifted->score_with_clips(options_.scoring);
    const double odds = aligner_.mapq_model().odds_for(state(read), score - own_score);
    if (odds < min_odds) return;
    estimate.add_rival(odds * odds_by_mate(read, locus));
    Confidence& confidence = mapped_[read].confidence;
    confidence.best_places += score == top_score(read) ? 1 : 0;
    confidence.rival_score = max(confidence.rival_score, score);
    if (is_worth_a_record(read, score)) mapped_[read].alignments.push_back(std::move(*shifted));
  }

  // How a shift changes the insert's likelihood; 1 if the mate is in a tandem repeat as well.
  [[nodiscard]] double odds_by_mate(uint read, ulong shifted_locus) const {
    const std::optional<uint> mate = aligner_.mate_of(read);
    if (!mate || state(*mate).placements.empty()) return 1;
    bool may_move = false;
    each_tandem_shift(reference_, primary(*mate).diagonal(), reads_.reads[*mate].length,
                      [&](auto) { may_move = true; });
    const auto insert_at = [&](ulong locus) {
      return aligner_.library().insert_between(reads_.reads[read], locus, reads_.reads[*mate],
                                               primary(*mate).locus());
    };
    return may_move ? 1
                    : aligner_.mapq_model().odds_for_insert(insert_at(primary(read).locus()),
                                                            insert_at(shifted_locus));
  }

  // Whether a clipped end could score enough to pay for a gap that leaves the narrow band.
  [[nodiscard]] bool may_hide_a_gap(const Alignment& alignment) const {
    const Scoring& scoring = options_.scoring;
    const auto clipped = static_cast<int>(max(alignment.clipped_front, alignment.clipped_back));
    return clipped != 0 &&
           clipped * scoring.match + scoring.clip >
               min(scoring.deletion_open, scoring.insertion_open) +
                   min(scoring.deletion_extend, scoring.insertion_extend) * int{narrow_band / 2};
  }

  void take_secondary(const Traced& traced) {
    Alignments& alignments = mapped_[traced.task.read].alignments;
    if (alignments.empty()) return;
    if (std::optional<Alignment> alignment = alignment_of(traced))
      alignments.push_back(std::move(*alignment));
  }

  // Replaces a clipped primary alignment with its wide-band realignment, if that scores higher.
  void take_longer(const Traced& traced) {
    const uint read = traced.task.read;
    std::optional<Alignment> alignment = alignment_of(traced);
    if (!alignment || alignment->score_with_clips(options_.scoring) <= top_score(read)) return;
    MappedRead& mapped = mapped_[read];
    // MAPQ was computed for the narrow-band alignment, so the new one must share an end with it.
    const Alignment& narrow = mapped.alignments.front();
    if (!starts_alike(*alignment, narrow) && alignment->end() != narrow.end()) return;
    mapped.confidence.best_places = 1;
    if (options_.search.reports_only_best) mapped.alignments.resize(1);
    mapped.alignments.front() = std::move(*alignment);
  }

  // Keeps the primary alignment and the best secondary ones, each with a distinct start.
  void select_secondaries(MappedRead& mapped) const {
    Alignments& all = mapped.alignments;
    if (all.size() < 2) return;
    std::ranges::stable_sort(all.begin() + 1, all.end(), std::greater(), &Alignment::score);
    for (Alignment& next : std::exchange(all, {})) {
      const auto is_twin = [&](const Alignment& kept) { return starts_alike(kept, next); };
      if (all.size() < options_.search.max_reported && std::ranges::none_of(all, is_twin))
        all.push_back(std::move(next));
    }
  }

  const Aligner& aligner_;
  const PackedReads& reads_;
  const Reference& reference_;
  const MapOptions& options_;
  PathReader reader_;
  std::vector<MappedRead> mapped_;
  TracebackBatch chosen_;
  TracebackBatch clipped_;
};

}  // namespace

std::vector<MappedRead> report(const Aligner& aligner, MapperBackend& backend,
                               const PackedReads& reads, const Reference& reference,
                               const MapOptions& options) {
  return Reporter(aligner, reads, reference, options).run(backend);
}

}  // namespace kernwell::mapper
