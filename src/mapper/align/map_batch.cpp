// Maps a batch in up to three kinds of pass. The first maps the whole reads. A read with a clipped
// end, such as an adapter, looks divergent to that pass, so if its MAPQ is in doubt, the second
// maps its aligned part alone. The last maps the clipped ends, to find the other parts of a
// chimeric read.
#include "mapper/align/map_batch.hpp"

#include <boost/range/algorithm_ext/erase.hpp>
#include <utility>

#include "mapper/align/end_clipping.hpp"

namespace kernwell::mapper {
namespace {

// A stretch of a read, as it was sequenced.
struct Piece {
  uint read;
  uint first;
  uint end;

  [[nodiscard]] uint size() const { return end - first; }
};

Piece aligned_piece(uint read, uint length, const Alignment& alignment) {
  const auto [before, after] = alignment.clips_as_sequenced();
  return {read, before, length - after};
}

Piece widened(Piece piece, uint margin, uint length) {
  return {piece.read, piece.first - min(piece.first, margin), min(piece.end + margin, length)};
}

// Turns an alignment of the piece into one of the whole read.
void add_clips(Alignment& alignment, Piece piece, uint length) {
  (alignment.is_reverse ? alignment.clipped_back : alignment.clipped_front) += piece.first;
  (alignment.is_reverse ? alignment.clipped_front : alignment.clipped_back) += length - piece.end;
}

bool overlaps(const Alignment& a, const Alignment& b) {
  return a.contig == b.contig && a.is_reverse == b.is_reverse && a.position < b.end() &&
         b.position < a.end();
}

// The stretches of at least `least` bases that no part of the read covers.
void add_gaps(uint read, uint length, const MappedRead& mapped, uint least,
              std::vector<Piece>& gaps) {
  std::vector<Piece> covered{aligned_piece(read, length, mapped.alignments.front()),
                             {read, length, length}};
  for (const ReadPart& part : mapped.other_parts)
    covered.push_back(aligned_piece(read, length, part.alignment));
  std::ranges::sort(covered, {}, &Piece::first);
  for (uint reached = 0; const Piece& piece : covered) {
    if (piece.first >= reached + least) gaps.push_back({read, reached, piece.first});
    reached = max(reached, piece.end);
  }
}

// The primary record is the part with the best score, or with bwa mem's -5 the first in the read.
void choose_primary(MappedRead& mapped, bool prefers_first) {
  const auto rank = [&](const Alignment& alignment) {
    return prefers_first ? -static_cast<int>(alignment.clips_as_sequenced().first)
                         : strict_score(alignment);
  };
  for (ReadPart& part : mapped.other_parts) {
    if (rank(part.alignment) <= rank(mapped.alignments.front())) continue;
    mapped.alignments.resize(1);
    std::swap(part.alignment, mapped.alignments.front());
    std::swap(part.confidence, mapped.confidence);
  }
}

class Passes {
 public:
  Passes(const ReadBatch& batch, const Index& index, const MapOptions& options,
         MapperBackend& backend, const LibraryStats& library)
      : batch_(batch), index_(index), options_(options), backend_(backend), library_(library) {}

  std::vector<MappedRead> run(const PackedReads& reads, std::span<const Fragment> fragments) && {
    mapped_ = map(reads, fragments, true);
    if (options_.scoring.is_end_to_end == 0) {
      judge_aligned_parts(fragments);
      for (uint read = 0; read < mapped_.size(); ++read) clip_ends(read, mapped_[read]);
      if (options_.search.finds_chimeras) find_other_parts();
    }
    for (uint read = 0; read < mapped_.size(); ++read) apply_filters(read);
    return std::move(mapped_);
  }

 private:
  [[nodiscard]] uint length_of(uint read) const { return batch_.records[read].bases.size; }

  std::vector<MappedRead> map(const PackedReads& reads, std::span<const Fragment> fragments,
                              bool are_whole) {
    Aligner aligner(backend_, reads, index_, options_, library_);
    aligner.place(fragments, are_whole);
    return report(aligner, backend_, reads, index_.reference, options_);
  }

  std::vector<MappedRead> map_pieces(const std::vector<Piece>& pieces,
                                     std::span<const Fragment> fragments) {
    if (pieces.empty()) return {};
    PackedReads reads;
    for (const Piece& piece : pieces) {
      const ReadRecord& record = batch_.records[piece.read];
      reads.add(
          batch_.view(record.name),
          record.is_too_long ? "" : batch_.view(record.bases).substr(piece.first, piece.size()),
          record.is_second());
    }
    std::vector<MappedRead> mapped = map(reads, fragments, false);
    for (std::size_t i = 0; i < pieces.size(); ++i) {
      for (Alignment& alignment : mapped[i].alignments)
        add_clips(alignment, pieces[i], length_of(pieces[i].read));
    }
    return mapped;
  }

