#include "report/view/show.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <memory>
#include <system_error>

#include "report/load/files.hpp"
#include "report/symbolize/names.hpp"
#include "report/symbolize/sources.hpp"
#include "report/view/command.hpp"
#include "report/view/terminal.hpp"

namespace mpireq::view {
namespace {

void write(const analyse::Run& run, const Options& options, std::FILE* file,
           const std::string& name) {
  if (file != nullptr && options.print_suppressions) {
    render::write_suppressions(run, file);
  } else if (file != nullptr) {
    const render::Settings settings{.colour = wants_colour(file),
                                    .brief = options.brief,
                                    .details = options.details,
                                    .top = static_cast<std::size_t>(options.top),
                                    .command = command_for(run, options)};
    options.renderer->write(run, settings, file);
  }
  if (file == nullptr || std::fflush(file) != 0 || std::ferror(file) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write " + name);
  }
}

}  // namespace

void show(const analyse::Run& run, const Options& options) {
  if (options.output.empty()) return write(run, options, stdout, "to standard output");
  const std::string_view name = symbolize::base_name(options.output);
  if (load::is_rank_file(name) && symbolize::regular_file(options.output)) {
    throw std::runtime_error(
        fmt::format("--output would overwrite a rank's file, {}", options.output));
  }
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(
      std::fopen(options.output.c_str(), "w"), std::fclose);
  write(run, options, file.get(), options.output);
}

}  // namespace mpireq::view
