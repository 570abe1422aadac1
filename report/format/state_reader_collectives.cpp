// The collective calls that a rank remembers.
#include "report/format/state_reader.hpp"

namespace mpireq::format {
namespace {

std::uint64_t calls_in(const state::CollectiveRun& run) {
  return run.length / state::CollectiveRun::one_call;
}

bool is_whole(const state::CollectiveRun& run) {
  return calls_in(run) > 0 && (run.length - run.checksum) % state::CollectiveRun::one_call == 0 &&
         run.checksum == checksum_of(run.place) + checksum_of(run.arguments);
}

// Where the latest runs start that follow each other with no gap.
std::size_t start_of_latest(const std::vector<state::CollectiveRun>& runs) {
  std::size_t start = runs.size();
  for (; start > 0 && !runs[start - 1].place.is_first_use; --start) {
    const state::CollectiveRun& run = runs[start - 1];
    if (start < runs.size() && run.place.first + calls_in(run) != runs[start].place.first) break;
  }
  return start;
}

}  // namespace

std::optional<CollectiveData> StateReader::collective_data(
    const state::CollectiveData& record) const {
  if (!record.significant) return std::nullopt;
  const auto name_of = [&](std::uint32_t serial) {
    const auto known = datatypes_.find(serial);
    return known == datatypes_.end() ? std::string() : known->second;
  };
  auto data = read<CollectiveData>(record);
  data.datatype = name_of(record.datatype);
  if (record.basic_type != record.datatype) data.basic_type = name_of(record.basic_type);
  const auto kept = std::clamp<std::int64_t>(record.blocks, 0, std::ssize(record.counts));
  data.counts.assign(record.counts.begin(), record.counts.begin() + kept);
  return data;
}

// Each run stands for itself, so those of a running rank or of a copy are as good as any.
void StateReader::read_collectives() {
  if (report_.incomplete) return;
  Collectives& collectives = report_.collectives;
  std::map<std::uint64_t, std::vector<state::CollectiveRun>> by_communicator;
  view_.each<state::CollectiveRun>([&](const auto*, const state::CollectiveRun& run) {
    if (is_whole(run) && site(run.arguments.site)) {
      by_communicator[run.place.communicator].push_back(run);
    }
  });

  std::unordered_map<std::uint64_t, Index> listed;
  const auto index_of = [&](const state::CollectiveArguments& record) {
    const auto [entry, is_new] = listed.try_emplace(checksum_of(record), listed.size());
    if (!is_new) return entry->second;
    auto& arguments = collectives.arguments.emplace_back(read<CollectiveArguments>(record));
    arguments.site = site(record.site)->index;
    if (record.root != state::absent) arguments.root = record.root;
    arguments.send = collective_data(record.send);
    arguments.receive = collective_data(record.receive);
    return entry->second;
  };
  for (auto& [communicator, runs] : by_communicator) {
    // A first use is a copy of the start of a run.
    std::ranges::sort(runs, {}, [](const auto& run) {
      return std::pair(run.place.first, run.place.is_first_use);
    });
    const auto is_copy = [](auto& one, auto& other) {
      return one.place.first == other.place.first;
    };
    runs.erase(std::unique(runs.begin(), runs.end(), is_copy), runs.end());
    CollectiveLog& log = collectives.logs.emplace_back(read<CollectiveLog>(runs.front().place));
    const std::size_t start = start_of_latest(runs);
    if (start < runs.size()) log.before = read<CollectiveSums>(runs[start].place.before);
    for (std::size_t index = 0; index < runs.size(); ++index) {
      const state::CollectiveRun& run = runs[index];
      (index < start ? log.earlier : log.latest)
          .push_back({run.place.first, calls_in(run), index_of(run.arguments)});
    }
  }

  if (header_.end != state::End::finalized) return;  // Totals have no checksum.
  view_.each<state::CollectiveTotals>([&](const auto*, const state::CollectiveTotals& record) {
    collectives.freed.emplace_back(read<CollectiveTotals>(record)).sums =
        read<CollectiveSums>(record.sums);
  });
}

}  // namespace mpireq::format