  void clip_ends(uint read, MappedRead& mapped) const {
    const ReadRecord& record = batch_.records[read];
    if (!options_.search.clips_noisy_ends) return;
    for (Alignment& alignment : mapped.alignments)
      clip_noisy_ends(alignment, batch_.view(record.bases), record.is_second(), options_.scoring);
  }

  // Lenient scores would find many parts in tails of low complexity, such as poly-G.
  [[nodiscard]] bool is_worth_a_part(const Alignment& alignment) const {
    if (options_.filter.min_score) return alignment.score >= *options_.filter.min_score;
    // bwa mem judges a part before it carries it through a mismatch to the read's end.
    return strict_score(alignment) + (alignment.identical != alignment.columns ? 4 : 0) >=
           least_strict_score;
  }

  [[nodiscard]] Piece trimmed(uint read, const Alignment& alignment) const {
    return aligned_piece(read, length_of(read), alignment);
  }

  [[nodiscard]] Piece trimmed(uint read) const {
    return mapped_[read].alignments.empty() ? Piece{read, 0, length_of(read)}
                                            : trimmed(read, mapped_[read].alignments.front());
  }

  void judge_aligned_parts(std::span<const Fragment> fragments) {
    constexpr uint least_trimmed = 5;
    std::vector<Piece> pieces;
    std::vector<Fragment> again;
    for (const Fragment fragment : fragments) {
      bool is_clipped = false;
      bool is_in_doubt = false;
      for (uint read = fragment.first; read < fragment.end(); ++read) {
        is_clipped |= trimmed(read).size() + least_trimmed <= length_of(read);
        is_in_doubt |=
            !mapped_[read].alignments.empty() && mapped_[read].confidence.quality < highest_quality;
      }
      if (!is_clipped || !is_in_doubt) continue;
      again.push_back({static_cast<uint>(pieces.size()), fragment.is_pair});
      for (uint read = fragment.first; read < fragment.end(); ++read)
        pieces.push_back(trimmed(read));
    }
    std::vector<MappedRead> judged = map_pieces(pieces, again);
    for (std::size_t i = 0; i < pieces.size(); ++i) {
      MappedRead& mapped = mapped_[pieces[i].read];
      if (judged[i].alignments.empty() || mapped.alignments.empty()) continue;
      // At the same place the first alignment stands, since it saw the read's true ends.
      if (overlaps(judged[i].alignments.front(), mapped.alignments.front())) {
        mapped.confidence = judged[i].confidence;
      } else {
        mapped = std::move(judged[i]);
      }
    }
  }

  // Parts often share a few bases at their junction, so each gap is mapped with some of its
  // neighbours.
  void find_other_parts() {
    constexpr uint least_gap = 15;
    constexpr uint shared_bases = 20;
    constexpr int rounds = 3;
    std::vector<Piece> gaps;
    for (uint read = 0; read < mapped_.size(); ++read) {
      const Alignments& found = mapped_[read].alignments;
      if (!found.empty() && max(found[0].clipped_front, found[0].clipped_back) >= least_gap)
        add_gaps(read, length_of(read), mapped_[read], least_gap, gaps);
    }
    for (int round = 0; round < rounds && !gaps.empty(); ++round) {
      std::vector<Piece> pieces(gaps.size());
      std::vector<Fragment> singles(gaps.size());
      for (uint i = 0; i < gaps.size(); ++i) {
        pieces[i] = widened(gaps[i], shared_bases, length_of(gaps[i].read));
        singles[i].first = i;
      }
      std::vector<MappedRead> found = map_pieces(pieces, singles);
      const std::vector<Piece> searched = std::exchange(gaps, {});
      for (std::size_t i = 0; i < searched.size(); ++i) {
        const auto rest = take_part(searched[i], found[i]);
        std::ranges::copy_if(rest, std::back_inserter(gaps),
                             [](Piece piece) { return piece.size() >= least_gap; });
      }
    }
    judge_parts_alone();
    for (MappedRead& mapped : mapped_) {
      choose_primary(mapped, options_.search.prefers_first_part);
      std::erase_if(mapped.other_parts,
                    [&](const ReadPart& part) { return !is_worth_a_part(part.alignment); });
      // The first pass took a part's place for a secondary one of the whole read.
      for (const ReadPart& part : mapped.other_parts) {
        const auto repeats = [&](const Alignment& other) {
          return overlaps(other, part.alignment);
        };
        Alignments& all = mapped.alignments;
        all.erase(std::remove_if(all.begin() + 1, all.end(), repeats), all.end());
      }
    }
  }

