#include "report/analyse/finding.hpp"

#include <algorithm>

namespace mpireq::analyse {
namespace {

// Messages that name a peer differ on every rank, and there may be thousands.
constexpr std::size_t max_variants = 8;
constexpr std::size_t max_related = 16;
constexpr std::size_t max_details = 16;

std::optional<std::string> counted_message(const Finding& finding) {
  const auto check = format::check_named(finding.check);
  if (!check) return std::nullopt;
  const std::string direction = finding.arguments ? finding.arguments->direction : "";
  const auto noun = format::request_noun(finding.kind, direction == "send", direction == "receive");
  return format::counted_message(*check, noun.empty() ? "MPI" : noun, finding.count);
}

void add_ranks(RankList& ranks, const RankList& more) {
  for (const auto rank : more) add_rank(ranks, rank);
}

void add_variant(Finding& finding, const Variant& other) {
  auto& variants = finding.variants;
  const auto same = std::find_if(variants.begin(), variants.end(),
                                 [&](const Variant& one) { return one.message == other.message; });
  if (same != variants.end()) {
    add_ranks(same->ranks, other.ranks);
  } else if (other.message != finding.message && variants.size() < max_variants) {
    variants.push_back(other);
  }
}

// Its own message comes last: with no room left for variants, it is not known whose that was.
void add_wordings(Finding& finding, const Finding& other) {
  Variant own{other.message, other.ranks};
  for (const Variant& variant : other.variants) {
    add_variant(finding, variant);
    std::erase_if(own.ranks,
                  [&](auto rank) { return std::ranges::binary_search(variant.ranks, rank); });
  }
  if (!own.ranks.empty()) add_variant(finding, own);
}

void add_related(Finding& finding, const Related& related) {
  auto& all = finding.related;
  const auto same = std::find_if(all.begin(), all.end(), [&](const Related& one) {
    return one.role == related.role && one.site == related.site;
  });
  if (same != all.end()) {
    add_ranks(same->ranks, related.ranks);
  } else if (all.size() < max_related) {
    all.push_back(related);
  }
}

}  // namespace

bool counts_requests(const Finding& finding) { return counted_message(finding).has_value(); }

void merge(Finding& finding, Finding other) {
  if (other.severity > finding.severity) std::swap(finding, other);  // the graver one's words lead
  finding.count += other.count;
  finding.has_mpi_error |= other.has_mpi_error;
  if (finding.kind != other.kind) finding.kind.clear();
  if (finding.arguments && other.arguments) {
    format::keep_common(*finding.arguments, *other.arguments);
  } else {
    finding.arguments.reset();
  }
  if (const auto message = counted_message(finding)) {
    finding.message = *message;
  } else {
    add_wordings(finding, other);
  }
  add_ranks(finding.ranks, other.ranks);
  for (const auto& related : other.related) add_related(finding, related);
  for (auto& line : other.details) {
    auto& details = finding.details;
    if (details.size() < max_details && std::count(details.begin(), details.end(), line) == 0) {
      details.push_back(std::move(line));
    }
  }
}

}  // namespace mpireq::analyse
