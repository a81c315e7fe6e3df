#include "mapper/map_batch.hpp"

#include "mapper/placer.hpp"

namespace kernwell::mapper {
namespace {

// The placements to report, traced together for each width of band.
class Tracing {
 public:
  void add(uint read, const Placement& placement, bool is_primary) {
    Band& band = bands_.at(placement.band == narrow_band ? 0 : 1);
    band.tasks.push_back({placement.first_locus, read, 0});
    order_.push_back({&band, band.tasks.size() - 1, is_primary});
  }

  // Calls take(task, path, its steps, whether it is primary), in the order of add().
  template <class Take>
  void run(Steps& steps, const Reference& reference, const Take& take) {
    constexpr std::size_t tasks_ahead = 4;
    for (Band& band : bands_) band.traced = steps.trace(band.tasks, band.width);
    for (const auto& [band, i, is_primary] : order_) {
      const Task& later = band->tasks[min(i + tasks_ahead, band->tasks.size() - 1)];
      reference.prefetch(position_in(later.first_locus));
      take(band->tasks[i], band->traced.paths[i],
           &band->traced.steps[i * band->traced.words_a_path], is_primary);
    }
  }

 private:
  struct Band {
    uint width;
    std::vector<Task> tasks{};
    Paths traced{};
  };
  struct Entry {
    const Band* band;
    std::size_t task;
    bool is_primary;
  };

  std::array<Band, 2> bands_{{{narrow_band}, {wide_band}}};
  std::vector<Entry> order_;
};

void add_reported(uint read, std::span<const Placement> placements, const Placement& primary,
                  const SearchOptions& options, Tracing& tracing) {
  tracing.add(read, primary, true);
  uint reported = 1;
  for (const Placement& other : placements) {
    if (reported == options.most_reported ||
        (options.reports_only_best && other.score() < placements[0].score()))
      return;
    if (&other == &primary) continue;
    tracing.add(read, other, false);
    ++reported;
  }
}

bool starts_alike(const Alignment& a, const Alignment& b) {
  return a.contig == b.contig && a.position == b.position && a.is_reverse == b.is_reverse;
}

}  // namespace

BatchMapper::BatchMapper(const ReadBatch& batch, const Index& index, const MapOptions& options)
    : index_(index), options_(options) {
  for (const ReadRecord& record : batch.records) {
    if (record.mate != Mate::second)
      fragments_.push_back({static_cast<uint>(reads_.reads.size()), record.mate == Mate::first});
    reads_.add(batch.view(record.name), batch.view(record.bases), record.mate == Mate::second);
  }
}

Survey BatchMapper::survey(Steps& steps) const {
  Survey survey;
  const Library assumed = survey.library(options_);
  Placer placer(steps, reads_, index_, options_, assumed);
  placer.glance();
  for (const Fragment fragment : fragments_)
    survey.add(options_.scoring, placer.evidence(fragment));
  return survey;
}

bool BatchMapper::passes_filters(const Alignment& alignment, uint length) const {
  const FilterOptions& filter = options_.filter;
  const uint aligned = length - alignment.clipped_front - alignment.clipped_back;
  return alignment.score > 0 && alignment.identity() >= filter.least_identity &&
         (filter.least_aligned > 1 ? aligned : static_cast<double>(aligned) / length) >=
             filter.least_aligned;
}

std::vector<MappedRead> BatchMapper::map(Steps& steps, const Library& library) const {
  Placer placer(steps, reads_, index_, options_, library);
  placer.place(fragments_);

  std::vector<MappedRead> mapped(reads_.reads.size());
  Tracing tracing;
  for (uint read = 0; read < mapped.size(); ++read) {
    const std::vector<Placement>& placements = placer.evidence({read})[0].placements;
    const Verdict& verdict = placer.verdict(read);
    mapped[read].quality = verdict.mapping_quality();
    if (placements.empty() || mapped[read].quality < options_.filter.least_quality) continue;
    mapped[read].best_places =
        static_cast<uint>(std::ranges::count(placements, placements[0].score(), &Placement::score));
    add_reported(read, placements, placements[verdict.placement], options_.search, tracing);
  }

  const PathReader reader(index_.reference, reads_, options_.scoring);
  tracing.run(steps, index_.reference,
              [&](const Task& task, const Path& path, const uint* words, bool is_primary) {
                std::vector<Alignment>& alignments = mapped[task.read].alignments;
                if (alignments.empty() != is_primary) return;
                std::optional<Alignment> alignment = reader.read(task, path, words);
                if (!alignment || !passes_filters(*alignment, reads_.reads[task.read].length))
                  return;
                const auto is_twin = [&](const Alignment& other) {
                  return starts_alike(other, *alignment);
                };
                if (std::ranges::none_of(alignments, is_twin))
                  alignments.push_back(std::move(*alignment));
              });
  return mapped;
}

}  // namespace kernwell::mapper
