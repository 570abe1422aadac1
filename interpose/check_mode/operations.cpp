// The calls that move data or create a request.
#include <fmt/format.h>

#include "interpose/check_mode/collective_buffers.hpp"
#include "interpose/check_mode/handlers.hpp"
#include "interpose/check_mode/identity.hpp"
#include "interpose/check_mode/layout.hpp"

namespace mpireq::check_mode {
namespace {

constexpr int most_partitions = 4096;

void add_buffer(Request& request, Access access, const void* buffer, MPI_Count count,
                MPI_Datatype type, MPI_Count first = 0) {
  add_elements(request.buffers.add(request, access), buffer, type, count, first);
}

Access access_of(const Routine& routine) {
  return routine.is(trait::sends) ? Access::reads : Access::writes;
}

void add_partitions(Request& request, const mpi::Part& part, int partitions) {
  MPI_Count total = 0;
  if (part.peer == MPI_PROC_NULL || __builtin_mul_overflow(part.count, partitions, &total)) return;
  add_buffer(request, Access::keeps, part.buffer, total, part.type);
  if (partitions > most_partitions) {
    return track::note(fmt::format(
        "requests of over {} partitions were checked only for buffer-freed", most_partitions));
  }
  for (int number = 0; number < partitions; ++number) {
    add_buffer(request, access_of(*request.creator), part.buffer, part.count, part.type,
               number * part.count);
  }
}

void add_buffers(Request& request, const mpi::Message& message) {
  const auto add = [&](const mpi::Part& part, Access access) {
    if (part.peer == MPI_PROC_NULL || part.count <= 0) return;
    add_buffer(request, access, part.buffer, part.count, part.type);
  };
  if (message.partitions > 0) return add_partitions(request, message.part, message.partitions);
  if (message.matched && *message.matched == MPI_MESSAGE_NO_PROC) return;
  add(message.reply, Access::writes);
  // A send-receive may replace what it sends.
  const bool replaces =
      message.reply.peer != MPI_PROC_NULL && message.reply.count > 0 &&
      std::string_view(request.creator->name).find("replace") != std::string::npos;
  if (!replaces) add(message.part, access_of(*request.creator));
}

void add_buffers(Request& request, const mpi::Operation& operation) {
  const auto add = [&](const mpi::Data& data, Access access) {
    if (data.type) add_buffer(request, access, data.buffer, data.count, *data.type);
  };
  if (operation.target == MPI_PROC_NULL) return;
  if (operation.reduction != MPI_NO_OP) add(operation.data, access_of(*request.creator));
  add(operation.result, Access::writes);
}

void add_buffers(Request& /*request*/, const mpi::Derivation& /*derivation*/) {}

bool completes_one_sided(const Routine& routine) {
  const std::string_view name = routine.name;
  return name.starts_with("MPI_Win_flush") || name.starts_with("MPI_Win_unlock") ||
         name == "MPI_Win_fence" || name == "MPI_Win_complete";
}

// MPI may have refused the operation.
class Posting final : JumpListener {
 public:
  explicit Posting(Request& request) : request_(request) {}

 private:
  void before_jump() override {
    guarded([&] {
      message_cancelling(request_.message);
      const std::lock_guard lock(mutex);
      forget_buffers(request_);
    });
  }

  Request& request_;
};

// Calls before(request), MPI and after(request, result). A blocking call has a record too.
template <class Arguments, class Before, class After>
int post(Call& call, const Arguments& arguments, Forward forward, Before before, After after) {
  Request* request = nullptr;
  guarded([&] {
    if (!call.stats) return;
    request = &new_request(call);
    before(*request);
    check_frames(call);
    // A blocking call matters only to the requests that there are.
    if (track::misses_completions() || (call.routine.kind == 0 && !any_memory_in_use())) return;
    add_buffers(*request, arguments);
    call.routine.persistent() ? keep_buffers(call, *request) : watch_buffers(call, *request);
  });
  if (!request) return forward();
  const auto listening = [&] {
    const Posting posting(*request);
    return forward();
  };
  const int result = mpi::call_or(listening, [&] {
    after(*request, MPI_ERR_OTHER);
    discard(*request);
  });
  guarded([&] {
    after(*request, result);
    if (result != MPI_SUCCESS || call.routine.kind == 0) return discard(*request);
    created(call, *request, arguments.request);
  });
  return result;
}

template <class Arguments>
int post(Call& call, const Arguments& arguments, Forward forward) {
  return post(
      call, arguments, forward, [](Request&) {}, [](Request&, int) {});
}

}  // namespace

int message(Call& call, const mpi::Message& arguments, Forward forward) {
  const auto before = [&](Request& request) { message_posting(call, arguments, request.message); };
  return post(call, arguments, forward, before, [&](Request& request, int result) {
    message_posted(call, arguments, request.message, result);
  });
}

int collective(Call& call, const mpi::Collective& arguments, Forward forward) {
  return post(call, arguments, forward);
}

int operation(Call& call, const mpi::Operation& arguments, Forward forward) {
  const auto after = [&](Request& request, int /*result*/) {
    if (call.routine.kind == MPIREQ_KIND_RMA) {
      posted_on_window(request, *arguments.window, *arguments.target);
    } else if (completes_one_sided(call.routine)) {
      window_completed(call, *arguments.window, arguments.target);
    }
  };
  return post(
      call, arguments, forward, [](Request&) {}, after);
}

int derive(Call& call, const mpi::Derivation& arguments, Forward forward) {
  return post(call, arguments, forward);
}

}  // namespace mpireq::check_mode
