// The CSV: one table, whose first column says what each row is. docs/viewer.md has its schema.
#include <fmt/format.h>

#include "report/analyse/words.hpp"
#include "report/render/csv_row.hpp"
#include "report/render/formats.hpp"
#include "report/render/text_stack.hpp"
#include "report/symbolize/frames.hpp"

namespace mpireq::render {
namespace {

using analyse::Job;
using analyse::ranges;

std::string flatten(const symbolize::Stack& stack) {
  std::vector<std::string> frames;
  frames.reserve(stack.size());
  for (const auto* frame : stack) {
    const std::string place = place_of(*frame);
    frames.push_back(frame->function.empty() ? place : frame->function + " at " + place);
  }
  return fmt::format("{}", fmt::join(frames, " | "));
}

CsvRow row_at(std::string_view record, const Job& job, std::optional<analyse::SiteId> id,
              const std::optional<analyse::Arguments>& arguments = {}) {
  CsvRow row(record, job.id);
  if (arguments) {
    row.add(*arguments);
    row("bytes", "")("message_bytes", arguments->bytes);  // `bytes` is for sums
  }
  if (!id) return row;
  const analyse::Site& site = job.sites[*id];
  row("site", *id)("routine", site.routine)("kind", site.kind)("stack", flatten(site.stack));
  if (site.stack.empty()) return row;
  const auto& frame = *site.stack[symbolize::user_frame(site.stack)];
  row("function", frame.function)("file", frame.file)("module", frame.module);
  if (frame.line != 0) row("line", frame.line)("source", analyse::trim(frame.source));
  return row;
}

void job_row(std::FILE* file, const Job& job) {
  CsvRow row("job", job.id);
  row("run", job.ranks.front().report.run);
  row("size", job.size).add<format::Totals>(job).add(job.requests).write(file);
  if (!job.missing.empty()) CsvRow("missing", job.id)("ranks", ranges(job.missing)).write(file);
}

void finding_rows(std::FILE* file, const Job& job) {
  for (const auto& finding : job.findings) {
    if (finding.is_repeat) continue;
    auto row = row_at("finding", job, finding.site, finding.arguments);
    row.add(finding)("severity", format::name(finding.severity));
    row("tests", fmt::format("{}", fmt::join(finding.tests, " | ")));
    row("ranks", ranges(finding.ranks)).write(file);
    for (const auto& line : finding.details) CsvRow("detail", job.id)("message", line).write(file);
    for (const auto& [message, ranks] : finding.variants) {
      CsvRow("detail", job.id)("message", message)("ranks", ranges(ranks)).write(file);
    }
    for (const auto& [role, site, ranks] : finding.related) {
      row_at("related", job, site)("role", role)("ranks", ranges(ranks)).write(file);
    }
  }
  for (const auto& pending : job.pending) {
    auto row = row_at("pending", job, pending.site, pending.arguments);
    row.add(pending)("ranks", ranges(pending.ranks)).write(file);
  }
  for (const auto& advice : job.advice) {
    row_at("advice", job, advice.site).add(advice)("ranks", ranges(advice.ranks)).write(file);
  }
  for (const auto& note : job.notes) {
    CsvRow("note", job.id)("message", note.text)("ranks", ranges(note.ranks)).write(file);
  }
}

void profile_rows(std::FILE* file, const Job& job) {
  for (const auto& [routine, figures] : job.routines) {
    CsvRow("routine", job.id)("routine", routine).add(figures).write(file);
  }
  for (const analyse::Site* site : job.sites_by_time()) {
    const auto id = job.id_of(site);
    auto row = row_at("site", job, id, site->arguments).add(site->figures);
    if (site->requests) row.add(*site->requests);
    row.write(file);
    for (const auto& [bucket, count] : site->figures.sizes) {
      CsvRow("site_size", job.id)("site", id)("message_bytes", bucket)("count", count).write(file);
    }
    for (const auto& share : site->figures.by_rank) {
      CsvRow("site_rank", job.id)("site", id).add(share).write(file);
    }
  }
}

void rank_rows(std::FILE* file, const Job& job, const analyse::Rank& rank) {
  const format::RankReport& report = rank.report;
  const auto row = [&](std::string_view record) {
    return CsvRow(record, job.id)("rank", report.rank);
  };
  row("rank").add(report).add(report.requests)("job", job.id).write(file);
  for (const auto& [kind, count] : report.requests.by_kind) {
    row("rank_kind")("kind", kind)("created", count).write(file);
  }
  for (const auto& peer : rank.peers.all()) {
    if (peer.messages == 0) continue;
    row("traffic")("peer", peer.rank)("count", peer.messages)("bytes", peer.bytes).write(file);
  }
  std::uint64_t time_ns = 0;
  for (const std::uint64_t live : report.timeline.live) {
    row("timeline")("time_ns", time_ns)("live", live).write(file);
    time_ns += report.timeline.interval_ns;
  }
}

}  // namespace

void write_csv(const analyse::Run& run, const Settings& /*settings*/, std::FILE* file) {
  CsvRow::write_header(file);
  for (const Job& job : run.jobs) {
    job_row(file, job);
    finding_rows(file, job);
    profile_rows(file, job);
    for (const auto* rank : job.selected_ranks()) rank_rows(file, job, *rank);
  }
  for (const auto& suppression : run.suppressions) {
    CsvRow("suppression", "").add(suppression).write(file);
  }
  for (const auto& [path, cause, is_older] : run.unreadable) {
    CsvRow("unreadable", "")("file", path)("message", cause).write(file);
  }
}

}  // namespace mpireq::render
