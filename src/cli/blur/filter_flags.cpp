#include "cli/blur/filter_flags.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "blur/options.hpp"
#include "cli/commands.hpp"
#include "image/levels.hpp"

namespace kernwell::cli {
namespace {

// One number for X and Y, or one for each of the first axes.
PerAxis parse_per_axis(const std::string& flag, const std::string& text) {
  PerAxis values{};
  std::size_t count = 0;
  for (std::size_t start = 0; start <= text.size(); ++count) {
    const std::size_t end = std::min(text.find(',', start), text.size());
    const std::string word(detail::trimmed(std::string_view(text).substr(start, end - start)));
    if (count == values.size() || !CLI::detail::lexical_cast(word, values.at(count)) ||
        !(values.at(count) >= 0))
      throw UsageError(fmt::format(
          "{} takes a number from 0 up, or X,Y, X,Y,Z or X,Y,Z,T for each axis, not '{}'", flag,
          text));
    start = end + 1;
  }
  if (count == 1) values[1] = values[0];
  return values;
}

template <class Store>
CLI::Option* add_per_axis(CLI::App& command, const char* flag, const std::string& help,
                          const Store& store) {
  return command.add_option_function<std::string>(
      flag, [flag, store](const std::string& text) { store(parse_per_axis(flag, text)); }, help);
}

void add_widths(CLI::App& command, FilterFlags& flags) {
  CLI::Option* const sigma =
      add_per_axis(command, "--sigma",
                   "In pixels; X,Y gives each axis its own, and X,Y,Z one across a stack's pages",
                   [&flags](const PerAxis& values) { flags.sigmas = values; })
          ->type_name("S");
  add_per_axis(command, "--variance", "The square of sigma, in its place",
               [&flags](const PerAxis& values) {
                 std::ranges::transform(values, flags.sigmas.begin(),
                                        [](double value) { return std::sqrt(value); });
               })
      ->type_name("R")
      ->excludes(sigma);
  add_per_axis(command, "--order", "Of the derivative along each axis, as in 1,0",
               [&flags](const PerAxis& values) { flags.orders = values; })
      ->type_name("X,Y");
  add_per_axis(command, "--high-sigma", "Of the difference's wider Gaussian; default 1.6 sigmas",
               [&flags](const PerAxis& values) { flags.high_sigmas = values; })
      ->type_name("S");
}

void add_type(CLI::App& command, std::optional<SampleType>& type) {
  const auto parse = [&type](const std::string& word) {
    const auto* found = std::ranges::find(image::sample_type_names, detail::lower_case(word));
    if (found == image::sample_type_names.end())
      throw UsageError(fmt::format("--type takes one of {}, not '{}'",
                                   fmt::join(image::sample_type_names, ", "), word));
    type = static_cast<SampleType>(found - image::sample_type_names.begin());
  };
  command
      .add_option_function<std::string>("--type", parse,
                                        "Of the result's samples, such as uint16 or float32; by "
                                        "default the input's, and floats for a derivative")
      ->type_name("T");
}

void check_axis_flags(const FilterFlags& flags, std::size_t letter) {
  const double order = flags.orders.at(letter);
  if (order != std::floor(order) || order > 1e9) throw UsageError("--order takes whole numbers");
  const bool has_high_sigma = flags.high_sigmas && flags.high_sigmas->at(letter) != 0;
  if (flags.sigmas.at(letter) == 0 && (order != 0 || (has_high_sigma && letter >= 2)))
    throw UsageError(fmt::format("along {}, give a sigma above 0 too", axis_letters[letter]));
}

}  // namespace

GaussianAxis FilterFlags::along(std::size_t letter, std::size_t index) const {
  GaussianAxis axis{index, sigmas.at(letter), static_cast<unsigned>(orders.at(letter)), border};
  if (high_sigmas) axis.high_sigma = high_sigmas->at(letter);
  return axis;
}

void add_filter_flags(CLI::App& command, FilterFlags& flags) {
  FilterOptions& options = flags.options;
  add_widths(command, flags);
  add_choice(command, "--filter", options.kind,
             {{"gaussian", FilterKind::gaussian},
              {"gradient", FilterKind::gradient_magnitude},
              {"laplace", FilterKind::laplace},
              {"difference", FilterKind::difference},
              {"unsharp", FilterKind::unsharp_mask}},
             "Default gaussian; gradient gives the gradient's magnitude");
  command.add_option("--amount", options.amount, "Of the unsharp mask")->capture_default_str();
  add_choice(command, "--border", flags.border,
             {{"reflect", Border::reflect},
              {"mirror", Border::mirror},
              {"nearest", Border::nearest},
              {"constant", Border::constant},
              {"wrap", Border::wrap}},
             "As in SciPy; default reflect, and nearest for the difference");
  command.add_option("--cval", options.cval, "The value beyond a constant border")
      ->capture_default_str();
  command.add_option("--truncate", options.truncate, "The radius, in sigmas")
      ->capture_default_str();
  command.add_flag_callback(
      "--unnormalized", [&options] { options.normalized = false; },
      "Weigh by the Gaussian density itself, and omit nothing that counts");
  add_type(command, flags.type);
  add_choice(command, "--rounding", options.rounding,
             {{"nearest", Rounding::nearest}, {"floor", Rounding::floor}},
             "Of integer samples; default nearest");
  command.add_flag("--separate-channels", flags.separates_channels,
                   "Filter each channel by itself, and do not weigh colours by their alpha");
  command.add_flag("--linear", options.linear,
                   "Take integer colours as sRGB, and blur their light");
}

void finish_filter_flags(const CLI::App& command, FilterFlags& flags) {
  if (command.count("--sigma") + command.count("--variance") == 0)
    throw UsageError("give --sigma or --variance");
  FilterOptions& options = flags.options;
  const auto only_with = [&](const std::string& flag, bool is_there, std::string_view needed) {
    if (command.count(flag) != 0 && !is_there)
      throw UsageError(fmt::format("{} needs {}", flag, needed));
  };
  only_with("--high-sigma", options.kind == FilterKind::difference, "--filter difference");
  only_with("--amount", options.kind == FilterKind::unsharp_mask, "--filter unsharp");
  only_with("--cval", flags.border == Border::constant, "--border constant");
  if (options.kind == FilterKind::difference && command.count("--border") == 0)
    flags.border = Border::nearest;
  for (std::size_t letter = 0; letter < axis_letters.size(); ++letter) {
    check_axis_flags(flags, letter);
    options.axes.push_back(flags.along(letter, letter));
  }
  blur::check_options(options);
}

}  // namespace kernwell::cli
