// What a call was waiting for, and until when. The rest of its time is transfer.
#pragma once

#include <string_view>

#include "report/analyse/replay/events.hpp"

namespace mpireq::analyse::waits {

enum class Kind : std::uint8_t { transfer, late_sender, late_receiver, collective };

constexpr std::string_view name(Kind kind) {
  constexpr std::array names{"transfer", "late-sender", "late-receiver", "collective"};
  return names.at(static_cast<std::size_t>(kind));
}

struct HoldUp {
  Kind kind = Kind::transfer;
  const replay::Operation* operation = nullptr;  // whose other end came last; null if it has none
  replay::Entrant late;                          // who came, and when
  std::int64_t waited_ns = 0;
};

inline HoldUp find_hold_up(const replay::Call& call) {
  using Role = replay::Operation::Role;
  HoldUp found;
  for (const replay::Operation& operation : call.completed) {
    HoldUp each{Kind::collective, &operation};
    if (const replay::Message* message = operation.message.get()) {
      const bool is_send = operation.role == Role::send;
      const replay::MessageEnd& other = is_send ? message->receive : message->send;
      // A send that ended before its receive came has not waited for it.
      if (!message->is_paired() || (is_send && (message->mode == replay::SendMode::buffered ||
                                                other.posted_ns > call.ended_ns))) {
        if (!found.operation) found.operation = &operation;
        continue;
      }
      each.kind = is_send ? Kind::late_receiver : Kind::late_sender;
      each.late = {is_send ? message->destination : message->source, other.thread, other.posted_ns};
    } else if (const replay::Collective* collective = operation.collective.get()) {
      const bool waits_for_all =
          operation.synchronizes || collective->last.entered_ns <= call.ended_ns;
      each.late = waits_for_all ? collective->last : collective->root;
    }
    if (each.late.rank >= 0 &&
        (found.late.rank < 0 || each.late.entered_ns > found.late.entered_ns)) {
      found = each;
    }
  }
  if (found.late.rank >= 0) {
    found.waited_ns =
        std::clamp(found.late.entered_ns, call.began_ns, call.ended_ns) - call.began_ns;
  }
  return found;
}

}  // namespace mpireq::analyse::waits
