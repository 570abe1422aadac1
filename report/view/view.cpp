#include "report/view/view.hpp"

#include <fmt/chrono.h>
#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <ctime>
#include <filesystem>
#include <memory>
#include <system_error>

#include "report/analyse/compare.hpp"
#include "report/load/files.hpp"
#include "report/symbolize/names.hpp"
#include "report/symbolize/sources.hpp"
#include "report/view/command.hpp"
#include "report/view/open_run.hpp"
#include "report/view/terminal.hpp"

namespace mpireq::view {
namespace {

void write(const analyse::Run& run, const Options& options, std::FILE* file,
           const std::string& name) {
  if (file != nullptr && options.print_suppressions) {
    render::write_suppressions(run, file);
  } else if (file != nullptr) {
    const render::Settings settings{
        .colour = wants_colour(file),
        .brief = options.brief,
        .details = options.details,
        .grouping =
            options.group_by == "stack" ? analyse::Grouping::stack : analyse::Grouping::line,
        .top = static_cast<std::size_t>(options.top),
        .command = command_for(run, options),
        .source_root = options.source_root,
        .failing_severity =
            options.fail_on == "warning" ? format::Severity::warning : format::Severity::error,
        .allow_incomplete = options.allow_incomplete};
    options.renderer->write(run, settings, file);
  }
  const bool failed = file == nullptr || std::fflush(file) != 0 || std::ferror(file) != 0;
  if (failed && !options.ignore_write_errors) {
    throw std::system_error(errno, std::generic_category(), "cannot write " + name);
  }
}

void show(const analyse::Run& run, const Options& options) {
  const render::Format& format = *options.renderer;
  if (format.needs_trace &&
      std::ranges::none_of(run.jobs, [](auto& job) { return job.slowness.is_traced; })) {
    throw std::runtime_error(fmt::format(
        "--format {} needs a run that was made with --trace, and has ended", format.name));
  }
  if (format.is_folder) {
    if (options.output.empty())
      throw std::runtime_error(fmt::format("--format {} needs --output FOLDER", format.name));
    return format.write(run, {.folder = options.output}, nullptr);
  }
  if (options.output.empty()) return write(run, options, stdout, "to standard output");
  const std::string_view name = symbolize::base_name(options.output);
  if (load::is_rank_file(name) && symbolize::regular_file(options.output)) {
    throw std::runtime_error(
        fmt::format("--output would overwrite a rank's file, {}", options.output));
  }
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(
      std::fopen(options.output.c_str(), "w"), std::fclose);
  write(run, options, file.get(), options.output);
  if (options.format_was_guessed) {
    complain(fmt::format("wrote {} as text, since its ending names no format; --format chooses one",
                         options.output));
  }
}

void name_unreadable(std::span<const analyse::Unreadable> files) {
  const std::size_t shown = std::min<std::size_t>(files.size(), 20);
  for (const auto& [path, cause, is_older] : files.first(shown)) {
    complain(fmt::format("cannot read {}: {}", path, cause));
  }
  if (shown < files.size()) {
    complain(fmt::format("cannot read {} more files", files.size() - shown));
  }
}

// A launch that fails leaves no run, so the newest may not be the one that the user has in mind.
void name_found_run(const analyse::Run& run) {
  const auto start = static_cast<std::time_t>(run.start_unix_ns / 1'000'000'000);
  std::tm local{};
  localtime_r(&start, &local);
  complain(fmt::format("showed the run in {}, started {:%F %T}", run.folder, local));
}

// If both runs are in one folder, it is the one before `run`.
analyse::Run open_earlier(const analyse::Run& run, Options options,
                          symbolize::Symbolizer& symbolizer) try {
  options.folder = options.compare;
  options.run = options.state_folder = "";
  options.collect = options.ended = false;
  options.exit_status = 0;
  std::error_code error;
  if (!run.is_suite && std::filesystem::equivalent(options.folder, run.folder, error)) {
    const auto newest = load::select_run(load::rank_files(run.folder, ""), "");
    auto next = std::ranges::find(newest.others, run.id);
    next = next == newest.others.end() ? newest.others.begin() : next + 1;
    if (next == newest.others.end()) throw std::runtime_error(run.folder + " has no earlier run");
    options.run = *next;
  }
  return open_run(options, symbolizer);
} catch (const std::runtime_error& error) {
  throw std::runtime_error(fmt::format("--compare: {}", error.what()));
}

}  // namespace

bool view(const Options& options) try {
  symbolize::Symbolizer symbolizer;
  analyse::Run run = options.watch ? follow(options, symbolizer) : open_run(options, symbolizer);
  name_unreadable(run.unreadable);
  if (!options.compare.empty()) {
    const analyse::Run earlier = open_earlier(run, options, symbolizer);
    name_unreadable(earlier.unreadable);
    run.comparison = analyse::compare(earlier, run);
  }
  show(run, options);
  // A script may read both streams as one.
  if (options.folder_was_searched && is_terminal(stderr)) name_found_run(run);
  return options.fail_on.empty() || passes_gate(run, options, complain);
} catch (const NothingToShow& error) {
  name_unreadable(error.unreadable);
  const bool all_missing = dynamic_cast<const NoRank*>(&error) != nullptr;
  if (!all_missing || options.fail_on.empty() || !options.allow_incomplete) throw;
  complain(error.what());
  return true;
}

}  // namespace mpireq::view
