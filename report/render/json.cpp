// The merged JSON. docs/viewer.md and docs/hangs.md have its schema.
#include <algorithm>
#include <functional>

#include "report/analyse/balance.hpp"
#include "report/analyse/suite.hpp"
#include "report/format/json_writer.hpp"
#include "report/render/formats.hpp"

namespace mpireq::render {
namespace {

using analyse::Job;
using json::Writer;

const analyse::Site& site_or_none(const Job& job, std::optional<analyse::SiteId> id) {
  static const analyse::Site none;
  return id ? job.sites[*id] : none;
}

void write_frames(Writer& out, std::string_view key, const analyse::Site& site) {
  out.key(key).array(site.stack, [&](const auto* frame) { out.value(*frame); });
}

// The members `routine` and `stack`, which are empty without a site.
void write_call(Writer& out, const Job& job, std::optional<analyse::SiteId> id) {
  out("routine", site_or_none(job, id).routine);
  write_frames(out, "stack", site_or_none(job, id));
}

template <class T>
void fields_and_call(Writer& out, const Job& job, const T& record) {
  out.fields(record);
  write_call(out, job, record.site);
}

void hang_object(Writer& out, const Job& job) {
  out.fields(job.hang);
  out.objects("places", job.hang.places, [&](const analyse::Place& place) {
    fields_and_call(out, job, place);
    write_frames(out, "current_stack", site_or_none(job, place.current));
    out.objects("requests", place.requests, [&](auto& some) { fields_and_call(out, job, some); });
  });
  out.objects("near_misses", job.hang.near_misses, [&](const analyse::NearMiss& miss) {
    fields_and_call(out, job, miss);
    out.key("other").object([&] {
      out("ranks", miss.other_ranks);
      write_call(out, job, miss.other_site);
    });
  });
}

void job_object(Writer& out, const Job& job) {
  out("job", job.id);
  out("run", job.ranks.front().report.run);
  out("name", analyse::test_name(job));
  out("size", job.size);
  out("ended", job.ended);
  out("missing", job.missing);
  out.fields<format::Totals>(job);
  out("overlap", analyse::estimate_overlap(job));
  out("event_log", job.event_log);
  out("efficiency", job.slowness.efficiency);
  out.key("standing").object([&] { hang_object(out, job); });
}

void rank_object(Writer& out, const Job& /*job*/, const analyse::Rank* rank) {
  const auto write = [&](auto field, const auto& value) {
    using enum format::Attribute;
    if constexpr (std::same_as<decltype(value), const std::vector<format::Peer>&>) {
      out(field.key, rank->peers.all());
    } else if constexpr (field.has(shown) || field.has(sum) || field.has(max)) {
      out(field.key, value);
    }
  };
  format::for_each_field<format::RankReport>(write, rank->report);
}

std::vector<std::reference_wrapper<const analyse::Finding>> without_repeats(const Job& job) {
  std::vector<std::reference_wrapper<const analyse::Finding>> findings;
  for (const analyse::Finding& finding : job.findings) {
    if (!finding.is_repeat) findings.emplace_back(finding);
  }
  return findings;
}

void frames_array(Writer& out, const symbolize::Stack& stack) {
  out.array(stack, [&](const auto* frame) { out.value(*frame); });
}

void comparison_value(Writer& out, const std::optional<analyse::Comparison>& comparison) {
  if (!comparison) return out.value(std::optional<bool>());
  const auto write_change = [&](const auto& change) {
    out.fields(change);
    frames_array(out.key("stack"), change.stack);
  };
  out.object([&] {
    out("earlier_run", comparison->earlier_run);
    out.objects("new_findings", comparison->new_findings, write_change);
    out.objects("gone_findings", comparison->gone_findings, write_change);
    out.objects("lines", comparison->lines, write_change);
  });
}

void finding_object(Writer& out, const Job& job, const analyse::Finding& finding) {
  fields_and_call(out, job, finding);
  out.objects("related", finding.related, [&](const analyse::Related& related) {
    out("role", related.role);
    out("ranks", related.ranks.empty() ? finding.ranks : related.ranks);
    write_call(out, job, related.site);
  });
  out("variants", finding.variants);
  out.key("other_stacks").array(finding.other_stacks, [&](auto& one) { frames_array(out, one); });
}

void pending_object(Writer& out, const Job& job, const analyse::Pending& pending) {
  out("kind", job.sites[pending.site].kind);
  fields_and_call(out, job, pending);
}

void routine_object(Writer& out, const Job& /*job*/,
                    const std::pair<const std::string, analyse::Figures>& routine) {
  out("routine", routine.first);
  out.fields(routine.second);
}

void site_object(Writer& out, const Job& job, const analyse::Site* site) {
  write_call(out, job, job.id_of(site));
  out("truncated", site->truncated);
  out("kind", site->kind);
  out("arguments", site->arguments);
  out("requests", site->requests);
  out.fields(site->figures);
}

void write_ends(Writer& out, const Job& job, std::optional<analyse::SiteId> from,
                analyse::SiteId to) {
  write_frames(out, "from", site_or_none(job, from));
  write_frames(out, "to", job.sites[to]);
}

void stretch_object(Writer& out, const Job& job, const analyse::Stretch& stretch) {
  out.fields(stretch);
  write_ends(out, job, stretch.from, stretch.to);
}

void cause_object(Writer& out, const Job& job, const analyse::Cause& cause) {
  out.fields(cause);
  write_ends(out, job, cause.from, cause.to);
  write_frames(out, "hot_stack", {.stack = cause.hot_stack});
}

void wait_object(Writer& out, const Job& job, const analyse::Waiting& waiting) {
  fields_and_call(out, job, waiting);
  out.key("posted").object([&] { write_call(out, job, waiting.posted); });
  out.objects("caused_by", waiting.caused_by, [&](auto& cause) { cause_object(out, job, cause); });
}

void line_object(Writer& out, const Job& /*job*/, const analyse::Line& line) {
  const analyse::Site& sum = line.site();
  out("routine", sum.routine);
  write_frames(out, "stack", sum);
  out.fields<format::CallFigures>(sum.figures);
  out.objects("stacks", line.stacks, [&](const analyse::LineStack& one) {
    write_frames(out, "stack", *one.site);
    out("calls", one.site->figures.calls);
    out("time_ns", one.site->figures.time_ns);
  });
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
    out.objects("jobs", run.jobs, [&](const Job& job) { job_object(out, job); });
    list("ranks", &Job::selected_ranks, rank_object);
    list("findings", without_repeats, finding_object);
    list("pending", &Job::pending, pending_object);
    list("advice", &Job::advice, fields_and_call<analyse::Advice>);
    const auto of_slowness = [](auto member) {
      return [member](const Job& job) -> const auto& { return job.slowness.*member; };
    };
    const auto longest = std::ranges::max_element(run.jobs, {}, &Job::profiled_ns);
    out("efficiency",
        longest == run.jobs.end() ? analyse::Efficiency() : longest->slowness.efficiency);
    list("regions", of_slowness(&analyse::Slowness::regions),
         [](Writer& to, const Job&, auto& region) { to.fields(region); });
    list("stretches", of_slowness(&analyse::Slowness::stretches), stretch_object);
    list("waits", of_slowness(&analyse::Slowness::waits), wait_object);
    list("causes", of_slowness(&analyse::Slowness::causes), cause_object);
    list("routines", &Job::routines, routine_object);
    list("sites", &Job::sites_by_time, site_object);
    const auto lines_of = [](const Job& job) { return analyse::lines_by_time(job); };
    list("lines", lines_of, line_object);
    list("notes", &Job::notes, [](Writer& to, const Job&, auto& note) { to.fields(note); });
    out("suppressions", run.suppressions);
    out("unreadable", run.unreadable);
    out("other_runs", run.other_runs);
    out("baseline", run.baseline);
    comparison_value(out.key("comparison"), run.comparison);
  });
}

}  // namespace mpireq::render
