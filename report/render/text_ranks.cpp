// The tables of ranks, and of the traffic between them.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>

#include "report/analyse/words.hpp"
#include "report/render/table.hpp"
#include "report/render/text_sections.hpp"

namespace mpireq::render {
namespace {

using analyse::duration;
using analyse::ratio;

struct Band {
  analyse::RankList ranks;
  std::uint64_t mpi_ns = 0;
  std::uint64_t wait_ns = 0;
  std::uint64_t profiled_ns = 0;
  std::uint64_t requests = 0;
};

// Ranks that spent about as long in MPI, the least first. Each has its own if there is room.
std::map<double, Band> bands_of(const std::vector<const analyse::Rank*>& ranks, std::size_t most) {
  const auto [low, high] =
      std::minmax_element(ranks.begin(), ranks.end(), [](const auto* left, const auto* right) {
        return left->report.mpi_ns < right->report.mpi_ns;
      });
  const std::uint64_t least = (*low)->report.mpi_ns;
  const std::uint64_t span = (*high)->report.mpi_ns - least;
  const auto steps = static_cast<double>(most - 1);
  std::map<double, Band> bands;
  for (const auto* rank : ranks) {
    const auto& report = rank->report;
    const double position = ratio(report.mpi_ns - least, span);
    Band& band = bands[ranks.size() <= most ? position : std::round(position * steps)];
    band.ranks.push_back(rank->number());
    band.mpi_ns += report.mpi_ns;
    band.wait_ns += report.wait_ns;
    band.profiled_ns += report.profiled_ns;
    band.requests += report.requests.created;
  }
  return bands;
}

std::string bar(double share) {
  constexpr std::size_t width = 20;
  const auto filled = static_cast<std::size_t>(std::lround(std::min(share, 1.0) * width));
  return fmt::format("{:.<{}}", std::string(filled, '#'), width);
}

}  // namespace

void write_ranks(Page& page, const analyse::Job& job, const Settings& settings) {
  const auto ranks = job.selected_ranks();
  if (ranks.size() < 2) return;
  Table table("Ranks, from the least time in MPI to the most",
              {"in MPI", "Wait, Test", "requests", "of run", ""}, "ranks");
  if (ranks.size() > settings.top) {
    table.explain("ranks with like times share a row, which gives their mean");
  }
  for (const auto& entry : bands_of(ranks, settings.top)) {
    const Band& band = entry.second;
    const std::size_t count = band.ranks.size();
    const double share = ratio(band.mpi_ns, band.profiled_ns);
    table.add({duration(band.mpi_ns / count), duration(band.wait_ns / count),
               analyse::with_commas(band.requests / count), analyse::percent(share), bar(share)},
              analyse::name_ranks(band.ranks));
  }
  table.write(page, 0);
}

void write_traffic(Page& page, const analyse::Job& job, const Settings& settings) {
  struct Pair {
    std::int64_t from;
    format::Peer to;
  };
  std::multimap<std::uint64_t, Pair, std::greater<>> largest;
  std::size_t pairs = 0;
  for (const auto* rank : job.selected_ranks()) {
    for (const auto& peer : rank->peers.all()) {
      if (peer.messages == 0 || peer.rank < 0) continue;
      ++pairs;
      largest.emplace(peer.bytes, Pair{rank->number(), peer});
      if (largest.size() > settings.top) largest.erase(std::prev(largest.end()));
    }
  }
  Table table("Point-to-point traffic, the most bytes first", {"bytes", "messages"},
              "from rank to rank");
  for (const auto& [bytes, pair] : largest) {
    table.add({analyse::byte_size(bytes), analyse::with_commas(pair.to.messages)},
              fmt::format("{} to {}", pair.from, pair.to.rank));
  }
  table.write(page, pairs);
}

}  // namespace mpireq::render
