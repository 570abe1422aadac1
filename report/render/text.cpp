// The text: for each job the answers first, then the tables behind them.
#include <fmt/core.h>

#include <array>

#include "report/analyse/words.hpp"
#include "report/render/text_sections.hpp"

namespace mpireq::render {
namespace {

struct Entry {
  Section* write;
  bool in_brief;
};

constexpr std::array sections{
    Entry{write_findings, true},
};

}  // namespace

void write_text(const analyse::Run& run, const Settings& settings, std::FILE* file) {
  Page page(file, settings.colour);
  for (const analyse::Job& job : run.jobs) {
    for (const Entry& section : sections) {
      if (section.in_brief || !settings.brief) section.write(page, job, settings);
    }
  }
}

}  // namespace mpireq::render
