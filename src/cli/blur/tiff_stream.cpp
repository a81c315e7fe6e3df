#include "cli/blur/tiff_stream.hpp"

#include <fmt/format.h>
#include <oneapi/tbb/task_group.h>

#include <cstring>

#include "base/arithmetic.hpp"
#include "base/host.hpp"
#include "base/reporting.hpp"
#include "image/tiff/reader.hpp"
#include "image/tiff/writer.hpp"
#include "io/output_file.hpp"

namespace kernwell::cli {
namespace {

using image::Header;
using image::PageAxis;
using image::Series;

constexpr std::size_t slab_bytes = std::size_t{16} << 20;

bool are_alike(const Header& a, const Header& b) {
  const auto traits = [](const Header& page) {
    return std::tuple(page.layout.width, page.layout.height, page.layout.channels, page.type,
                      page.metadata.colours, page.has_alpha(), page.metadata.is_premultiplied,
                      page.metadata.maxval);
  };
  return traits(a) == traits(b);
}

// Without a sigma across pages. Small pages that are alike share a slab.
std::vector<Series> separate_pages(const std::vector<Header>& pages) {
  std::vector<Series> runs;
  for (std::size_t first = 0; first < pages.size(); first += runs.back().pages()) {
    const bool is_small = pages[first].layout.height * pages[first].row_bytes() <= slab_bytes / 2;
    std::size_t end = first + 1;
    while (is_small && end < pages.size() && are_alike(pages[first], pages[end])) ++end;
    runs.push_back({first});
    if (end - first > 1) runs.back().axes = {{'?', end - first}};
  }
  return runs;
}

std::string axes_in_words(const Series& series) {
  std::string words;
  for (const auto& [name, length] : series.axes)
    words += fmt::format("{}{} = {}", words.empty() ? "" : ", ", name, length);
  return words.empty() ? "it is a single image"
                       : "its pages have the axes " + detail::printable(words);
}

// With a sigma across pages: arrays whose first axis is filtered.
std::vector<Series> stacks_of(const std::vector<Header>& pages, const FilterFlags& flags) {
  std::vector<Series> stacks;
  for (const Series& series : image::series_of(pages)) {
    auto lead = series.axes.end();
    for (std::size_t letter = 2; letter < axis_letters.size(); ++letter) {
      if (flags.sigmas.at(letter) == 0) continue;
      const auto axis = std::ranges::find(series.axes, axis_letters[letter], &PageAxis::name);
      if (axis == series.axes.end())
        throw UsageError(fmt::format("it has no axis {} for the sigma of {:g}; {}",
                                     axis_letters[letter], flags.sigmas.at(letter),
                                     axes_in_words(series)));
      lead = std::min(lead, axis);
    }
    const std::size_t end = series.first_page + series.pages();
    for (std::size_t page = series.first_page; page < end; ++page) {
      if (!are_alike(pages[series.first_page], pages[page]))
        throw UsageError(fmt::format("its pages {} and {} differ in size or type, so are no stack",
                                     series.first_page + 1, page + 1));
    }
    for (std::size_t first = series.first_page; first < end; first += stacks.back().pages())
      stacks.push_back({first, {lead, series.axes.end()}});
  }
  return stacks;
}

// While one slab is written, the next is read and filtered.
class Stream {
 public:
  using Write = std::function<void(std::span<const unsigned char> samples, std::size_t rows)>;

  Stream(const detail::FileBytes& input, image::TiffReader& reader, PixelFilter& filter,
         BlurOutcome& outcome)
      : input_(input), reader_(reader), filter_(filter), outcome_(outcome) {
    for (const Header& page : reader.pages()) rows_ += page.layout.height;
  }

  void run(const std::vector<Series>& arrays, const Write& write) {
    tbb::task_group background;
    const auto wait = [&] {
      detail::Stopwatch clock;
      background.wait();
      outcome_.write_seconds += clock.lap();
    };
    const Write in_background = [&](std::span<const unsigned char> samples, std::size_t rows) {
      wait();
      background.run([&write, samples, rows] { write(samples, rows); });
    };
    for (const Series& series : arrays) run_array(series, in_background);
    wait();
  }

 private:
  // An array's first axis, along which a step is some rows of pixels.
  struct Steps {
    std::size_t first_page;
    std::size_t rows;
    std::size_t source_bytes;
    std::size_t result_bytes;
  };

  void run_array(const Series& series, const Write& write) {
    const Header& page = reader_.pages()[series.first_page];
    const Header result = filter_.result_for(page);
    PixelArray array{page, series.axes, page.layout.height};
    std::size_t& length = series.axes.empty() ? array.rows : array.page_axes.front().length;
    const std::size_t rows = series.pages() * page.layout.height / length;
    const Steps steps{series.first_page, rows, rows * page.row_bytes(), rows * result.row_bytes()};
    blur::Cut cut{length, filter_.reach(array)};
    // A slab ends with one of the output's chunks, and decodes few of the input's twice.
    if (series.axes.empty())
      choose_piece(cut, steps, image::TiffWriter::chunk_rows(result),
                   2 * reader_.chunk_rows(series.first_page));
    else
      choose_piece(cut, steps, 1, 1);
    length = cut.extent();
    reserve(box_, cut.extent() * steps.source_bytes);
    std::optional<std::size_t> held;
    for (std::size_t first = 0; first < cut.length; first += cut.piece) {
      fill_box(cut, steps, std::exchange(held, cut.start_of(first)), cut.start_of(first));
      const std::size_t count = std::min(cut.piece, cut.length - first);
      detail::HostArray<unsigned char>& slab = results_.at(slabs_++ % results_.size());
      reserve(slab, count * steps.result_bytes);
      filter_.apply(array, box_.data(), slab.data(), {cut.offset_of(first), count}, outcome_);
      write({slab.data(), count * steps.result_bytes}, count * rows);
      rows_done_ += count * rows;
      detail::checkpoint(filter_.flags().filter.options.monitor, "blurring",
                         static_cast<double>(rows_done_) / static_cast<double>(rows_));
    }
  }

