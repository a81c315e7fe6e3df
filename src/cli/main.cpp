#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <cstdio>
#include <filesystem>
#include <kernwell/error.hpp>

#include "cli/commands.hpp"
#include "runtime/probe/probe.hpp"

namespace {

constexpr int problem_found = 1;
constexpr int bad_request = 2;
constexpr int device_failure = 3;

int fail(const char* message, int status) {
  std::fprintf(stderr, "kernwell: %s\n", message);
  return status;
}

int run(int argc, char** argv) {
  CLI::App app("GPU computing that runs, and is right, on the machine you have", "kernwell");
  // There is no configuration file, in which -v and --v would be one name.
  app.option_defaults()->configurable(false);
  app.set_version_flag("--version", "kernwell " KERNWELL_VERSION);
  app.require_subcommand(0, 1);
#ifdef KERNWELL_GRAPH
  kernwell::cli::add_louvain_and_leiden(app);
  kernwell::cli::add_modularity(app);
  kernwell::cli::add_convert(app);
#endif
#ifdef KERNWELL_IMAGE
  kernwell::cli::add_blur(app);
#endif
#ifdef KERNWELL_RENDER
  kernwell::cli::add_render(app);
#endif
  std::vector<const char*> words(argv, argv + argc);
#ifdef KERNWELL_MAPPER
  kernwell::cli::add_map(app, fmt::format("{}", fmt::join(words, " ")));
  kernwell::cli::add_index(app);
  if (argc > 0 && std::filesystem::path(words[0]).filename() == "ngm")
    words.insert(words.begin() + 1, "map");
#endif
#ifdef KERNWELL_DIAGNOSE
  kernwell::cli::add_devices(app);
  kernwell::cli::add_doctor(app);
  kernwell::cli::add_explain(app);
  kernwell::cli::add_precision(app);
  kernwell::cli::add_compile(app);
#endif
  kernwell::cli::add_manual_and_completion(app);
  try {
    app.parse(static_cast<int>(words.size()), words.data());
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() == 0) return app.exit(error);
    throw kernwell::UsageError(std::string(error.what()) + "; see --help");
  }
  if (!app.get_subcommands().empty()) return 0;
  std::fputs(app.help().c_str(), stderr);
  return bad_request;
}

}  // namespace

int main(int argc, char** argv) {
  kernwell::detail::serve_probes(argc, argv);
  try {
    return run(argc, argv);
  } catch (const kernwell::cli::ProblemFound&) {
    return problem_found;
  } catch (const kernwell::DeviceError& error) {
    return fail(error.what(), device_failure);
  } catch (const std::bad_alloc&) {
    return fail("the host is out of memory; give the job more", device_failure);
  } catch (const std::exception& error) {
    return fail(error.what(), bad_request);
  }
}
