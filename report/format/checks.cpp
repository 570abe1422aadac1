#include "report/format/checks.hpp"

#include <fmt/format.h>

namespace mpireq::format {

std::string crash_phrase(std::string_view cause, bool is_signal) {
  return (is_signal ? "died of " : "failed with ") + std::string(cause);
}

bool tells_of_truncation(std::string_view message) {
  return message.find("message was truncated") != std::string_view::npos;
}

std::string_view usual_fix(Check check, std::string_view message) {
  if (check == "mpi-error"_check && tells_of_truncation(message)) {
    return "give the receive room for the whole message; MPI_Probe and MPI_Get_count tell its size";
  }
  return info(check).fix;
}

std::string request_noun(std::string_view kind, bool sends, bool receives) {
  if (kind == "isend") return "send";
  if (kind == "irecv") return "receive";
  if (kind == "isendrecv") return "send-receive";
  if (kind == "rma") return "one-sided";
  if (kind == "io") return "file";
  if (kind == "persistent_collective") return "persistent collective";
  if ((kind == "persistent" || kind == "partitioned") && sends != receives) {
    return fmt::format("{} {}", kind, sends ? "send" : "receive");
  }
  return std::string(kind);
}

std::optional<std::string> counted_message(Check check, std::string_view noun,
                                           std::uint64_t count) {
  const bool one = count == 1;
  const auto subject = fmt::format("{} {} {}", count, noun, one ? "request" : "requests");
  switch (check) {
    case "leak"_check:
      return fmt::format("{} {} never completed", subject, one ? "was" : "were");
    case "unfreed"_check:
      return fmt::format("{} {} never freed", subject, one ? "was" : "were");
    case "growth"_check:
      return fmt::format("{} {} piled up", subject, one ? "has" : "have");
    default:
      return std::nullopt;
  }
}

}  // namespace mpireq::format
