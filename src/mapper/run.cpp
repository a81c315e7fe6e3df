#include "mapper/run.hpp"

#include <oneapi/tbb/parallel_pipeline.h>

#include <ostream>

#include "mapper/io/encoding.hpp"
#include "mapper/workers.hpp"
#include "runtime/parallel.hpp"
#include "runtime/reporting.hpp"
#include "runtime/text.hpp"

namespace kernwell::mapper {
namespace {

// The reads at the start of the input, which tell what all are like.
class Opening {
 public:
  Opening(ReadSource& source, const MapOptions& options)
      : options_(options), reads_(source.next(surveyed_reads)) {}

  [[nodiscard]] double cpu_seconds(double share_read) const {
    constexpr double seconds_a_byte = 1e-7;
    constexpr double unknown_share = 0.01;
    const bool is_all = reads_.records.size() < surveyed_reads && share_read == 0;
    const double share = is_all ? 1 : (share_read > 0 ? share_read : unknown_share);
    return seconds_a_byte * static_cast<double>(reads_.text.size()) / share;
  }

  void warn_of_phred64() const {
    char least = '~';
    char most = 0;
    for (const ReadRecord& record : reads_.records) {
      for (const char quality : reads_.view(record.qualities)) {
        least = min(least, quality);
        most = max(most, quality);
      }
    }
    if (options_.trim.is_phred64 || least < ';' || most <= 'K' || most > 'j') return;
    detail::log(options_.monitor, LogLevel::warning,
                "the qualities look like Phred+64; if they are, give --phred64");
  }

  // From an even sample.
  Library survey(Workers& workers, const Index& index) const {
    constexpr std::size_t sampled_reads = 5000;
    std::vector<ReadBatch> samples(min(workers.most_jobs(), std::size_t{4}));
    const std::size_t stride = reads_.records.size() / sampled_reads + 1;
    for (std::size_t fragment = 0; const ReadRecord& record : reads_.records) {
      if (fragment % stride == 0)
        copy_record(reads_, record, samples[fragment / stride % samples.size()]);
      fragment += record.mate == Mate::first ? 0 : 1;
    }
    std::vector<Survey> surveys(samples.size());
    detail::parallel_each(samples.size(), 1, [&](std::size_t i) {
      check_and_trim(samples[i], options_.trim, options_.most_bases());
      const BatchMapper mapper(samples[i], index, options_);
      workers.run([&](Steps& steps) { surveys[i] = mapper.survey(steps); });
    });
    for (std::size_t i = 1; i < surveys.size(); ++i) surveys[0].add(surveys[i]);
    return surveys[0].library(options_);
  }

  // Empty once all have been taken.
  ReadBatch next(std::size_t most_reads) {
    ReadBatch batch;
    for (; taken_ < reads_.records.size(); ++taken_) {
      const ReadRecord& record = reads_.records[taken_];
      if (batch.is_full(most_reads) && record.mate != Mate::second) return batch;
      copy_record(reads_, record, batch);
    }
    reads_ = {};
    return batch;
  }

 private:
  static constexpr std::size_t surveyed_reads = 100'000;

  const MapOptions& options_;
  ReadBatch reads_;
  std::size_t taken_ = 0;
};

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

std::string as_stored(std::string bytes, Format format) {
  return format == Format::sam ? std::move(bytes) : compress_bgzf(bytes);
}

EncodedBatch map_batch(ReadBatch batch, Workers& workers, const Index& index,
                       const MapOptions& options, const Library& library) {
  check_and_trim(batch, options.trim, options.most_bases());
  const BatchMapper mapper(batch, index, options);
  std::vector<MappedRead> mapped;
  workers.run([&](Steps& steps) { mapped = mapper.map(steps, library); });
  EncodedBatch encoded = encode_records(batch, mapped, index.reference, options);
  encoded.bytes = as_stored(std::move(encoded.bytes), options.records.format);
  return encoded;
}

}  // namespace

MapSummary map_reads(ReadSource& source, const Index& index, const MapOptions& options,
                     DeviceRequest request, std::ostream& out) {
  Opening opening(source, options);
  opening.warn_of_phred64();
  warn_of_odd_names(index.reference, options.monitor);
  if (!request.cpu_seconds) request.cpu_seconds = opening.cpu_seconds(source.file().share_read());
  Workers workers(request, index, options);
  const std::size_t most_jobs = workers.most_jobs();
  MapSummary summary{.library = opening.survey(workers, index)};
  const Format format = options.records.format;
  out << as_stored(encode_header(index.reference, options.records, source.file().read_groups()),
                   format);

  std::atomic<bool> can_write = true;
  const auto read = [&](tbb::flow_control& flow) {
    detail::checkpoint(options.monitor, "mapping", source.file().share_read());
    ReadBatch batch = opening.next(workers.batch_reads());
    if (batch.records.empty()) batch = source.next(workers.batch_reads());
    if (batch.records.empty() || !can_write) flow.stop();
    return batch;
  };
  const auto map = [&](ReadBatch batch) {
    return map_batch(std::move(batch), workers, index, options, summary.library);
  };
  const auto write = [&](const EncodedBatch& encoded) {
    can_write = (out << encoded.bytes).good();
    summary.counts += encoded.counts;
  };
  tbb::parallel_pipeline(
      most_jobs,
      tbb::make_filter<void, ReadBatch>(tbb::filter_mode::serial_in_order, read) &
          tbb::make_filter<ReadBatch, EncodedBatch>(tbb::filter_mode::parallel, map) &
          tbb::make_filter<EncodedBatch, void>(tbb::filter_mode::serial_in_order, write));
  if (format != Format::sam) out << files::bgzf_end;
  summary.device = workers.device();
  return summary;
}

}  // namespace kernwell::mapper
