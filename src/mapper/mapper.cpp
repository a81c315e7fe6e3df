#include <fmt/format.h>

#include <kernwell/mapper.hpp>
#include <mutex>

#include "base/arithmetic.hpp"
#include "base/parallel.hpp"
#include "base/reporting.hpp"
#include "base/text.hpp"
#include "io/output_file.hpp"
#include "mapper/index/index_cache.hpp"
#include "mapper/io/tags.hpp"
#include "mapper/letters.hpp"
#include "mapper/output.hpp"
#include "mapper/read_prefetch.hpp"

namespace kernwell {
namespace mapper {
namespace {

MapOptions options_from(const MapperOptions& given) {
  constexpr unsigned most_places = 1000;
  if (given.max_places == 0 || given.max_places > most_places)
    throw UsageError(fmt::format("max_places may be from 1 to {}", most_places));
  if (given.seed_length != 0 &&
      (given.seed_length < shortest_seed || given.seed_length > longest_seed))
    throw UsageError(fmt::format("seed_length may be from {} to {}", shortest_seed, longest_seed));
  MapOptions options;
  if (given.end_to_end) {
    options.scoring.is_end_to_end = 1;
    options.scoring.clip = 0;
  }
  options.search.max_reported = given.max_places;
  options.search.finds_chimeras = given.supplementary;
  options.filter.min_quality = given.min_mapq;
  return options;
}

// The sequences of one call.
struct GivenReads {
  std::span<const std::string> reads;
  std::span<const std::string> mates;

  // Every `stride`-th read from `first` to `end`, each with its mate.
  [[nodiscard]] ReadBatch batch(std::size_t first, std::size_t end, std::size_t stride = 1) const {
    ReadBatch batch;
    for (std::size_t i = first; i < min(end, reads.size()); i += stride) {
      add(batch, reads[i], i, mates.empty() ? Mate::none : Mate::first);
      if (!mates.empty()) add(batch, mates[i], i, Mate::second);
    }
    return batch;
  }

  static void add(ReadBatch& batch, const std::string& bases, std::size_t number, Mate mate) {
    const auto refuse = [&](const std::string& reason) {
      throw UsageError(
          fmt::format("{}[{}]: {}", mate == Mate::second ? "mates" : "reads", number, reason));
    };
    if (bases.size() > longest_read)
      refuse(fmt::format("it has over {} bases, the limit", longest_read));
    ReadRecord& record = batch.records.emplace_back();
    record.mate = mate;
    record.bases = batch.store(bases);
    for (char& letter : batch.edit(record.bases)) {
      if (plain_letter(letter) == 0)
        refuse(detail::in_quotes({&letter, 1}) + " is no base or IUPAC code");
      letter = plain_letter(letter);
    }
  }
};

std::vector<Hit> hits_of(const MappedRead& mapped, std::string_view read) {
  std::vector<Hit> hits;
  const auto add = [&](const Alignment& alignment, Hit::Kind kind, uint quality) {
    std::string bases(read);
    if (alignment.is_reverse) reverse_complement(bases);
    ByteBuffer cigar;
    append_cigar_text(cigar, alignment, Operation::soft_clip);
    const auto [before, after] = alignment.clips_as_sequenced();
    hits.push_back({kind, alignment.contig, alignment.position, alignment.end(),
                    alignment.is_reverse, before, static_cast<uint>(read.size()) - after, quality,
                    std::string(cigar.view()), alignment.score,
                    static_cast<uint>(edit_distance(alignment, bases))});
  };
  for (const Alignment& alignment : mapped.alignments) {
    hits.empty() ? add(alignment, Hit::Kind::primary, mapped.confidence.quality)
                 : add(alignment, Hit::Kind::secondary, 0);
  }
  for (const ReadPart& part : mapped.other_parts)
    add(part.alignment, Hit::Kind::supplementary, part.confidence.quality);
  return hits;
}

// Lets a Monitor be called from several threads.
Monitor serialised(const Monitor& monitor) {
  const auto mutex = std::make_shared<std::mutex>();
  return {[=](LogLevel level, std::string_view line) {
            const std::lock_guard lock(*mutex);
            detail::log(monitor, level, line);
          },
          [=](std::string_view stage, double done) {
            const std::lock_guard lock(*mutex);
            if (monitor.progress) monitor.progress(stage, done);
          },
          monitor.stop};
}

}  // namespace
}  // namespace mapper

struct Mapper::State {
  // "auto" takes the CPU for a few reads, so it chooses again for a job that is much larger.
  mapper::Workers& workers_for(double cpu_seconds) {
    if (!workers ||
        (workers->device().backend == Backend::cpu && cpu_seconds > 4 * weighed_seconds)) {
      workers.emplace(device, cpu_seconds, index, resident_options);
      weighed_seconds = cpu_seconds;
    }
    return *workers;
  }

  mapper::IndexRequest request;
  DeviceRequest device;
  mapper::MapOptions options;
  mapper::Index index;
  std::vector<ContigInfo> contigs;

