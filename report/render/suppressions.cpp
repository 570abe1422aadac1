#include "report/analyse/suppressions.hpp"

#include <fmt/core.h>

#include <algorithm>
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
      std::string line =
          fmt::format("{}:{}", format::check_named(finding.check) ? finding.check : "*",
                      analyse::pattern_for(site));
      // What would be escaped here, or read back as a comment, must still match.
      std::replace_if(
          line.begin(), line.end(), [](char byte) { return byte <= ' ' || byte > '~'; }, '*');
      if (!written.insert(line).second) continue;
      page.line(fmt::format("# {}", name_site(site, page_width - 2)));
      page.command(line);
    }
  }
}

}  // namespace mpireq::render
