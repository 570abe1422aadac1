// One file: the page, and in it the run as JSON, cut down to what the page can show.
#include <fmt/core.h>

#include "report/html/job_data.hpp"
#include "report/html/page.hpp"
#include "report/render/answers.hpp"
#include "report/render/formats.hpp"
#include "report/render/sentences.hpp"

namespace mpireq::html {
namespace {

constexpr std::size_t most_columns = 2000;
constexpr std::size_t most_notes = 100;

// Without a "<", no text can end the script element or start a comment in it.
std::string quote(std::string_view text) {
  std::string result;
  for (const char letter : json::string_literal(render::clip(text, most_columns))) {
    if (letter == '<') {
      result += "\\u003c";
    } else {
      result += letter;
    }
  }
  return result;
}

std::string_view tone_of(render::Style style) {
  if (style == render::Style::error) return "error";
  if (style == render::Style::warning) return "warning";
  return style == render::Style::good ? "good" : "";
}

void write_answers(JobData& data) {
  auto& out = data.out;
  const auto answer = [&](std::string_view key, const render::Answer& words) {
    out.key(key).object([&] {
      out("headline", words.headline);
      out("detail", words.detail);
      out("tone", tone_of(words.style));
    });
  };
  out.key("answers").object([&] {
    answer("wrong", render::is_anything_wrong(data.job));
    answer("time", render::how_much_mpi_time(data.job));
    answer("late", render::which_rank_is_late(data.job));
    answer("efficiency", render::how_efficient(data.job));
    if (data.job.slowness.is_traced) answer("waiting", render::why_do_ranks_wait(data.job));
  });
}

void write_job(json::Writer& out, const analyse::Job& job, analyse::Grouping grouping,
               std::size_t traced_jobs) {
  JobData data{{out}, job, grouping, traced_jobs};
  out("title", render::title_of(job));
  out("setting", render::setting_of(job));
  out("check_mode", job.ranks.front().report.check_mode);
  out("mpi_ns", job.mpi_ns);
  out("profiled_ns", job.profiled_ns);
  out("requests", job.requests);
  for (const auto write : {write_answers, write_cards, write_hang, write_slowness, write_activity,
                           write_profile, write_ranks}) {
    write(data);
  }
  data.calls.write(out);
  out.key("notes").array(data.first(job.notes, most_notes, "notes"),
                         [&](const auto& note) { out.value(render::describe(job, note)); });
  out("left_out", data.left_out);
}

std::vector<std::string> notes_of(const analyse::Run& run) {
  std::vector<std::string> notes;
  for (const auto& [path, cause, is_older] : run.unreadable) {
    if (notes.size() == most_notes) {
      notes.push_back(fmt::format("cannot read {} more files", run.unreadable.size() - most_notes));
      break;
    }
    notes.push_back(fmt::format("cannot read {}: {}", path, cause));
  }
  for (const auto& used : run.suppressions) {
    if (used.findings != 0) notes.push_back("suppressed: " + render::describe(used));
  }
  if (!run.other_runs.empty()) notes.push_back(render::name_other_runs(run, most_notes));
  return notes;
}

}  // namespace
}  // namespace mpireq::html

void mpireq::render::write_html(const analyse::Run& run, const Settings& settings,
                                std::FILE* file) {
  const auto put = [&](std::string_view text) { std::fwrite(text.data(), 1, text.size(), file); };
  const std::size_t mark = html::page.find(html::data_mark);
  put(html::page.substr(0, mark));
  const std::size_t traced_jobs = std::ranges::count_if(
      run.jobs, [](const analyse::Job& job) { return job.slowness.is_traced; });
  json::Writer out(file, html::quote);
  out.object([&] {
    out("version", MPIREQ_VERSION_STRING);
    out("run", run.id);
    out("notes", html::notes_of(run));
    out.objects("jobs", run.jobs, [&](const auto& job) {
      html::write_job(out, job, settings.grouping, traced_jobs);
    });
    if (run.comparison) html::write_comparison(out, *run.comparison);
  });
  put(html::page.substr(mark + html::data_mark.size()));
}
