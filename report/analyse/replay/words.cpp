#include "report/analyse/replay/words.hpp"

#include <fmt/core.h>

#include "report/symbolize/frames.hpp"

namespace mpireq::analyse::replay {

matching::Transfers transfers_of(const Setting& setting, const Message& message, bool is_send) {
  const MessageEnd& end = is_send ? message.send : message.receive;
  return {.rank = setting.surveys[is_send ? message.source : message.destination].rank,
          .site = end.site,
          .signature = end.signature,
          .peer = is_send ? message.destination : message.source,
          .tag = message.tag,
          .bytes = end.bytes};
}

std::optional<format::Index> find_communicator(const Rank& rank, std::uint64_t id) {
  const std::string text = fmt::format("{:016x}", id);
  for (format::Index index = 0; index < rank.communicators.size(); ++index) {
    if (rank.communicators[index].communicator->id == text) return index;
  }
  return std::nullopt;
}

Arguments arguments_of(const Setting& setting, const Message& message, bool is_send) {
  const matching::Transfers end = transfers_of(setting, message, is_send);
  return {*end.rank,
          {.direction = is_send ? "send" : "receive",
           .communicator = find_communicator(*end.rank, message.communicator),
           .world_peer = !is_send && message.any_source ? format::any : end.peer,
           .tag = !is_send && message.any_tag ? format::any : end.tag,
           .bytes = end.bytes}};
}

std::string name_call(const Site& site) {
  const symbolize::Location* frame =
      site.stack.empty() ? nullptr : site.stack[symbolize::user_frame(site.stack)];
  if (!frame || frame->line == 0) return site.routine;
  return fmt::format("{} at {}:{}", site.routine, frame->file, frame->line);
}

}  // namespace mpireq::analyse::replay
