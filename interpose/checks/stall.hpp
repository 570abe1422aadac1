// stall: a thread has made no progress in one call or polling loop for as long as --stall.
#pragma once

#include "interpose/track/findings.hpp"
#include "interpose/track/rank_files.hpp"

namespace mpireq::checks::stall {

struct Subscriber : AtLevel<Level::always> {
  static void on(const event::Stalled& stall) {
    constexpr int most_ranks_that_speak = 8;
    // The limit, not the time seen, so that all ranks put it alike.
    const auto message =
        fmt::format("no progress for {:g} s {} {}", static_cast<double>(header->stall_ns) / 1e9,
                    stall.polling ? "while polling with" : "in", stall.by.routine().name);
    record(Diagnostic{"stall"_check, stall.by.site, message}.about(stall.by));
    update_state_files(true);
    sync_state_files();
    static bool spoke = false;
    if (!std::exchange(spoke, true) && take_turn("stall", most_ranks_that_speak)) {
      say_now(fmt::format("{}, at {} [stall]", message, locate(*stall.by.site)));
    }
  }
};

}  // namespace mpireq::checks::stall
