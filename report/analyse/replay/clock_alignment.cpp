#include "report/analyse/replay/clock_alignment.hpp"

#include <deque>

namespace mpireq::analyse::replay {
namespace {

constexpr std::size_t enough_links = 3;  // of one rank, for a tree that spans the job

double median(std::vector<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

// By medians, so that a rank that lost its processor now and then does not bend it.
template <class Point>
ClockCorrection line_through(std::vector<Point> points) {
  std::ranges::sort(points, {}, &Point::time_ns);
  std::vector<double> slopes, offsets;
  for (std::size_t half = points.size() / 2, index = 0; half >= 2 && index < half; ++index) {
    const auto& [early, late] = std::tie(points[index], points[index + half]);
    slopes.push_back((late.difference_ns - early.difference_ns) /
                     (late.time_ns - early.time_ns + 1));
  }
  const double slope = slopes.empty() ? 0 : std::clamp(median(slopes), -0.2, 0.2);
  for (const Point& point : points) offsets.push_back(point.difference_ns - slope * point.time_ns);
  return {median(offsets), slope};
}

}  // namespace

ClockAlignment::ClockAlignment(const std::vector<Survey>& surveys)
    : surveys_(surveys), links_(surveys.size()), is_in_conflict_(surveys.size()) {}

bool ClockAlignment::is_one_host() const {
  const auto first = std::ranges::find_if(surveys_, &Survey::rank);
  return std::ranges::all_of(surveys_, [&](const Survey& each) {
    return !each.rank || each.rank->report.host == first->rank->report.host;
  });
}

ClockAlignment::Link* ClockAlignment::link(int one, int other) {
  if (const auto known = links_[one].find(other); known != links_[one].end())
    return known->second.get();
  if (one == other || std::min(links_[one].size(), links_[other].size()) >= enough_links)
    return nullptr;
  return (links_[one][other] = links_[other][one] = std::make_shared<Link>()).get();
}

std::size_t ClockAlignment::period_of(int rank, std::int64_t ns) const {
  const Survey& survey = surveys_[rank];
  const double share = (static_cast<double>(ns) - survey.start_ns) /
                       std::max(survey.end_ns() - survey.start_ns, 1.0);
  return static_cast<std::size_t>(std::clamp(share, 0.0, 0.999) * periods);
}

// The logs of one host begin at times that are known to about a microsecond.
void ClockAlignment::note_conflict(int one, int other, std::int64_t transit_ns) {
  if (transit_ns < -5000) has_conflicts_ = is_in_conflict_[one] = is_in_conflict_[other] = true;
}

void ClockAlignment::take_exits(Exits& exits) {
  const auto [lowest, its_exit] = std::ranges::min(exits.times);
  for (const auto& [rank, exit] : exits.times) {
    Link* between = link(rank, lowest);
    for (std::size_t turn = 0; between && turn < between->exits.size(); ++turn) {
      auto& point = between->exits[turn][period_of(lowest, its_exit)];
      if (point) continue;
      point = {static_cast<double>(its_exit), static_cast<double>(exit - its_exit)};
      break;
    }
  }
}

void ClockAlignment::left(const Call& call, const VectorClock& /*clock*/) {
  for (const Operation& operation : call.completed) {
    if (operation.synchronizes && operation.collective->is_complete()) {
      const Entrant& last = operation.collective->last;
      note_conflict(call.rank, last.rank, call.ended_ns - last.entered_ns);
      if (operation.site.routine->kind != 0) continue;
      // A member whose log has ended never leaves.
      if (exits_.size() > 4096) exits_.clear();
      Exits& exits = exits_[operation.collective.get()];
      exits.collective = operation.collective;
      exits.times.emplace_back(call.rank, call.ended_ns);
      if (exits.times.size() < operation.collective->size) continue;
      take_exits(exits);
      exits_.erase(operation.collective.get());
    } else if (operation.role == Operation::Role::receive && operation.message->is_paired() &&
               operation.message->is_certain) {
      const Message& message = *operation.message;
      const std::int64_t transit_ns = call.ended_ns - message.send.posted_ns;
      note_conflict(call.rank, message.source, transit_ns);
      Link* between = link(call.rank, message.source);
      if (!between) continue;
      auto& point =
          between->transits[call.rank < message.source][period_of(call.rank, call.ended_ns)];
      if (point && point->difference_ns <= static_cast<double>(transit_ns)) continue;
      point = {static_cast<double>(call.ended_ns), static_cast<double>(transit_ns),
               call.ended_ns - call.began_ns > 100'000 && message.send.bytes <= 4096};
    }
  }
}

ClockCorrection ClockAlignment::difference(int lower, int higher, const Link& link) const {
  if (surveys_[lower].rank->report.host == surveys_[higher].rank->report.host &&
      !(is_in_conflict_[lower] && is_in_conflict_[higher])) {
    return {};
  }
  const auto gather = [](std::span<const Points> rows) {
    std::vector<Point> points;
    for (const Points& row : rows) {
      for (const auto& point : row) {
        if (point) points.push_back(*point);
      }
    }
    return points;
  };
  if (const auto exits = gather(link.exits); exits.size() >= 4) return line_through(exits);

  // Each direction bounds the difference. It is at the bound if the receiver waited, and otherwise
  // only moved there if it must be.
  std::vector<ClockCorrection> waited, broken;
  for (const std::size_t is_down : {0, 1}) {
    const auto points = gather({&link.transits[is_down], 1});
    if (points.empty()) continue;
    const ClockCorrection line = line_through(points);
    const ClockCorrection bound = is_down ? ClockCorrection{-line.offset_ns, -line.slope} : line;
    if (2 * std::ranges::count(points, true, &Point::has_waited) > std::ssize(points))
      waited.push_back(bound);
    if (std::ranges::min(points, {}, &Point::difference_ns).difference_ns < 0)
      broken.push_back(bound);
  }
  const std::vector<ClockCorrection>& bounds = waited.empty() ? broken : waited;
  if (bounds.empty()) return {};
  return {(bounds.front().offset_ns + bounds.back().offset_ns) / 2,
          (bounds.front().slope + bounds.back().slope) / 2};
}

std::vector<ClockCorrection> ClockAlignment::corrections() const {
  std::vector<ClockCorrection> found(surveys_.size());
  std::vector<bool> is_reached(surveys_.size());
  for (int first = 0; first < std::ssize(surveys_); ++first) {
    if (is_reached[first]) continue;
    is_reached[first] = true;
    for (std::deque<int> queue{first}; !queue.empty(); queue.pop_front()) {
      const int known = queue.front();
      for (const auto& [next, link] : links_[known]) {
        if (is_reached[next]) continue;
        is_reached[next] = true;
        queue.push_back(next);
        // The difference is by the known rank's clock, and a correction by its own rank's.
        const auto [offset_ns, slope] =
            difference(std::min(known, next), std::max(known, next), *link);
        const double sign = next > known ? 1 : -1;
        const double rate = (1 + found[known].slope) / (1 + sign * slope);
        found[next] = {found[known].offset_ns - sign * offset_ns * rate, rate - 1};
      }
    }
  }
  return found;
}

}  // namespace mpireq::analyse::replay
