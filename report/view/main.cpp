#include <cstdio>
#include <exception>

#include "report/render/page.hpp"
#include "report/view/open_run.hpp"

int main(int argc, char** argv) {
  using namespace mpireq;
  try {
    const auto options = view::parse_options(argc, argv);
    if (!options) return 0;
    symbolize::stay_offline();
    symbolize::Symbolizer symbolizer;
    const analyse::Run run = view::open_run(*options, symbolizer);
    options->format->write(run, {}, stdout);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "mpireq-view: %s\n", render::printable(error.what()).c_str());
    return 2;
  }
}
