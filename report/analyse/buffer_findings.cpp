#include "report/analyse/buffer_findings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "report/analyse/words.hpp"
#include "report/format/routines.hpp"

namespace mpireq::analyse {
namespace {

using format::Buffer;
using symbolize::Scalar;
using symbolize::Variable;

// A basic datatype in a Scalar's terms. Nothing for one that fits any variable.
std::optional<Scalar> scalar_of(const Buffer& buffer) {
  const std::string_view name = buffer.basic_type;
  const auto has = [&](std::string_view part) { return name.find(part) != std::string_view::npos; };
  constexpr std::string_view unchecked[] = {"",
                                            "MPI_BYTE",
                                            "MPI_PACKED",
                                            "MPI_FLOAT_INT",
                                            "MPI_DOUBLE_INT",
                                            "MPI_LONG_INT",
                                            "MPI_SHORT_INT",
                                            "MPI_LONG_DOUBLE_INT"};
  const std::uint64_t bytes = buffer.basic_bytes / (has("COMPLEX") ? 2 : 1) / (has("_2") ? 2 : 1);
  if (bytes == 0 || std::ranges::count(unchecked, name) != 0) return std::nullopt;
  return Scalar{.is_real = has("COMPLEX") || has("FLOAT") || has("DOUBLE") || has("REAL"),
                .bytes = bytes};
}

bool contradicts(const Scalar& given, const Buffer& buffer, const Scalar& declared) {
  if (given.is_real == declared.is_real && given.bytes == declared.bytes) return false;
  // Programs copy whole values as characters, and whole structs as words.
  if (given.bytes == 1 && buffer.bytes % declared.bytes == 0) return false;
  return buffer.bytes <= declared.run;
}

bool has_wrong_type(const Buffer& buffer, const Variable& variable) {
  const auto given = scalar_of(buffer);
  return given && !variable.scalars.empty() &&
         std::ranges::all_of(variable.scalars, [&](const Scalar& declared) {
           return declared.bytes != 0 && contradicts(*given, buffer, declared);
         });
}

Variable block_of(const Buffer& buffer) {
  const auto offset = static_cast<std::uint64_t>(buffer.offset);
  return {.size = buffer.block_bytes, .offset = offset, .room = buffer.block_bytes - offset};
}

std::string name_of(const Variable& variable) {
  if (variable.name.empty()) return "its heap block";
  if (variable.is_common_block) return fmt::format("the common block /{}/", variable.name);
  if (variable.type.empty()) return fmt::format("the variable '{}'", variable.name);
  return fmt::format("the variable '{}' ({})", variable.name, variable.type);
}

std::string size_text(const Buffer& buffer, const Variable& variable) {
  return fmt::format(
      "needs {} for {} of {}, but {} has {}{}", counted(buffer.bytes, "byte"),
      with_commas(buffer.count), buffer.datatype.empty() ? "a derived datatype" : buffer.datatype,
      name_of(variable), with_commas(variable.size - variable.offset),
      variable.offset == 0 ? "" : fmt::format(" from byte {} on", with_commas(variable.offset)));
}

std::string type_text(const Buffer& buffer, const Scalar& declared) {
  return fmt::format("is given as {}, but '{}' holds {}", buffer.basic_type, declared.name,
                     declared.type);
}

// A shorter message leaves the rest of the buffer alone.
bool may_stay_unused(const Buffer& buffer, const format::Routine& routine) {
  return buffer.written && routine.is(state::trait::tagged) &&
         !routine.is(state::trait::replaces) && routine.kind != MPIREQ_KIND_PARTITIONED;
}

format::Finding finding_for(const Buffer& buffer, const format::Site& site, format::Check check,
                            format::Severity severity, const std::string& text) {
  const format::Routine& routine = format::routine_named(site.routine);
  const bool has_two = routine.action != format::Action::broadcast &&
                       (routine.action != format::Action::none ||
                        (routine.is(state::trait::sends) && routine.is(state::trait::receives)));
  const char* which = !has_two ? "" : buffer.written ? "receive " : "send ";
  return {.check = std::string(info(check).name),
          .severity = std::string(name(severity)),
          .site = buffer.site,
          .count = 1,
          .message = fmt::format("the {}buffer of {} {}", which, site.routine, text)};
}

}  // namespace

void add_buffer_findings(format::RankReport& report, symbolize::Symbolizer& symbolizer) {
  using enum format::Severity;
  // The gravest of each site. A count that is too large often comes of the wrong datatype.
  std::map<format::Index, std::pair<int, format::Finding>> found;
  const auto add = [&](int weight, format::Finding finding) {
    auto& [kept_weight, kept] = found[finding.site];
    if (weight > std::exchange(kept_weight, std::max(weight, kept_weight)))
      kept = std::move(finding);
  };
  for (Buffer& buffer : std::exchange(report.buffers, {})) {
    const Variable variable =
        buffer.allocated_by ? block_of(buffer) : symbolizer.variable(report, buffer);
    if (variable.size == 0 && !buffer.allocated_by) continue;
    const format::Site& site = report.sites[buffer.site];
    if (!describes_one_object(buffer, variable.offset + variable.room, variable.offset)) continue;
    if (buffer.bytes > variable.room) {
      const bool is_mild = may_stay_unused(buffer, format::routine_named(site.routine));
      auto finding = finding_for(buffer, site, "buffer-size"_check, is_mild ? warning : error,
                                 size_text(buffer, variable));
      if (buffer.allocated_by) finding.related.push_back({"allocated", *buffer.allocated_by});
      add(is_mild ? 2 : 3, std::move(finding));
      buffer.bytes = variable.room;
      if (is_mild) report.buffers.push_back(buffer);
    } else if (has_wrong_type(buffer, variable)) {
      add(1, finding_for(buffer, site, "buffer-type"_check, warning,
                         type_text(buffer, variable.scalars.front())));
    }
  }
  for (auto& [site, entry] : found) report.findings.push_back(std::move(entry.second));
}

Finding* size_warning(Job& job, const Rank& rank, const format::Buffer& buffer) {
  const auto index = job.finding_index.find({"buffer-size", job.site_of(rank, buffer.site).stack});
  Finding* finding = index == job.finding_index.end() ? nullptr : &job.findings[index->second];
  return finding && finding->severity == format::Severity::warning ? finding : nullptr;
}

void prove_overrun(Finding& finding, const Rank& rank, std::uint64_t message_bytes) {
  finding.severity = format::Severity::error;
  finding.details.push_back(fmt::format("rank {} was sent a message of {} for it", rank.number(),
                                        counted(message_bytes, "byte")));
}

}  // namespace mpireq::analyse
