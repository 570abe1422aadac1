#include "report/analyse/ranks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <optional>
#include <stdexcept>

#include "report/analyse/words.hpp"

namespace mpireq::analyse {
namespace {

std::optional<std::int64_t> parse_rank(std::string_view text) {
  text = trim(text);
  std::int64_t rank = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), rank);
  if (error != std::errc() || end != text.data() + text.size() || rank < 0) return std::nullopt;
  return rank;
}

}  // namespace

void add_rank(RankList& ranks, std::int64_t rank) {
  const auto place = std::lower_bound(ranks.begin(), ranks.end(), rank);
  if (place == ranks.end() || *place != rank) ranks.insert(place, rank);
}

std::string ranges(const RankList& ranks, std::size_t most) {
  std::string text;
  for (std::size_t first = 0, shown = 0; first < ranks.size(); ++shown) {
    if (shown == most) return text + ",...";
    std::size_t last = first;
    while (last + 1 < ranks.size() && ranks[last + 1] == ranks[last] + 1) ++last;
    text += fmt::format("{}{}", shown == 0 ? "" : ",", ranks[first]);
    if (last != first) text += fmt::format("-{}", ranks[last]);
    first = last + 1;
  }
  return text;
}

std::string name_ranks(const RankList& ranks) {
  const std::string list = ranges(ranks, 6);
  if (list.ends_with("...")) return fmt::format("{} ({})", counted(ranks.size(), "rank"), list);
  return (ranks.size() == 1 ? "rank " : "ranks ") + list;
}

RankFilter::RankFilter(std::string_view list) {
  for (std::size_t start = 0; start <= list.size();) {
    const auto item = list.substr(start, list.find(',', start) - start);
    const auto dash = item.find('-');
    const auto first = parse_rank(item.substr(0, dash));
    const auto last = dash == std::string_view::npos ? first : parse_rank(item.substr(dash + 1));
    if (!first || !last || *last < *first) {
      throw std::runtime_error(
          fmt::format("--rank: \"{}\" is no rank or range; write a list such as 0,4-7", item));
    }
    ranges_.emplace_back(*first, *last);
    start += item.size() + 1;
  }
}

bool RankFilter::contains(std::int64_t rank) const {
  return ranges_.empty() || std::any_of(ranges_.begin(), ranges_.end(), [&](const auto& range) {
           return range.first <= rank && rank <= range.second;
         });
}

}  // namespace mpireq::analyse
