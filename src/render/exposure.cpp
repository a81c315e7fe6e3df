#include "render/exposure.hpp"

#include <kernwell/error.hpp>

#include "runtime/parallel.hpp"
#include "runtime/reporting.hpp"

namespace kernwell::render {
namespace {

// A display's watchdog allows a launch two seconds, and a part of the picture may cost far more
// than the part before.
constexpr double batch_seconds = 0.05;
// A float that has grown would lose a sample's light, so the film is emptied after this many.
constexpr uint samples_a_film = 256;

void add_into(std::vector<float>& image, size_t place, Xyz sum) {
  image[place] += sum.x;
  image[place + 1] += sum.y;
  image[place + 2] += sum.z;
}

class Exposure {
 public:
  Exposure(Tracer& tracer, const Job& job, Budget budget, const Monitor& monitor)
      : tracer_(tracer),
        budget_(budget),
        monitor_(monitor),
        pixels_(job.shot.width * job.shot.height),
        paths_a_batch_(tracer.least_pixels() / 8.0) {
    picture_.width = job.shot.width;
    picture_.height = job.shot.height;
    picture_.colour.resize(size_t{3} * pixels_);
    if (job.has_guides) picture_.albedo = picture_.normal = picture_.colour;
  }

  Picture run() {
    while (batch_.first_sample < budget_.samples && !is_over()) {
      trace_next_batch();
      if (batch_.first_pixel < pixels_) continue;
      batch_ = {0, 0, batch_.end_sample, batch_.end_sample};
      if (batch_.first_sample % samples_a_film == 0) empty_film();
    }
    empty_film();
    develop();
    return std::move(picture_);
  }

 private:
  [[nodiscard]] bool is_over() const {
    const bool is_stopped = monitor_.stop.stop_requested();
    if (batch_.first_sample == 0 && is_stopped) throw Stopped();
    const bool is_late = budget_.seconds > 0 && picture_.seconds >= budget_.seconds;
    return batch_.first_sample != 0 && (is_stopped || is_late);
  }

  // Few passes of many samples are the fastest, but what is cut short should be nearly even.
  [[nodiscard]] uint samples_of_next_pass() const {
    const uint done = batch_.first_sample;
    double wanted =
        min<double>(max(done / 2, 1U), paths_a_batch_ / min(pixels_, 4 * tracer_.least_pixels()));
    if (budget_.seconds > 0 && done != 0)
      wanted = min(wanted, (budget_.seconds / picture_.seconds - 1) * done / 2);
    return min({static_cast<uint>(max(wanted, 1.0)), budget_.samples - done,
                samples_a_film - done % samples_a_film});
  }

  void trace_next_batch() {
    if (batch_.first_pixel == 0) batch_.end_sample += samples_of_next_pass();
    const double samples = batch_.end_sample - batch_.first_sample;
    // In equal parts, so that the last one also fills the device.
    const double left = pixels_ - batch_.first_pixel;
    const double parts = max(std::round(left * samples / paths_a_batch_), 1.0);
    batch_.pixel_count = static_cast<uint>(std::ceil(left / parts));
    detail::Stopwatch clock;
    tracer_.trace({batch_.first_pixel, batch_.pixel_count,
                   budget_.skipped_samples + batch_.first_sample,
                   budget_.skipped_samples + batch_.end_sample});
    const double seconds = max(clock.lap(), 1e-6);
    picture_.seconds += seconds;
    size_next_batch(batch_.pixel_count * samples, seconds);
    batch_.first_pixel += batch_.pixel_count;

    const double done = batch_.first_sample + samples * batch_.first_pixel / pixels_;
    const double spent = budget_.seconds > 0 ? picture_.seconds / budget_.seconds : 0;
    if (monitor_.progress)
      monitor_.progress("rendering", min(max(done / budget_.samples, spent), 1.0));
  }

  // By the pace so far, since a cheap part of the picture says nothing of the next. The first batch
  // does not count: some drivers compile at a launch.
  void size_next_batch(double paths, double seconds) {
    if (batch_.first_sample + batch_.first_pixel == 0) return;
    timed_paths_ += paths;
    timed_seconds_ += seconds;
    const double fitting = timed_paths_ * batch_seconds / timed_seconds_;
    paths_a_batch_ = max<double>(min(fitting, 4 * paths_a_batch_), tracer_.least_pixels() / 64.0);
  }

  [[nodiscard]] size_t place_of(size_t index) const {
    const Pixel pixel = pixel_at(static_cast<uint>(index), picture_.width, picture_.height);
    return 3 * (size_t{pixel.y} * picture_.width + pixel.x);
  }

  void empty_film() {
    const Film film = tracer_.take_film();
    detail::parallel_each(pixels_, detail::light_grain, [&](size_t i) {
      const size_t place = place_of(i);
      add_into(picture_.colour, place, film.sums[i].colour);
      if (film.guides.empty()) return;
      add_into(picture_.albedo, place, film.guides[i].albedo);
      add_into(picture_.normal, place, film.guides[i].normal);
    });
    for (const Sums& sums : film.sums) picture_.rays += sums.rays;
  }

  void develop() {
    picture_.samples = batch_.first_sample;
    detail::parallel_each(pixels_, detail::light_grain, [&](size_t i) {
      const uint samples = i < batch_.first_pixel ? batch_.end_sample : batch_.first_sample;
      for (std::vector<float>* image : {&picture_.colour, &picture_.albedo, &picture_.normal}) {
        for (size_t channel = 0; channel < 3 && !image->empty(); ++channel)
          (*image)[place_of(i) + channel] /= static_cast<float>(max(samples, 1U));
      }
    });
  }

  Tracer& tracer_;
  Budget budget_;
  const Monitor& monitor_;
  uint pixels_;
  double paths_a_batch_;
  double timed_paths_ = 0, timed_seconds_ = 0;
  Batch batch_{};  // The pixels before it have all of its samples already.
  Picture picture_;
};

}  // namespace

Picture expose(Tracer& tracer, const Job& job, Budget budget, const Monitor& monitor) {
  return Exposure(tracer, job, budget, monitor).run();
}

}  // namespace kernwell::render
