// JUnit XML, in the part that both GitLab and Jenkins read.
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <memory>
#include <tuple>

#include "report/analyse/suite.hpp"
#include "report/render/incomplete.hpp"
#include "report/render/text_sections.hpp"

namespace mpireq::render {
namespace {

struct TestCase {
  std::string name;
  double seconds = 0;
  std::string first_failure;
  std::string failures;             // the findings that fail it
  std::string output;               // the others
  std::vector<std::string> unseen;  // why it is incomplete

  bool has_error() const { return failures.empty() && !unseen.empty(); }
};

// The text must be printable already: XML has no way to write a control character.
std::string escape_xml(std::string_view text) {
  std::string result;
  for (const char letter : text) {
    const bool is_markup = std::string_view("<>&\"").find(letter) != std::string_view::npos;
    result += is_markup ? fmt::format("&#{};", int{letter}) : std::string(1, letter);
  }
  return result;
}

std::string finding_as_text(const analyse::Job& job, const analyse::Finding& finding,
                            const Settings& settings) {
  char* text = nullptr;
  std::size_t size = 0;
  std::FILE* memory = open_memstream(&text, &size);
  if (memory == nullptr) throw std::bad_alloc();
  Page page(memory, false);
  write_finding(page, job, finding, settings);
  std::fclose(memory);
  const std::unique_ptr<char, void (*)(void*)> owner(text, std::free);
  return std::string(text, size) + '\n';
}

void add_to_case(TestCase& test, const analyse::Job& job, const Settings& settings) {
  test.name = analyse::test_name(job);
  test.seconds += static_cast<double>(job.elapsed_ns) / 1e9;
  for (const analyse::Finding& finding : job.findings) {
    const bool fails = finding.severity >= settings.failing_severity;
    if (fails && test.failures.empty()) {
      test.first_failure = fmt::format("{} [{}]", finding.message, finding.check);
    }
    (fails ? test.failures : test.output) += finding_as_text(job, finding, settings);
  }
  if (settings.allow_incomplete) return;
  for (auto& part : unseen_ranks(job, "")) test.unseen.push_back(std::move(part));
}

// One for each run. A run of a whole suite, with no name, has one for each program.
std::vector<TestCase> test_cases(const analyse::Run& run, const Settings& settings) {
  std::map<std::tuple<std::string, std::string, std::string>, TestCase> by_run;
  for (const analyse::Job& job : run.jobs) {
    add_to_case(by_run[{analyse::test_name(job), job.folder, job.ranks.front().report.run}], job,
                settings);
  }
  std::vector<TestCase> cases;
  cases.reserve(by_run.size() + 1);
  for (auto& entry : by_run) cases.push_back(std::move(entry.second));
  if (auto unseen = unseen_files(run); !unseen.empty() && !settings.allow_incomplete) {
    cases.push_back({.name = "missing reports", .unseen = std::move(unseen)});
  }
  // GitLab shows only the first of the cases that share a name.
  std::map<std::string, int> uses;
  for (TestCase& test : cases) {
    if (const int use = ++uses[test.name]; use > 1) test.name += fmt::format(" (run {})", use);
  }
  return cases;
}

std::string case_element(const TestCase& test) {
  std::string xml = fmt::format("    <testcase classname=\"mpireq\" name=\"{}\" time=\"{:.3f}\">\n",
                                escape_xml(printable(test.name)), test.seconds);
  if (!test.failures.empty()) {
    xml += fmt::format("      <failure type=\"finding\" message=\"{}\">{}</failure>\n",
                       escape_xml(printable(test.first_failure)), escape_xml(test.failures));
  }
  if (test.has_error()) {
    xml += fmt::format("      <error type=\"incomplete\" message=\"{0}\">{0}</error>\n",
                       escape_xml(printable(fmt::format("{}", fmt::join(test.unseen, "; ")))));
  }
  if (!test.output.empty()) {
    xml += fmt::format("      <system-out>{}</system-out>\n", escape_xml(test.output));
  }
  return xml + "    </testcase>\n";
}

}  // namespace

void write_junit(const analyse::Run& run, const Settings& settings, std::FILE* file) {
  const std::vector<TestCase> cases = test_cases(run, settings);
  double seconds = 0;
  for (const TestCase& test : cases) seconds += test.seconds;
  const std::string totals = fmt::format(
      R"(name="mpireq" tests="{}" failures="{}" errors="{}" time="{:.3f}")", cases.size(),
      std::ranges::count_if(cases, [](const TestCase& test) { return !test.failures.empty(); }),
      std::ranges::count_if(cases, &TestCase::has_error), seconds);
  std::string xml = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n";
  xml += fmt::format("<testsuites {0}>\n  <testsuite {0}>\n", totals);
  for (const TestCase& test : cases) xml += case_element(test);
  std::fputs((xml + "  </testsuite>\n</testsuites>\n").c_str(), file);
}

}  // namespace mpireq::render
