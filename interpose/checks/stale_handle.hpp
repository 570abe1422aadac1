// stale-handle: a handle that is not a live request. A token of --check also tells what it was.
#pragma once

#include "interpose/mpi/tokens.hpp"
#include "interpose/track/findings.hpp"

namespace mpireq::checks::stale_handle {

struct Subscriber : AtLevel<Level::always> {
  static void on(const event::UnknownHandle& unknown) {
    const auto& [by, handle, position] = unknown;
    const auto where = position < 0 ? "" : fmt::format(", at index {},", position);
    const mpi::Token* token = mpi::find_token(handle);
    if (!token || !token->created) {
      if (header->incomplete != 0) return;
      return record_misuse({"stale-handle"_check, by.site,
                            fmt::format("{} was given a handle{} that is not a live request: it "
                                        "was completed, freed or never set",
                                        by.routine().name, where)});
    }
    const char* how = token->ended->traits & trait::completes ? "completed" : "freed";
    Diagnostic diagnostic{
        "stale-handle"_check, by.site,
        fmt::format("{} was given a stale copy{} of the handle of a request that "
                    "was already {}: an earlier {}",
                    by.routine().name, where, how, noun(*token->created->called))};
    diagnostic.related = {{how, token->ended}};
    record_misuse(std::move(diagnostic).about(*token->created, token->envelope));
  }

  static void on(const event::RepeatedHandle& repeat) {
    const auto& [by, request, position] = repeat;
    record_misuse(Diagnostic{"stale-handle"_check, by.site,
                             fmt::format("{} was given one {} request twice, again at index {}",
                                         by.routine().name, noun(request.routine()), position),
                             "put each request into the array once"}
                      .about(request));
  }
};

}  // namespace mpireq::checks::stale_handle
