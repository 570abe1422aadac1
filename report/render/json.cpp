// The merged JSON. docs/viewer.md has its schema.
#include <functional>

#include "report/analyse/balance.hpp"
#include "report/json/writer.hpp"
#include "report/render/formats.hpp"
#include "report/render/json_hang.hpp"

namespace mpireq::render {
namespace {

using analyse::Job;
using json::Writer;

constexpr int merged_format = 1;

void job_object(Writer& out, const Job& job) {
  out("job", job.id);
  out("size", job.size);
  out("ended", job.ended);
  out("missing", job.missing);
  out("elapsed_ns", job.elapsed_ns);
  out("profiled_ns", job.profiled_ns);
  out("mpi_ns", job.mpi_ns);
  out("wait_ns", job.wait_ns);
  out("requests", job.requests);
  out("overlap", analyse::estimate_overlap(job));
  out.key("standing").object([&] { write_hang(out, job); });
}

void rank_object(Writer& out, const Job& /*job*/, const analyse::Rank* rank) {
  const auto& report = rank->report;
  out("rank", report.rank);
  out("end", report.end);
  out("end_cause", report.end_cause);
  out("end_code", report.end_code);
  out("host", report.host);
  out("pid", report.pid);
  out("program", report.program);
  out("mpi", report.mpi);
  out("thread_level", report.thread_level);
  out("check_mode", report.check_mode);
  out("start_unix_ns", report.start_unix_ns);
  out("elapsed_ns", report.elapsed_ns);
  out("profiled_ns", report.profiled_ns);
  out("mpi_ns", report.mpi_ns);
  out("wait_ns", report.wait_ns);
  out("requests", report.requests);
  out("peers", report.peers);
  out("timeline", report.timeline);
}

void finding_object(Writer& out, const Job& job, const analyse::Finding& finding) {
  out("check", finding.check);
  out("severity", format::name(finding.severity));
  out("ranks", finding.ranks);
  out("count", finding.count);
  out("message", finding.message);
  out("details", finding.details);
  out("hint", finding.hint);
  out("kind", finding.kind);
  out("arguments", finding.arguments);
  write_call(out, job, finding.site);
  out.key("related").array(finding.related, [&](const analyse::Related& related) {
    out.object([&] {
      out("role", related.role);
      out("ranks", related.ranks.empty() ? finding.ranks : related.ranks);
      write_call(out, job, related.site);
    });
  });
  out.key("variants").array(finding.variants, [&](const analyse::Variant& variant) {
    out.object([&] {
      out("message", variant.message);
      out("ranks", variant.ranks);
    });
  });
}

void pending_object(Writer& out, const Job& job, const analyse::Pending& pending) {
  out("kind", job.sites[pending.site].kind);
  out("active", pending.active);
  out("ranks", pending.ranks);
  out("count", pending.count);
  out("arguments", pending.arguments);
  write_call(out, job, pending.site);
}

void advice_object(Writer& out, const Job& job, const analyse::Advice& advice) {
  out("rule", advice.rule);
  out("ranks", advice.ranks);
  out("time_ns", advice.time_ns);
  out("message", advice.message);
  out("hint", advice.hint);
  write_call(out, job, advice.site);
}

void routine_object(Writer& out, const Job& /*job*/,
                    const std::pair<const std::string, analyse::Figures>& routine) {
  out("routine", routine.first);
  analyse::Figures::fields(routine.second, out);
}

void site_object(Writer& out, const Job& job, const analyse::Site* site) {
  write_call(out, job, job.id_of(site));
  out("truncated", site->truncated);
  out("kind", site->kind);
  out("arguments", site->arguments);
  out("requests", site->requests);
  analyse::Figures::fields(site->figures, out);
}

void note_object(Writer& out, const Job& /*job*/, const analyse::Note& note) {
  out("text", note.text);
  out("ranks", note.ranks);
}

}  // namespace

void write_json(const analyse::Run& run, const Settings& /*settings*/, std::FILE* file) {
  Writer out(file);
  // One array over all jobs, each element with the id of its own.
  const auto list = [&](std::string_view key, auto elements_of, auto write) {
    out.key(key).array(run.jobs, [&](const Job& job) {
      for (const auto& element : std::invoke(elements_of, job)) {
        out.object([&] {
          out("job", job.id);
          write(out, job, element);
        });
      }
    });
  };
  out.object([&] {
    out("format", merged_format);
    out("run", run.id);
    out("exit_status", run.exit_status);
    out.key("jobs").array(run.jobs,
                          [&](const Job& job) { out.object([&] { job_object(out, job); }); });
    list("ranks", &Job::selected_ranks, rank_object);
    list("findings", &Job::findings, finding_object);
    list("pending", &Job::pending, pending_object);
    list("advice", &Job::advice, advice_object);
    list("routines", &Job::routines, routine_object);
    list("sites", &Job::sites_by_time, site_object);
    list("notes", &Job::notes, note_object);
    out("suppressions", run.suppressions);
    out("unreadable", run.unreadable);
    out("other_runs", run.other_runs);
  });
}

}  // namespace mpireq::render