  std::mutex mutex;  // For what follows, which map() keeps on the device.
  mapper::MapOptions resident_options;
  std::optional<mapper::Workers> workers;
  double weighed_seconds = 0;
};

Mapper::Mapper(const std::string& reference, const MapperOptions& options,
               const DeviceRequest& device, const Monitor& monitor)
    : state_(std::make_shared<State>()) {
  State& state = *state_;
  state.options = state.resident_options = mapper::options_from(options);
  state.options.records.fasta = std::filesystem::absolute(reference);
  state.request = {
      reference, options.index, {.seed_length = options.seed_length}, !options.save_index};
  state.device = device;
  state.index =
      detail::with_threads(device.threads, [&] { return open_index(state.request, monitor); });
  mapper::Reference& whole = state.index.reference;
  mark_alt_contigs(whole, reference);
  for (std::size_t i = 0; i < whole.names.size(); ++i)
    state.contigs.push_back({whole.names[i], whole.contigs[i].length});
}

const std::vector<ContigInfo>& Mapper::contigs() const { return state_->contigs; }

std::string Mapper::sequence(std::size_t contig, std::uint64_t start, std::uint64_t end) const {
  if (contig >= contigs().size())
    throw UsageError(fmt::format("there is no contig number {}", contig));
  const mapper::Reference& reference = state_->index.reference;
  end = std::min(end, contigs()[contig].length);
  std::string letters(end - std::min(start, end), 'N');
  reference.copy_letters(reference.contigs[contig].first + std::min(start, end), letters);
  return letters;
}

std::vector<std::vector<Hit>> Mapper::map(std::span<const std::string> reads,
                                          std::span<const std::string> mates,
                                          const Monitor& monitor) const {
  using namespace mapper;
  constexpr double seconds_per_read = 3e-5;
  constexpr std::size_t sampled_reads = 2500;
  if (!mates.empty() && mates.size() != reads.size())
    throw UsageError(fmt::format("there are {} reads but {} mates", reads.size(), mates.size()));
  const GivenReads given{reads, mates};
  const std::size_t each = mates.empty() ? 1 : 2;
  std::vector<std::vector<Hit>> hits(each * reads.size());
  if (hits.empty()) return hits;

  State& state = *state_;
  const std::lock_guard lock(state.mutex);
  MapOptions& options = state.resident_options;
  options.monitor = serialised(monitor);
  detail::with_threads(state.device.threads, [&] {
    Workers& workers = state.workers_for(seconds_per_read * static_cast<double>(hits.size()));
    const LibraryStats library =
        sample_library(given.batch(0, reads.size(), reads.size() / sampled_reads + 1), workers,
                       state.index, options);
    const std::size_t size = workers.batch_reads() / each;
    const std::size_t batches = detail::divide_up(reads.size(), size);
    std::atomic<std::size_t> begun = 0;
    detail::parallel_each(batches, 1, [&](std::size_t number) {
      detail::checkpoint(options.monitor, "mapping",
                         static_cast<double>(begun++) / static_cast<double>(batches));
      const ReadBatch batch = given.batch(number * size, (number + 1) * size);
      const BatchMapper batch_mapper(batch, state.index, options);
      std::vector<MappedRead> mapped;
      workers.run([&](MapperBackend& backend) { mapped = batch_mapper.map(backend, library); });
      for (std::size_t i = 0; i < mapped.size(); ++i)
        hits[number * size * each + i] = hits_of(mapped[i], batch.view(batch.records[i].bases));
    });
  });
  return hits;
}

MapReport Mapper::map_files(const MapFiles& files, const Monitor& monitor) const {
  const State& state = *state_;
  if (files.output.empty()) throw UsageError("name the output");
  for (const std::string& input : {files.reads, files.mates, state.request.reference,
                                   state.request.reference + ".alt", state.request.path()})
    io::protect_input(input, files.output);
  if (files.read_group.empty() && !files.sample.empty())
    throw UsageError("a sample needs a read_group");

  mapper::MapOptions options = state.options;
  options.monitor = mapper::serialised(monitor);
  options.sort = {files.sort, files.mark_duplicates, files.sort_memory_bytes, files.temp_dir};
  for (const auto& [tag, value] :
       {std::pair("ID", files.read_group), std::pair("SM", files.sample)}) {
    if (detail::printable(value) != value)
      throw UsageError("a read group may not hold a tab or a line break");
    if (!value.empty()) options.records.read_group.emplace_back(tag, value);
  }
  settle_output(files.output, options);
  mapper::ReadSource source({.reads = files.reads,
                             .second_mates = files.mates,
                             .is_interleaved = files.interleaved,
                             .fasta = options.records.fasta});
  const mapper::MapSummary summary = detail::with_threads(state.device.threads, [&] {
    return map_to_file(source, state.index, options, state.device, mpi::Communicator(),
                       files.output);
  });
  return {summary.counts.reads, summary.counts.mapped, summary.counts.properly_paired,
          summary.duplicates, summary.device};
}

}  // namespace kernwell
