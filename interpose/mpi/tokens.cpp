#include "interpose/mpi/tokens.hpp"

#include <fmt/format.h>

#include <mutex>

#include "interpose/runtime/mutex.hpp"
#include "interpose/runtime/say.hpp"

namespace mpireq::mpi {
namespace {

constexpr std::size_t quarantine = 32'768;  // requests that must end before a token is used again
constexpr std::size_t most_tokens = 262'144;

bool uses_tokens = false;
constinit runtime::Mutex token_mutex;  // over the rest
std::size_t token_count = 0;
Token *oldest_spent = nullptr, *newest_spent = nullptr;
std::size_t spent_count = 0;

Token* take_spent() {
  --spent_count;
  __builtin_prefetch(oldest_spent->next_spent);
  return std::exchange(oldest_spent, oldest_spent->next_spent);
}

int empty_status(void* /*state*/, MPI_Status* status) {
  status->MPI_SOURCE = MPI_ANY_SOURCE;
  status->MPI_TAG = MPI_ANY_TAG;
  real.Status_set_cancelled(status, 0);
  return real.Status_set_elements(status, MPI_BYTE, 0);
}

[[maybe_unused]] int refuse(void* /*state*/, MPI_Status* /*status*/) {
  runtime::say("a request was handed to MPI past mpireq, which --check cannot allow");
  return MPI_ERR_REQUEST;
}

[[gnu::noinline]] MPI_Request complete_request(MPI_Grequest_query_function* query) {
  MPI_Request handle = MPI_REQUEST_NULL;
  if (direct.Grequest_start(
          query, [](void*) -> int { return MPI_SUCCESS; },
          [](void*, int) -> int { return MPI_SUCCESS; }, nullptr, &handle) != MPI_SUCCESS) {
    throw std::runtime_error("MPI refused a generalized request");
  }
  direct.Grequest_complete(handle);
  return handle;
}

// Where handles are addresses, the conversions for Fortran follow them, so a token is an object of
// MPI's. MPICH's integers just above the null handle are never valid, and cost it no request.
template <class Handle>
Handle new_value(Handle null, std::size_t number) {
  if constexpr (std::is_pointer_v<Handle>) {
    return complete_request(refuse);
  } else {
    return null + static_cast<Handle>(number);
  }
}

Token* take_token() {
  std::unique_lock lock(token_mutex);
  if (spent_count > (token_count == most_tokens ? 0 : quarantine)) return take_spent();
  if (token_count == most_tokens) {
    track::note(
        fmt::format("over {} requests were live: the rest kept MPI's handle values, so "
                    "stale copies of those may go unnoticed",
                    most_tokens));
    return nullptr;
  }
  const std::size_t number = ++token_count;
  lock.unlock();
  MPI_Request value = new_value(MPI_REQUEST_NULL, number);
  Token& token = track::handle_registry.at<Token>(handle_bits(value));
  token.value = value;
  token.valid = true;
  return &token;
}

// Fortran bindings write into some of the requests that they have just made, such as the language
// of a generalized request's callbacks.
bool binding_reaches_into(const Routine& routine) {
  const bool attaches =
      routine.is(trait::has_arrays) && runtime::mpi_behaviour.bindings_attach_arrays;
  if (routine.kind != MPIREQ_KIND_GENERALIZED && !attaches) return false;
  return track::any_caller(24, [](std::uintptr_t address) {
    return track::owner(track::this_thread_state->stacks.modules.frame(address)) ==
           track::Owner::binding;
  });
}

}  // namespace

void start_tokens(bool sees_every_handle) {
  uses_tokens = sees_every_handle;
  if (uses_tokens) return;
  track::note(
      "some routines can take a request past mpireq, so --check leaves MPI's handle values as "
      "they are, and may miss a stale copy of one");
}

Token* find_token(std::uint64_t handle) {
  Token* token = track::handle_registry.find<Token>(handle);
  return token && token->valid ? token : nullptr;
}

void give_token(const track::Call& call, track::Details& details, MPI_Request& variable) {
  if (!uses_tokens || variable == MPI_REQUEST_NULL) return;
  // A call from within MPI may be that of a component, which looks into its requests.
  for (auto* outer = call.thread->first_call; outer != &call; outer = outer->next()) {
    if (outer->under_way()) return;
  }
  if (binding_reaches_into(call.routine()) || !(details.token = take_token())) return;
  details.token->own = std::exchange(variable, details.token->value);
}

void withdraw_token(const track::Call& call, const track::Details& details) {
  Token& token = *details.token;
  token.created = details.site;
  token.ended = &call.site_stats().where();
  token.envelope = details.envelope;
  if (details.creator->kind != MPIREQ_KIND_GENERALIZED || details.marked_complete) recycle(token);
}

void recycle(Token& token) {
  token.own = MPI_REQUEST_NULL;
  const std::lock_guard lock(token_mutex);
  (spent_count++ == 0 ? oldest_spent : newest_spent->next_spent) = &token;
  newest_spent = &token;
}

void remove_tokens(std::span<MPI_Request> handles) {
  for (MPI_Request& handle : handles) {
    if (const Token* token = find_token(handle_bits(handle))) handle = token->own;
  }
}

void drop_spent_tokens(bool mpi_is_open) {
  while (std::is_pointer_v<MPI_Request> && uses_tokens) {
    std::unique_lock lock(token_mutex);
    if (spent_count == 0) return;
    Token* token = take_spent();
    --token_count;
    token->valid = false;
    MPI_Request value = token->value;
    lock.unlock();
    if (mpi_is_open) real.Request_free(&value);
  }
}

MPI_Request new_complete_request() { return complete_request(empty_status); }

}  // namespace mpireq::mpi
