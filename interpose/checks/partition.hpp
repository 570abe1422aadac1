// partition: one that is out of range, or made ready twice.
#pragma once

#include <memory>

#include "interpose/mpi/arguments.hpp"
#include "interpose/track/findings.hpp"

namespace mpireq::checks::partition {

struct Subscriber : AtLevel<Level::always> {
  struct State {
    std::unique_ptr<std::atomic<std::uint64_t>[]> ready;  // a bit for each partition
  };

  static void on(const event::Posted<mpi::Message>& posted) {
    if (posted.details.creator->kind != MPIREQ_KIND_PARTITIONED || posted.result != 0) return;
    state_of<State>(posted.details).ready =
        std::make_unique<std::atomic<std::uint64_t>[]>(posted.arguments.partitions / 64 + 1);
  }

  static void on(const event::RequestStarted& started) {
    if (!started.request.partitioned()) return;
    const auto& ready = state_of<State>(*started.request.details()).ready;
    std::fill_n(ready.get(), started.request.extra[0] / 64 + 1, 0);
  }

  // Also counts the partitions that are ready, for the explanation of a hang.
  static void on(const event::PartitionsUsed& used) {
    const auto& [by, request, first, last] = used;
    const int partitions = request.extra[0];
    const auto report = [&](std::string message) {
      record_misuse(
          Diagnostic{"partition"_check, used.by.site, std::move(message)}.about(used.request));
    };
    for (const int partition : {first, last}) {
      if (partition >= 0 && partition < partitions) continue;
      return report(fmt::format("{} was given partition {}, but the request has only 0 to {}",
                                by.routine().name, partition, partitions - 1));
    }
    if (by.routine().action != Action::make_ready || !request.details()) return;
    const auto& ready = state_of<State>(*request.details()).ready;
    for (int partition = first; partition <= last; ++partition) {
      // Any number of threads may make partitions ready at once.
      const std::uint64_t bit = std::uint64_t{1} << partition % 64;
      if (ready[partition / 64].fetch_or(bit, std::memory_order_relaxed) & bit) {
        report(fmt::format("partition {} was made ready twice after one start", partition));
      } else {
        request.extra[1].atomic().fetch_add(1, std::memory_order_relaxed);
      }
    }
  }
};

}  // namespace mpireq::checks::partition
