// The findings that the rank recorded.
#include "report/format/state_reader.hpp"

namespace mpireq::format {

void StateReader::read_findings() {
  // A handler can leave abort() unseen, by an exception or by setcontext.
  if (report_.crash_signal != 0 && report_.end == "finalized") {
    report_.crash.clear();
    report_.crash_signal = 0;
    report_.crash_ns = 0;
  }
  view_.each<state::Finding>([&](const auto*, const state::Finding& record) {
    const KnownSite* known = site(record.site);
    if (!known || record.count == 0 || static_cast<std::size_t>(record.check) >= checks.size()) {
      return;
    }
    // It is recorded as the exit begins, and a destructor may yet call MPI_Finalize.
    if (record.check == "no-finalize"_check && report_.end_cause != "exit") return;
    if (record.check == "crash"_check && report_.crash.empty()) return;
    Finding& finding = report_.findings.emplace_back(read<Finding>(record));
    finding.check = info(record.check).name;
    finding.severity = name(record.severity);
    finding.site = known->index;
    if (const KnownSite* subject = site(record.subject)) {
      finding.kind = report_.sites[subject->index].kind;
      finding.envelope = envelope(record.envelope, subject->record.traits);
      if (finding.envelope == Envelope{}) finding.envelope.reset();
    }
    for (const state::Related& related : record.related) {
      if (const KnownSite* other = site(related.site)) {
        finding.related.push_back({state::text(related.role), other->index});
      }
    }
  });
  if ((header_.incomplete & state::unseen::completions) == 0) checks_.add_findings(report_);
}

}  // namespace mpireq::format
