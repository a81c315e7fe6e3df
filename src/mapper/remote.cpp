#include "mapper/remote.hpp"

#include <deque>
#include <thread>

namespace kernwell::mapper {
namespace {

using primitives::Channel;
using primitives::Ranks;

constexpr std::chrono::microseconds polling_pause(200);

// Asks for reads, or else brings records.
struct Visit {
  ulong wanted_reads = 0;
  ulong number = 0;
  MapCounts counts{};
};

void send_reads(const Ranks& ranks, unsigned to, const Numbered<ReadBatch>& reads,
                const FileNames& files) {
  std::vector<uchar> file_numbers;
  file_numbers.reserve(reads.batch.records.size());
  for (const ReadRecord& record : reads.batch.records)
    file_numbers.push_back(*record.file == files[0] ? 0 : 1);
  ranks.send(Channel::work, to, std::array{reads.number}, reads.batch.text, reads.batch.records,
             file_numbers);
}

Numbered<ReadBatch> receive_reads(const Ranks& ranks, const FileNames& files) {
  Numbered<ReadBatch> reads{ranks.receive<std::vector<ulong>>(Channel::work, 0).front(),
                            {ranks.receive<std::string>(Channel::work, 0),
                             ranks.receive<std::vector<ReadRecord>>(Channel::work, 0)}};
  const auto file_numbers = ranks.receive<std::vector<uchar>>(Channel::work, 0);
  for (std::size_t i = 0; i < file_numbers.size(); ++i)
    reads.batch.records[i].file = &files.at(file_numbers[i]);
  return reads;
}

class Server {
 public:
  Server(Dealer& dealer, const Ranks& ranks, const FileNames& files, std::size_t threads)
      : dealer_(dealer), ranks_(ranks), files_(files), busy_threads_(threads) {}

  void run() {
    while (busy_threads_ != 0 && !dealer_.is_closed()) {
      bool has_worked = false;
      for (unsigned rank = 1; rank < ranks_.count(); ++rank) {
        has_worked |= hear(rank);
        has_worked |= answer();
      }
      if (!has_worked) std::this_thread::sleep_for(polling_pause);
    }
  }

 private:
  bool hear(unsigned rank) {
    if (!ranks_.has_message(Channel::work, rank)) return false;
    const Visit visit = ranks_.receive<std::vector<Visit>>(Channel::work, rank).front();
    if (visit.wanted_reads != 0)
      wishes_.emplace_back(rank, visit.wanted_reads);
    else
      dealer_.give(
          {visit.number, {ranks_.receive<std::string>(Channel::work, rank), visit.counts}});
    return true;
  }

  bool answer() {
    if (wishes_.empty()) return false;
    const auto [rank, wanted_reads] = wishes_.front();
    const auto reads = dealer_.try_take(wanted_reads);
    if (!reads) return false;
    wishes_.pop_front();
    send_reads(ranks_, rank, *reads, files_);
    if (reads->batch.records.empty()) --busy_threads_;
    return true;
  }

  Dealer& dealer_;
  const Ranks& ranks_;
  const FileNames& files_;
  std::size_t busy_threads_;
  std::deque<std::pair<unsigned, ulong>> wishes_;
};

}  // namespace

// Any answer suits any thread.
Numbered<ReadBatch> RemoteCounter::take(std::size_t most_reads) {
  {
    const std::lock_guard lock(sending_);
    ranks_.send(Channel::work, 0, std::array{Visit{.wanted_reads = most_reads}});
  }
  const std::lock_guard lock(receiving_);
  return receive_reads(ranks_, files_);
}

void RemoteCounter::give(Numbered<EncodedBatch> done) {
  const std::lock_guard lock(sending_);
  ranks_.send(Channel::work, 0, std::array{Visit{0, done.number, done.batch.counts}},
              done.batch.bytes);
}

void serve_ranks(Dealer& dealer, const Ranks& ranks, const FileNames& files, std::size_t threads) {
  Server(dealer, ranks, files, threads).run();
}

}  // namespace kernwell::mapper
