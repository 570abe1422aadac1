// stale-handle: a handle that was freed, or is not a live request. For a request, only a token of
// --check tells what it was.
#pragma once

#include "interpose/mpi/invocation.hpp"
#include "interpose/mpi/tokens.hpp"
#include "interpose/track/findings.hpp"

namespace mpireq::checks::stale_handle {

// Returns whether it is stale. `name` is that of the argument.
inline bool check(mpi::Role role, std::uint64_t handle, const auto& name) {
  const ObjectHandle* record = mpi::find_handle(role, handle);
  if (!record || !record->is_stale()) return false;
  // The Fortran and C++ bindings may make error handlers without the C routines.
  if (role == mpi::Role::errhandler && !images_of(Owner::binding).empty()) return false;
  Diagnostic diagnostic{
      "stale-handle"_check, &current_site(),
      fmt::format("{} was given {}, {} that was already {}", current_call.routine->name, name(),
                  mpi::a_noun(role), role == mpi::Role::message ? "received" : "freed"),
      "a free sets only the variable that it was given to null; free it after the last use of any "
      "copy"};
  if (record->made_by) diagnostic.related.push_back({"created", record->made_by});
  if (record->freed_by) diagnostic.related.push_back({"freed", record->freed_by});
  record_misuse(diagnostic);
  return true;
}

struct Subscriber : AtLevel<Level::always> {
  static void on(const event::Calling& calling) {
    calling.call.each_handle([](const mpi::GivenHandle& given) {
      check(given.role, given.handle, [&] { return given.name(); });
    });
  }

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
