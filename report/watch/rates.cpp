#include "report/watch/rates.hpp"

#include <algorithm>

namespace mpireq::watch {
namespace {

WorkByRank work_done(const analyse::Job& job) {
  WorkByRank done;
  for (const analyse::Rank* rank : job.selected_ranks()) {
    const auto& requests = rank->report.requests;
    done[rank->number()].requests = static_cast<double>(requests.created + requests.started);
  }
  for (const auto& routine : job.routines) {
    for (const analyse::RankShare& share : routine.second.by_rank) {
      done[share.rank].calls += static_cast<double>(share.calls);
      done[share.rank].bytes += static_cast<double>(share.bytes);
    }
  }
  return done;
}

}  // namespace

WorkByRank Rates::measure(const analyse::Job& job, double now_s) {
  Look look{now_s, work_done(job)};
  Look& last = looks_[job.id];
  WorkByRank rates;
  for (const auto& [number, done] : look.done) {
    const bool known = last.done.contains(number);
    const Work before = last.done[number];
    const double seconds =
        known ? now_s - last.at_s
              : static_cast<double>(job.find_rank(number)->report.elapsed_ns) / 1e9;
    // MPI_Pcontrol can set the counts back, and a rank's time moves in tenths of a second.
    const auto rate = [&](double amount) { return std::max(amount, 0.0) / std::max(seconds, 0.1); };
    rates[number] = {rate(done.calls - before.calls), rate(done.requests - before.requests),
                     rate(done.bytes - before.bytes)};
  }
  last = std::move(look);
  return rates;
}

}  // namespace mpireq::watch
