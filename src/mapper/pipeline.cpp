#include "mapper/pipeline.hpp"

#include <fmt/format.h>

#include <deque>
#include <future>

#include "base/arithmetic.hpp"
#include "base/host.hpp"
#include "base/reporting.hpp"
#include "base/text.hpp"
#include "base/threads.hpp"
#include "mapper/io/encoding.hpp"
#include "mapper/read_prefetch.hpp"
#include "mapper/record_sink.hpp"
#include "mapper/remote_queue.hpp"

namespace kernwell::mapper {
namespace {

using mpi::Communicator;

void warn_of_odd_names(const Reference& reference, const Monitor& monitor) {
  const auto odd = std::ranges::find_if(reference.names, [](const std::string& name) {
    return name.find_first_of("\\,\"`'()[]{}<>") != std::string::npos;
  });
  if (odd == reference.names.end()) return;
  detail::log(
      monitor, LogLevel::warning,
      "SAM allows no comma, quote or bracket in a contig's name, so some programs will refuse " +
          detail::in_quotes(*odd));
}

EncodedBatch map_batch(ReadBatch batch, Workers& workers, const Index& index,
                       const MapOptions& options, const LibraryStats& library) {
  check_and_trim(batch, options.trim, options.max_bases());
  const BatchMapper mapper(batch, index, options);
  std::vector<MappedRead> mapped;
  workers.run([&](MapperBackend& backend) { mapped = mapper.map(backend, library); });
  EncodedBatch encoded = encode_records(batch, mapped, index.reference, options, library);
  encoded.bytes = prepared_for_sink(std::move(encoded.bytes), options);
  return encoded;
}

// Only `mapping` threads map at once. Spare threads each hold a batch ready, so that no core waits
// for rank 0, or with a GPU for the file's one reader and one writer.
struct ThreadCounts {
  ThreadCounts(const Workers& workers, const Communicator& ranks)
      : mapping(workers.max_jobs()),
        threads(ranks.is_root() && workers.device().type != DeviceType::gpu
                    ? mapping
                    : mapping + detail::divide_up(mapping, 4)) {}

  std::size_t mapping;
  std::size_t threads;
};

// Runs the mapping threads and the `servers` until all end or one fails. A server needs its own
// thread, since others wait for it; a mapping thread that cannot be started runs on this one.
void work_at(BatchQueue& batches, ThreadCounts team, Workers& workers, const Index& index,
             const MapOptions& options, const LibraryStats& library,
             const std::vector<std::function<void()>>& servers = {}) {
  detail::Semaphore mapping(team.mapping);
  const auto guarded = [&](const std::function<void()>& job) {
    try {
      job();
    } catch (...) {
      batches.close();
      throw;
    }
  };
  const auto work = [&] {
    for (auto reads = batches.take(workers.batch_reads()); !reads.batch.records.empty();
         reads = batches.take(workers.batch_reads())) {
      std::unique_lock permit(mapping);
      EncodedBatch encoded = map_batch(std::move(reads.batch), workers, index, options, library);
      permit.unlock();
      batches.give({reads.number, std::move(encoded)});
    }
  };
  std::deque<std::future<void>> threads;
  guarded([&] {
    for (const auto& server : servers)
      threads.push_back(std::async(std::launch::async, guarded, server));
    for (std::size_t i = 0; i < team.threads; ++i)
      threads.push_front(detail::start_or_defer([&] { guarded(work); }));
  });
  for (std::future<void>& thread : threads) thread.get();
}

// Only the root has seen the reads.
double seconds_per_rank(double seconds_at_root, const Communicator& ranks) {
  return ranks.broadcast_value(seconds_at_root) / ranks.size();
}

FileNames broadcast_names(const FileNames& at_root, const Communicator& ranks) {
  return {ranks.concatenate(at_root[0]), ranks.concatenate(at_root[1])};
}

}  // namespace

MapSummary map_reads(ReadSource& source, const Index& index, MapOptions options,
                     const DeviceRequest& request, const Communicator& ranks,
                     const ByteSink& write) {
  ReadPrefetch prefetch(source, options);
  options.trim.qualities = ranks.broadcast_value(prefetch.qualities());
  prefetch.warn_of_short_reads(index.shape);
  warn_of_odd_names(index.reference, options.monitor);
  // A GPU maps faster than one gzip stream is inflated, so the time that it takes to start is used.
  source.stay_ahead(
      std::min<std::size_t>(std::size_t{256} << 20, detail::allowed_memory_bytes() / 64));
  Workers workers(request, seconds_per_rank(prefetch.cpu_seconds(), ranks), index, options);
  if (workers.device().type != DeviceType::gpu) source.stay_ahead(0);
  MapSummary summary{
      .library = ranks.broadcast_value(sample_library(prefetch.reads(), workers, index, options))};
  const FileNames files = broadcast_names(source.names(), ranks);
  const ThreadCounts team(workers, ranks);
  const std::size_t threads = ranks.sum(team.threads);
  RecordSink sink(index.reference, options, source.file().header().read_groups, request.threads,
                  write);

  WorkQueue queue(
      [&](std::size_t max_reads) {
        detail::checkpoint(options.monitor, "mapping", source.file().fraction_read());
        return prefetch.next(max_reads);
      },
      [&](EncodedBatch encoded) {
        summary.counts += encoded.counts;
        sink.add(std::move(encoded.bytes));
      },
      2 * threads);
  RankServer server(queue, ranks, files, threads - team.threads);
  std::vector<std::function<void()>> servers;
  if (!ranks.is_alone())
    servers = {[&] { server.serve_reads(); }, [&] { server.collect_records(); }};
  work_at(queue, team, workers, index, options, summary.library, servers);
  sink.finish();
  summary.duplicates = sink.duplicates();
  summary.bam_index = sink.bam_index();
  summary.device = workers.device();
  if (summary.counts.too_long != 0) {
    detail::log(options.monitor, LogLevel::warning,
                fmt::format("{} of over {} bases stayed unmapped; use a mapper for long reads",
                            detail::counted(summary.counts.too_long, "read"), options.max_bases()));
  }
  return summary;
}

void help_to_map(const Index& index, MapOptions options, const DeviceRequest& request,
                 const Communicator& ranks, const std::function<void()>& end_job) {
  options.trim.qualities = ranks.broadcast_value(Qualities::unknown);
  Workers workers(request, seconds_per_rank(0, ranks), index, options);
  const LibraryStats library = ranks.broadcast_value(LibraryStats{});
  RemoteQueue batches(ranks, broadcast_names({}, ranks), end_job);
  const ThreadCounts team(workers, ranks);
  std::ignore = ranks.sum(team.threads);
  work_at(batches, team, workers, index, options, library);
}

}  // namespace kernwell::mapper
