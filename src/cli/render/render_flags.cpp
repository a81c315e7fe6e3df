#include "cli/render/render_flags.hpp"

#include <fmt/format.h>

#include <set>

#include "cli/job/job.hpp"
#include "io/output_file.hpp"

namespace kernwell::cli {
namespace {

struct RenderWords {
  std::string colour, albedo, normal, depth, ids, format = "png";
  std::string size, camera, environment;
};

// Empty unless every part is a number.
template <class Real>
std::vector<Real> numbers_in(const std::string& text) {
  std::vector<Real> numbers;
  for (const std::string& word : detail::split(text, ",:; ")) {
    if (!CLI::detail::lexical_cast(word, numbers.emplace_back())) return {};
  }
  return numbers;
}

void read_size(const std::string& text, RenderOptions& options) {
  const std::vector<std::string> sides = detail::split(text, "xX, ");
  const auto side = [&](std::size_t i) {
    const std::uint64_t length =
        sides.size() == 2 ? detail::parse_unsigned(sides[i]).value_or(0) : 0;
    if (length == 0)
      throw UsageError("--size takes WxH, as in 1920x1080, not " + detail::in_quotes(text));
    return static_cast<unsigned>(std::min<std::uint64_t>(length, UINT32_MAX));
  };
  options.width = side(0);
  options.height = side(1);
}

void read_camera(const std::string& text, RenderOptions& options) {
  const auto n = numbers_in<double>(text);
  options.camera = text;
  if (n.size() < 2) return;
  if (n.size() != 6 && n.size() != 7)
    throw UsageError(
        "--camera takes a name, a number, auto, or an eye, a target and degrees as in "
        "0,1,4:0,1,0:40");
  LookAt look{{n[0], n[1], n[2]}, {n[3], n[4], n[5]}};
  if (n.size() == 7) look.degrees = static_cast<float>(n[6]);
  options.camera = look;
}

void read_environment(const std::string& text, RenderOptions& options) {
  const auto n = numbers_in<float>(text);
  options.environment = text;
  if (n.empty()) return;
  if (n.size() != 1 && n.size() != 3)
    throw UsageError("--env takes a panorama's file, studio, or a colour as R,G,B");
  options.environment = std::array{n.front(), n[n.size() / 2], n.back()};
}

RenderOutput output_named(const std::string& path, const std::string& otherwise, Pass pass) {
  const std::string extension = std::filesystem::path(path).extension().string();
  const auto format = image::format_named(extension.empty() ? otherwise : extension.substr(1));
  if (!format || format == image::Format::pgm || format == image::Format::tiff ||
      format == image::Format::webp)
    throw UsageError(
        fmt::format("cannot tell a format for '{}'; end it in png, exr, pfm or jpg", path));
  return {path, *format, pass};
}

// out.png becomes out_007.png.
std::string frame_path(std::filesystem::path path, unsigned frame, unsigned frames) {
  if (frames == 0) return path;
  if (io::names_standard_output(path))
    throw UsageError("--turntable writes files, and not to standard output");
  const std::size_t digits = std::max<std::size_t>(std::to_string(frames - 1).size(), 3);
  return path.replace_filename(
      fmt::format("{}_{:0{}}{}", path.stem().string(), frame, digits, path.extension().string()));
}

void settle_outputs(RenderFlags& flags, const RenderWords& words) {
  std::set<std::filesystem::path> places;
  flags.frames.resize(std::max(flags.turntable, 1U));
  for (const auto& [given, pass] : {std::pair(words.colour, Pass::colour),
                                    {words.albedo, Pass::albedo},
                                    {words.normal, Pass::normal},
                                    {words.depth, Pass::depth},
                                    {words.ids, Pass::ids}}) {
    for (unsigned frame = 0; !given.empty() && frame < flags.frames.size(); ++frame) {
      const std::string path = frame_path(given, frame, flags.turntable);
      check_format(flags.frames[frame].emplace_back(output_named(path, words.format, pass)),
                   flags.options.transparent, 0);
      if (!places.insert(io::resolved(path)).second)
        throw UsageError("two images would both be written to " + path);
      io::protect_input(words.environment, path);
      if (check_output(path) && flags.report.json)
        throw UsageError("--json and -o - both need standard output");
    }
  }
  flags.options.guides = !words.albedo.empty() || !words.normal.empty();
  flags.options.labels = !words.depth.empty() || !words.ids.empty();
}

RenderFlags completed(RenderFlags flags, const RenderWords& words) {
  if (!words.size.empty()) read_size(words.size, flags.options);
  read_camera(words.camera, flags.options);
  read_environment(words.environment, flags.options);
  if (words.colour.empty()) throw UsageError("name the output with -o");
  if (!(std::abs(flags.exposure) <= 100)) throw UsageError("--exposure is from -100 to 100");
  settle_outputs(flags, words);
  return flags;
}

void add_reading_flags(CLI::App& command, SceneOptions& reading) {
  command
      .add_option(
          "--assets", reading.assets,
          "The scene may read files under this folder too, besides its own; may be repeated")
      ->type_name("DIR")
      ->allow_extra_args(false);
  add_choice<std::optional<Axis>>(
      command, "--up", reading.up,
      {{"x", Axis::x},
       {"y", Axis::y},
       {"z", Axis::z},
       {"-x", Axis::minus_x},
       {"-y", Axis::minus_y},
       {"-z", Axis::minus_z}},
      "The model's axis that points up; default: what its format or file says");
  command.add_option("--variant", reading.variant, "One of a glTF file's material variants")
      ->type_name("NAME");
  command.add_option("--at", reading.at, "Pose a glTF file's animations at this second")
      ->type_name("S");
  command.add_option("--animation", reading.animation, "Play only this one")->type_name("NAME");
}

void add_pass_flags(CLI::App& command, RenderFlags& flags, RenderWords& words) {
  constexpr unsigned most_frames = 100'000;
  command.add_flag("--transparent", flags.options.transparent,
                   "Leave the background out, but keep the shadow in the alpha channel");
  command.add_flag("--denoise", flags.options.denoise, "With Open Image Denoise, if installed");
  command
      .add_option("--clamp", flags.options.clamp,
                  "Bound fireflies: the most radiance that one reflection adds, where white is 1")
      ->type_name("L");
  command.add_option("--albedo", words.albedo, "Also write the albedo, for a denoiser")
      ->type_name("FILE");
  command.add_option("--normal", words.normal, "Also write the normals, for a denoiser")
      ->type_name("FILE");
  command.add_option("--depth", words.depth, "Also write the depths, as .exr or .pfm")
      ->type_name("FILE");
  command.add_option("--ids", words.ids, "Also write each pixel's object; --json has their names")
      ->type_name("FILE");
  add_count(command, "--turntable", flags.turntable, 1U,
            "Write so many frames from round the model, as NAME_000.png and on", most_frames);
}

}  // namespace

void add_render_command(CLI::App& command, void (*run)(RenderFlags)) {
  const auto flags = std::make_shared<RenderFlags>();
  const auto words = std::make_shared<RenderWords>();
  RenderOptions& options = flags->options;
  command
      .add_option("SCENE", flags->scene,
                  "glTF, GLB, OBJ, STL, PLY, FBX, Collada or 3MF; - is standard input")
      ->required();
  command
      .add_option("-o,--output", words->colour,
                  "A .png or .jpg, tone-mapped; an .exr or .pfm, linear")
      ->type_name("FILE");
  command.add_option("--format", words->format, "For an output without an extension, such as -")
      ->capture_default_str();
  add_reading_flags(command, flags->reading);
  command.add_option("--size", words->size, "Default: 1024 wide")->type_name("WxH");
  add_count(command, "--samples", options.samples, 1U,
            "For each pixel; default: more where it is noisy, or all that --time allows");
  command.add_option("--time", options.seconds, "Stop after so many seconds of tracing")
      ->type_name("S");
  command
      .add_option("--env", words->environment,
                  "A panorama (HDR, EXR), a uniform sky as R,G,B, or studio; default: the studio, "
                  "unless the scene lights itself")
      ->type_name("SKY");
  command
      .add_option("--camera", words->camera,
                  "One of the file's, by name or number; auto, to frame the model; or "
                  "X,Y,Z:X,Y,Z[:DEGREES] "
                  "for an eye, a target and the view's height")
      ->type_name("CAMERA");
  command
      .add_option("--exposure", flags->exposure, "Brighten a tone-mapped picture by so many stops")
      ->type_name("EV");
  add_pass_flags(command, *flags, *words);
  const auto bounces = std::make_shared<unsigned>();
  add_count(command, "--bounces", *bounces, 0U,
            "The most for a path; 1 is direct light. Default: no limit");
  add_count(command, "--seed", options.seed, 0U, "Another seed gives other noise");
  add_choice(command, "--kernel", options.kernel,
             {{"auto", RenderKernel::automatic},
              {"mega", RenderKernel::mega},
              {"split", RenderKernel::split}},
             "One large kernel, or one for each stage; default auto");
  add_device_choice(command, flags->device);
  add_threads(command, flags->device.threads);
  add_output_flags(command, flags->report);
  command.callback([&command, flags, words, bounces, run] {
    if (command.count("--bounces") != 0) flags->options.bounces = *bounces;
    if (command.count("--time") != 0 && !(flags->options.seconds > 0))
      throw UsageError("--time takes a number of seconds above 0");
    if (command.count("--clamp") != 0 && !(flags->options.clamp > 0))
      throw UsageError("--clamp takes a radiance above 0");
    run(completed(*flags, *words));
  });
}

}  // namespace kernwell::cli
