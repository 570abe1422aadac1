#include "interpose/check_mode/identity.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <utility>
#include <vector>

#include "interpose/check_mode/handlers.hpp"
#include "interpose/checks/misuse.hpp"
#include "interpose/mpi/shared_handles.hpp"
#include "interpose/runtime/say.hpp"

namespace mpireq::check_mode {
namespace {

constexpr std::size_t quarantine = 32'768;  // requests that must end before a token is used again
constexpr std::size_t most_tokens = 262'144;

std::size_t token_count = 0;
bool sees_every_handle = false;  // none can reach MPI past the layer, so tokens are safe
track::InternTable<Identity, 15> identities;

// The tokens whose requests have ended, the oldest first.
class SpentTokens {
 public:
  std::size_t size() const { return size_; }

  void push(Identity& token) {
    (size_++ == 0 ? oldest_ : newest_->next_spent) = &token;
    newest_ = &token;
  }

  Identity* pop() {
    --size_;
    return std::exchange(oldest_, oldest_->next_spent);
  }

 private:
  Identity *oldest_ = nullptr, *newest_ = nullptr;
  std::size_t size_ = 0;
} spent;

int empty_status(void* /*state*/, MPI_Status* status) {
  status->MPI_SOURCE = MPI_ANY_SOURCE;
  status->MPI_TAG = MPI_ANY_TAG;
  library.Status_set_cancelled(status, 0);
  return library.Status_set_elements(status, MPI_BYTE, 0);
}

[[maybe_unused]] int refuse(void* /*state*/, MPI_Status* /*status*/) {
  runtime::say("a request was handed to MPI past mpireq, which --check cannot allow");
  return MPI_ERR_REQUEST;
}

MPI_Request complete_request(MPI_Grequest_query_function* query) {
  MPI_Request handle = MPI_REQUEST_NULL;
  if (library.Grequest_start(
          query, [](void*) -> int { return MPI_SUCCESS; },
          [](void*, int) -> int { return MPI_SUCCESS; }, nullptr, &handle) != MPI_SUCCESS) {
    throw std::runtime_error("MPI refused a generalized request");
  }
  library.Grequest_complete(handle);
  return handle;
}

// Where handles are addresses, the conversions for Fortran follow them, so a token is an object of
// MPI's. MPICH's integers just above the null handle are never valid, and cost it no request.
template <class Handle>
Handle new_token(Handle null, std::size_t number) {
  if constexpr (std::is_pointer_v<Handle>) {
    return complete_request(refuse);
  } else {
    return null + static_cast<Handle>(number);
  }
}

Identity& enter(MPI_Request value, bool is_token) {
  Identity& identity = identities.intern(handle_bits(value), [] { return new Identity; });
  identity.value = value;
  identity.is_token = is_token;
  return identity;
}

Identity* take_token(std::unique_lock<Mutex>& lock) {
  if (spent.size() > quarantine || (token_count == most_tokens && spent.size() > 0)) {
    return spent.pop();
  }
  if (token_count == most_tokens) {
    track::note(
        fmt::format("over {} requests were live: the rest kept MPI's handle values, so "
                    "stale copies of those may go unnoticed",
                    most_tokens));
    return nullptr;
  }
  const std::size_t number = ++token_count;
  lock.unlock();
  MPI_Request value = new_token(MPI_REQUEST_NULL, number);
  lock.lock();
  return &enter(value, true);
}

// Fortran bindings write into some of the requests that they have just made: the language of a
// generalized request's callbacks and, in Open MPI, the arrays to release with a collective.
bool binding_reaches_into(const Routine& routine) {
  const auto has_arrays = [](std::string_view name) {
    if (name.ends_with("_c")) name.remove_suffix(2);
    if (name.ends_with("_init")) name.remove_suffix(5);
    return name.ends_with('v') || name.ends_with('w') || name.ends_with("educe_scatter");
  };
  if (routine.kind != MPIREQ_KIND_GENERALIZED &&
      (!routine.is(trait::collective) || mpi::built_on_mpich() || !has_arrays(routine.name))) {
    return false;
  }
  return track::any_caller(24, [](std::uintptr_t address) {
    return track::owner(track::this_thread_state->stacks.modules.frame(address)) ==
           track::Owner::binding;
  });
}

void drop_spent_tokens(bool mpi_is_open) {
  std::vector<MPI_Request> values;
  std::unique_lock lock(mutex);
  values.reserve(spent.size());
  for (; spent.size() > 0; --token_count) {
    Identity* token = spent.pop();
    token->is_token = false;
    values.push_back(token->value);
  }
  lock.unlock();
  for (MPI_Request& value : values) {
    if (mpi_is_open) library.Request_free(&value);
  }
}

}  // namespace

void start_identity(const front::Front& front) {
  sees_every_handle = mpi::takes_every_handle(front) && !track::misses_completions() &&
                      std::ranges::none_of(unlayered_routines, [&](const char* name) {
                        return dlsym(front.library, name) != nullptr;
                      });
  dlerror();
  checks::stale_handles_named_beneath = sees_every_handle;
  if (!sees_every_handle) {
    track::note(
        "some routines can take a request past mpireq, so --check leaves MPI's handle values as "
        "they are, and may miss a stale copy of one");
  }
}

bool give_identity(const Call& call, Request& request, MPI_Request* variable) {
  if (*variable == MPI_REQUEST_NULL) return false;
  // A call from within MPI may be that of a component, which looks into its requests.
  const bool may_replace = call.outermost && !binding_reaches_into(call.routine);
  std::unique_lock lock(mutex);
  Identity* identity = may_replace && sees_every_handle ? take_token(lock) : nullptr;
  if (!identity) {
    lock.unlock();
    if (mpi::is_shared(*variable) && !(may_replace && mpi::stand_in(*variable))) return false;
    request.handle = *variable;
    lock.lock();
    identity = &enter(*variable, false);
  }
  identity->request = &request;
  request.identity = identity;
  *variable = identity->value;
  return true;
}

void withdraw_identity(const Call& call, Request& request) {
  const std::lock_guard lock(mutex);
  Identity& identity = *request.identity;
  // MPI may have given a value of its own to another thread already.
  if (identity.request != &request) return;
  identity.request = nullptr;
  if (!identity.is_token) return;
  identity.created = request.site;
  identity.ended = call.stats ? call.stats->site : nullptr;
  identity.envelope = request.envelope;
  if (request.unfinished) {
    identity.unfinished = request.handle;
  } else {
    recycle(identity);
  }
}

void remove_token(MPI_Request& variable) {
  const Identity* token = find_identity(variable);
  if (!token || !token->is_token) return;
  variable = token->request ? token->request->handle : token->unfinished.value_or(MPI_REQUEST_NULL);
}

Identity* find_identity(MPI_Request value) { return identities.find(handle_bits(value)); }

void recycle(Identity& token) {
  token.unfinished.reset();
  spent.push(token);
}

MPI_Request new_complete_request() { return complete_request(empty_status); }

// Tokens that are objects of MPI's must not outlive it: a new session may follow.
int finalize(Call& call, const mpi::Lifecycle& /*arguments*/, Forward forward) {
  guarded([&] { check_frames(call); });
  constexpr bool are_objects = std::is_pointer_v<MPI_Request>;
  if (are_objects) guarded([] { drop_spent_tokens(true); });
  const int result = forward();
  if (are_objects) guarded([] { drop_spent_tokens(false); });  // those that callbacks ended
  return result;
}

}  // namespace mpireq::check_mode