  // So far, a read's parts have counted as each other's rivals.
  void judge_parts_alone() {
    std::vector<Piece> pieces;
    std::vector<Fragment> singles;
    std::vector<std::pair<const Alignment*, Confidence*>> parts;
    for (uint read = 0; read < mapped_.size(); ++read) {
      const auto add = [&](const Alignment& alignment, Confidence& confidence) {
        if (confidence.rival_score == 0) return;
        singles.push_back({static_cast<uint>(pieces.size()), false});
        pieces.push_back(trimmed(read, alignment));
        parts.emplace_back(&alignment, &confidence);
      };
      MappedRead& mapped = mapped_[read];
      if (!mapped.other_parts.empty()) add(mapped.alignments.front(), mapped.confidence);
      for (ReadPart& part : mapped.other_parts) add(part.alignment, part.confidence);
    }
    const std::vector<MappedRead> judged = map_pieces(pieces, singles);
    for (std::size_t i = 0; i < judged.size(); ++i) {
      const auto [alignment, confidence] = parts[i];
      if (judged[i].alignments.empty() || !overlaps(judged[i].alignments.front(), *alignment))
        continue;
      // The primary may owe a higher MAPQ to its mate.
      const uint by_mate =
          alignment == mapped_[pieces[i].read].alignments.data() ? confidence->quality : 0;
      *confidence = judged[i].confidence;
      confidence->quality = max(confidence->quality, by_mate);
    }
  }

  // As in bwa mem, at least half of a part must be new. Returns what is left of the gap.
  std::vector<Piece> take_part(Piece gap, MappedRead& found) {
    clip_ends(gap.read, found);
    if (found.alignments.empty() || !is_worth_a_part(found.alignments[0])) return {};
    const Piece part = aligned_piece(gap.read, length_of(gap.read), found.alignments[0]);
    const Piece fresh{gap.read, std::clamp(part.first, gap.first, gap.end),
                      std::clamp(part.end, gap.first, gap.end)};
    if (2 * fresh.size() <= part.size()) return {};
    mapped_[gap.read].other_parts.push_back({std::move(found.alignments[0]), found.confidence});
    return {{gap.read, gap.first, fresh.first}, {gap.read, fresh.end, gap.end}};
  }

  // The passes saw pieces, but the user's limits are on the whole read.
  void apply_filters(uint read) {
    const FilterOptions& filter = options_.filter;
    MappedRead& mapped = mapped_[read];
    if (mapped.alignments.empty()) return;
    const auto is_too_short = [&](const Alignment& alignment) {
      return filter.min_aligned && !alignment.covers(*filter.min_aligned, length_of(read));
    };
    if (is_too_short(mapped.alignments[0]) || mapped.confidence.quality < filter.min_quality) {
      mapped = {};
      return;
    }
    if (filter.min_aligned) boost::remove_erase_if(mapped.alignments, is_too_short);
    std::erase_if(mapped.other_parts, [&](const ReadPart& part) {
      return is_too_short(part.alignment) || part.confidence.quality < filter.min_quality;
    });
  }

  const ReadBatch& batch_;
  const Index& index_;
  const MapOptions& options_;
  MapperBackend& backend_;
  const LibraryStats& library_;
  std::vector<MappedRead> mapped_;
};

}  // namespace

BatchMapper::BatchMapper(const ReadBatch& batch, const Index& index, const MapOptions& options)
    : batch_(batch), index_(index), options_(options) {
  reads_.reads.reserve(batch.records.size());
  std::size_t words = 0;
  for (const ReadRecord& record : batch.records) words += 2UL * strand_words(record.bases.size);
  reads_.words.reserve(words);
  for (const ReadRecord& record : batch.records) {
    if (record.mate != Mate::second)
      fragments_.push_back({static_cast<uint>(reads_.reads.size()), record.mate == Mate::first});
    reads_.add(batch.view(record.name), record.is_too_long ? "" : batch.view(record.bases),
               record.is_second());
  }
}

LibrarySample BatchMapper::sample_library(MapperBackend& backend) const {
  LibrarySample sample;
  const LibraryStats assumed = sample.library(options_);
  Aligner aligner(backend, reads_, index_, options_, assumed);
  aligner.quick_search();
  for (const Fragment fragment : fragments_) sample.add(options_.scoring, aligner.state(fragment));
  return sample;
}

std::vector<MappedRead> BatchMapper::map(MapperBackend& backend,
                                         const LibraryStats& library) const {
  return Passes(batch_, index_, options_, backend, library).run(reads_, fragments_);
}

}  // namespace kernwell::mapper
