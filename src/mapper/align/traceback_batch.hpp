#pragma once

#include <array>

#include "mapper/align/candidate.hpp"
#include "mapper/backend.hpp"
#include "mapper/index/index.hpp"

namespace kernwell::mapper {

struct Traced {
  Task task;
  Path path;
  const uint* steps;
  bool is_primary;
};

// Collects placements for traceback, to make one call of the back end for each band width.
class TracebackBatch {
 public:
  void add(uint read, const CandidateAlignment& placement, bool is_primary) {
    Band& band = bands_.at(placement.band == narrow_band ? 0 : 1);
    band.tasks.push_back({placement.first_locus, read, 0});
    order_.push_back({&band, band.tasks.size() - 1, is_primary});
  }

  // Calls take(traced) in the order of add().
  template <class Take>
  void run(MapperBackend& backend, const Reference& reference, const Take& take) {
    constexpr std::size_t tasks_ahead = 6;
    for (Band& band : bands_) band.traced = backend.trace(band.tasks, band.width);
    for (const auto& [band, i, is_primary] : order_) {
      const Task& later = band->tasks[min(i + tasks_ahead, band->tasks.size() - 1)];
      reference.prefetch(position_in(later.first_locus));
      take(Traced{band->tasks[i], band->traced.paths[i],
                  &band->traced.steps[i * band->traced.words_per_path], is_primary});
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

}  // namespace kernwell::mapper
