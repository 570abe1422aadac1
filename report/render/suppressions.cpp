#include <fmt/core.h>

#include <set>

#include "report/render/formats.hpp"
#include "report/render/page.hpp"
#include "report/render/text_stack.hpp"

namespace mpireq::render {

void write_suppressions(const analyse::Run& run, std::FILE* file) {
  Page page(file, false);
  std::set<std::string> written;
  for (const analyse::Job& job : run.jobs) {
    for (const analyse::Finding& finding : job.findings) {
      const analyse::Site& site = job.sites[finding.site];
      const std::string line =
          fmt::format("{}/fingerprint:{}", format::check_named(finding.check) ? finding.check : "*",
                      finding.fingerprint);
      if (!written.insert(line).second) continue;
      page.line(fmt::format("# {}", name_site(site, page_width - 2)));
      page.command(line);
    }
  }
}

}  // namespace mpireq::render
