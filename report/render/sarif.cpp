// SARIF 2.1.0, within the rules of GitHub code scanning.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>

#include "report/render/formats.hpp"
#include "report/render/incomplete.hpp"
#include "report/render/sarif_locations.hpp"
#include "report/render/sentences.hpp"
#include "report/render/text_stack.hpp"
#include "report/symbolize/frames.hpp"

namespace mpireq::render {
namespace sarif {
namespace {

constexpr std::size_t most_results = 25'000;  // GitHub refuses a file with more
constexpr std::size_t most_calls = 32;        // of one result

struct Result {
  const analyse::Job* job;
  const analyse::Finding* finding;
};

// A call that a finding shows: its own first, then the related ones.
struct ShownCall {
  std::size_t id;
  std::string words;
  symbolize::Stack stack;
};

// A member that is an array of one object.
void one_object(json::Writer& out, std::string_view key, const auto& write_members) {
  out.objects(key, std::array{0}, [&](int /*only*/) { write_members(); });
}

void write_rule(json::Writer& out, const format::CheckInfo& check) {
  out("id", check.name);
  write_message(out, "shortDescription", check.explanation);
  write_message(out, "fullDescription", check.explanation);
  write_message(out, "help",
                fmt::format("Found when {}. To fix it, {}.", check.explanation, check.fix));
  out.key("defaultConfiguration").object([&] { out("level", check.severity); });
  out.key("properties").object([&] {
    out("tags", std::array{"correctness", "mpi"});
    out("precision", check.severity == format::Severity::error ? "very-high" : "high");
    out("problem.severity", check.severity);
  });
}

std::vector<ShownCall> shown_calls(const analyse::Job& job, const analyse::Finding& finding) {
  std::vector<ShownCall> calls;
  const auto add = [&](const std::string& lead, const analyse::Site& site) {
    symbolize::Stack stack = site.stack;
    stack.resize(symbolize::program_depth(stack));
    calls.push_back({calls.size(), lead + name_site(site, page_width), std::move(stack)});
  };
  add(lead_of(finding), job.sites[finding.site]);
  for (const auto& related : finding.related) add(lead_of(related), job.sites[related.site]);
  for (const auto& stack : finding.other_stacks) {
    add("also " + lead_of(finding), {.routine = job.sites[finding.site].routine, .stack = stack});
  }
  calls.resize(std::min<std::size_t>(calls.size(), most_calls));
  return calls;
}

std::string result_text(const analyse::Finding& finding, const ShownCall& call) {
  std::vector lines = lines_of(finding);
  lines.insert(lines.begin(), finding.message);
  lines.push_back(call.words);
  if (!finding.hint.empty()) lines.push_back("hint: " + finding.hint);
  for (std::string& line : lines) line = printable(line);
  return fmt::format("{}", fmt::join(lines, "\n"));
}

void write_stacks(json::Writer& out, Locations& locations, std::vector<ShownCall> calls) {
  std::erase_if(calls, [](const ShownCall& call) { return call.stack.empty(); });
  const auto write_frame = [&](const symbolize::Location* frame) {
    out.key("location").object([&] {
      locations.write(*frame);
      write_message(out, "message", printable(name_frame(*frame, page_width)));
    });
  };
  out.objects("stacks", calls, [&](const ShownCall& call) {
    write_message(out, "message", printable(call.words));
    out.objects("frames", call.stack, write_frame);
    out.key("properties").object([&] { out("id", call.id); });  // no two stacks may be equal
  });
  // GitHub shows these, and no stacks.
  out.objects("codeFlows", calls, [&](const ShownCall& call) {
    write_message(out, "message", printable(call.words));
    one_object(out, "threadFlows", [&] {
      out.objects("locations", symbolize::Stack(call.stack.rbegin(), call.stack.rend()),
                  write_frame);
    });
  });
}

void write_result(json::Writer& out, Locations& locations, const Result& result) {
  const analyse::Finding& finding = *result.finding;
  const std::string& program = result.job->ranks.front().report.program;
  const std::vector<ShownCall> calls = shown_calls(*result.job, finding);
  out("ruleId", finding.check);
  out("level", finding.severity);
  write_message(out, "message", result_text(finding, calls.front()));
  one_object(out, "locations", [&] { locations.write(calls.front().stack, program); });
  out.objects("relatedLocations", std::span(calls).subspan(1), [&](const ShownCall& call) {
    out("id", call.id);
    locations.write(call.stack, program);
    write_message(out, "message", printable(call.words));
  });
  write_stacks(out, locations, calls);
  // The only key that GitHub reads.
  out.key("partialFingerprints").object([&] {
    out("primaryLocationLineHash", finding.fingerprint);
  });
  out.key("properties").object([&] {
    out("tests", finding.tests);
    out("count", finding.count);
  });
}

std::vector<Result> results_of(const analyse::Run& run) {
  std::vector<Result> results;
  for (const analyse::Job& job : run.jobs) {
    for (const auto& finding : job.findings) {
      if (!finding.is_repeat) results.push_back({&job, &finding});
    }
  }
  std::ranges::stable_sort(results, std::greater(),
                           [](const Result& one) { return one.finding->severity; });
  return results;
}

void write_run(json::Writer& out, const analyse::Run& run, const Settings& settings) {
  std::vector<Result> results = results_of(run);
  std::vector<std::string> unseen = unseen_parts(run);
  if (results.size() > most_results) {
    unseen.push_back(fmt::format("{} findings left out", results.size() - most_results));
    results.resize(most_results);
  }
  out.key("tool").object([&] {
    out.key("driver").object([&] {
      out("name", "mpireq");
      out("semanticVersion", MPIREQ_VERSION_STRING);
      out.objects("rules", format::checks, [&](const auto& check) { write_rule(out, check); });
    });
  });
  one_object(out, "invocations", [&] {
    out("executionSuccessful", unseen.empty() || settings.allow_incomplete);
    out.objects("toolExecutionNotifications", unseen, [&](const std::string& part) {
      write_message(out, "message", "incomplete: " + printable(part));
    });
  });
  Locations locations(out, settings.source_root);
  locations.write_root();
  out("columnKind", "unicodeCodePoints");
  out.objects("results", results, [&](const Result& one) { write_result(out, locations, one); });
}

}  // namespace
}  // namespace sarif

void write_sarif(const analyse::Run& run, const Settings& settings, std::FILE* file) {
  json::Writer out(file);
  out.object([&] {
    out("$schema", "https://json.schemastore.org/sarif-2.1.0.json");
    out("version", "2.1.0");
    sarif::one_object(out, "runs", [&] { sarif::write_run(out, run, settings); });
  });
}

}  // namespace mpireq::render
