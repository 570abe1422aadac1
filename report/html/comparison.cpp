// What changed since an earlier run.
#include "report/html/job_data.hpp"

namespace mpireq::html {

void write_comparison(json::Writer& out, const analyse::Comparison& comparison) {
  constexpr std::size_t most = 500;
  PartData data{out};
  const auto write_finding = [&](const analyse::ChangedFinding& finding) {
    out("check", finding.check);
    out("severity", finding.severity);
    out("message", finding.message);
    out("call", data.calls.number(finding.routine, finding.stack));
  };
  out.key("comparison").object([&] {
    out("earlier_run", comparison.earlier_run);
    out.objects("new_findings", data.first(comparison.new_findings, most, "new findings"),
                write_finding);
    out.objects("gone_findings",
                data.first(comparison.gone_findings, most, "findings that are gone"),
                write_finding);
    out.objects("lines", data.first(comparison.lines, most, "compared lines"),
                [&](const analyse::ChangedLine& line) {
                  out.fields(line);
                  out("call", data.calls.number(line.routine, line.stack));
                });
    data.calls.write(out);
    out("left_out", data.left_out);
  });
}

}  // namespace mpireq::html