  // Each slab filters its halo again, so a slab is at least as long as its halo, if memory allows.
  static void choose_piece(blur::Cut& cut, const Steps& steps, std::size_t unit,
                           std::size_t least) {
    const auto needed = [&] {
      // The box, two results, and the sums between passes.
      return cut.extent() * steps.source_bytes +
             cut.piece * (2 * steps.result_bytes + 4 * steps.source_bytes);
    };
    const auto set = [&](std::size_t piece) {
      cut.piece = std::min(detail::round_up(piece, unit), cut.length);
    };
    set(std::max({slab_bytes / steps.source_bytes, 2 * cut.reach.radius, least}));
    if (needed() <= 8 * slab_bytes) return;
    const std::uint64_t room = detail::allowed_memory_bytes() / 4;
    while (cut.piece >= 2 * unit && needed() > room) set(cut.piece / unit / 2 * unit);
    detail::require_memory(needed(), "a slab with the rows or pages that the filter spans needs");
  }

  static void reserve(detail::HostArray<unsigned char>& memory, std::size_t bytes) {
    if (memory.size() >= bytes) return;
    memory = {};  // So that the old and the new never take memory together.
    memory = detail::HostArray<unsigned char>(bytes);
  }

  // Keeps the steps that the last box, which started at `held`, shares with this one.
  void fill_box(const blur::Cut& cut, const Steps& steps, std::optional<std::size_t> held,
                std::size_t start) {
    detail::Stopwatch clock;
    const std::size_t moved = held ? (start + cut.length - *held) % cut.length : cut.extent();
    std::size_t filled = cut.extent() - std::min(moved, cut.extent());
    if (moved != 0 && filled != 0)
      std::memmove(box_.data(), &box_[moved * steps.source_bytes], filled * steps.source_bytes);
    while (filled < cut.extent()) {
      const std::size_t step = (start + filled) % cut.length;
      const std::size_t count = std::min(cut.extent() - filled, cut.length - step);
      reader_.read(steps.first_page, step * steps.rows, count * steps.rows,
                   &box_[filled * steps.source_bytes]);
      filled += count;
    }
    input_.release_pages();
    outcome_.read_seconds += clock.lap();
  }

  const detail::FileBytes& input_;
  image::TiffReader& reader_;
  PixelFilter& filter_;
  BlurOutcome& outcome_;
  detail::HostArray<unsigned char> box_;
  std::array<detail::HostArray<unsigned char>, 2> results_;
  std::size_t slabs_ = 0;
  std::size_t rows_ = 0;
  std::size_t rows_done_ = 0;
};

}  // namespace

BlurOutcome stream_tiff(const detail::FileBytes& input, const std::string& output,
                        PixelFilter& filter) {
  detail::Stopwatch clock;
  image::TiffReader reader(input.view());
  input.release_pages();
  const std::vector<Header>& pages = reader.pages();
  if (!output.empty() && image::names_other_files(pages.front()) &&
      std::filesystem::path(output).filename() != std::filesystem::path(input.name()).filename())
    throw UsageError(
        "it is one of an OME-TIFF's several files, and under another name would lead to the "
        "unfiltered ones; give them all, with a folder as -o");
  const FilterFlags& flags = filter.flags().filter;
  const std::vector<Series> arrays =
      flags.crosses_pages() ? stacks_of(pages, flags) : separate_pages(pages);
  std::vector<Header> results;
  results.reserve(pages.size());
  for (const Header& page : pages) results.push_back(filter.result_for(page));
  filter.warn(input.name(), reader.notes());
  filter.warn(input.name(), filter.cautions_for(pages.front()));
  BlurOutcome outcome{.layout = pages.front().layout,
                      .type = pages.front().type,
                      .pages = pages.size(),
                      .read_seconds = clock.lap()};
  filter.report_progress(false);
  Stream stream(input, reader, filter, outcome);
  if (output.empty()) {
    stream.run(arrays, [](std::span<const unsigned char>, std::size_t) {});
    return outcome;
  }

  io::OutputFile file(output);
  const auto fill = [&](int descriptor) {
    image::TiffWriter writer =
        writing(output, [&] { return image::TiffWriter(descriptor, std::move(results)); });
    stream.run(arrays, [&](std::span<const unsigned char> samples, std::size_t rows) {
      writing(output, [&] { writer.write(samples.data(), rows); });
      file.start_saving(samples.size());
    });
    return !outcome.has_failed();
  };
  if (file.descriptor() >= 0)
    fill(file.descriptor());
  else
    image::through_temporary_file(file.stream(), fill);
  clock.lap();
  if (!outcome.has_failed()) file.commit();
  outcome.write_seconds += clock.lap();
  return outcome;
}

}  // namespace kernwell::cli
