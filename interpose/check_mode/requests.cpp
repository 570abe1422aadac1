// The calls that are given handles.

#include "interpose/check_mode/handlers.hpp"
#include "interpose/check_mode/translation.hpp"

namespace mpireq::check_mode {
namespace {

// Calls MPI with its own handles, then after(result), then shows the program what became of them.
template <class After>
int translated(Translation& translation, mpi::Requests& arguments, Forward forward, After after) {
  arguments.handles = translation.handles();
  const int result = mpi::call_or(forward, [&] { translation.write_back(); });
  guarded([&] { after(result); });
  translation.write_back();
  return result;
}

void end_all(const Call& call, const Translation& translation, Ending ending,
             const MPI_Status* statuses = nullptr) {
  for (std::size_t index = 0; index < translation.size(); ++index) {
    Request* request = translation.request(index);
    if (request) ended(call, *request, ending, statuses ? &statuses[index] : nullptr);
  }
}

// By the outputs of a call that succeeded, which Requests and Inquiry name alike.
template <class Arguments>
void end_reported(const Call& call, const Translation& translation, const Arguments& arguments,
                  const MPI_Status* statuses) {
  if (arguments.flag && !*arguments.flag) return;
  if (!call.routine.is(trait::any_of)) {
    return end_all(call, translation, Ending::completed, statuses);
  }
  const int* indices = arguments.index ? arguments.index : arguments.indices;
  const int count = arguments.index ? 1 : *arguments.outcount;
  // None is active, though MPICH says so of a started persistent receive from MPI_PROC_NULL too.
  if ((arguments.index ? *arguments.index : count) == MPI_UNDEFINED) {
    return end_all(call, translation, Ending::completed);
  }
  for (int at = 0; at < count; ++at) {
    Request* request = translation.request(indices[at]);
    if (request) ended(call, *request, Ending::completed, statuses ? &statuses[at] : nullptr);
  }
}

void check_frames(const Call& call, const Translation& translation) {
  check_mode::check_frames(call);
  for (std::size_t index = 0; index < translation.size(); ++index) {
    const Request* request = translation.request(index);
    if (request) check_mode::check_frames(call, *request);
  }
}

// Null unless the request is active and has that partition.
Use* partition_of(const Translation& translation, int number) {
  const Request* request = translation.request(0);
  return request && request->active ? request->buffers.partition(number) : nullptr;
}

// An array is written to only where it holds a token, so it is no constant.
Translation translate(const Call& call, mpi::Inquiry& arguments) {
  return {call, arguments.count ? const_cast<MPI_Request*>(arguments.handles) : &arguments.handle,
          arguments.count};
}

int ask(const Translation& translation, mpi::Inquiry& arguments, Forward forward) {
  if (arguments.count) {
    arguments.handles = translation.handles();
  } else {
    arguments.handle = *translation.handles();
  }
  return forward();
}

}  // namespace

int complete_all(Call& call, mpi::Requests& arguments, Forward forward) {
  Translation translation(call, arguments.handles, arguments.count);
  guarded([&] { check_frames(call, translation); });
  // After an error the libraries disagree on what is still active, and doubt accuses nobody.
  const auto in_doubt = [&] { end_all(call, translation, Ending::unknown); };
  const auto wait = [&] { return mpi::call_or(forward, in_doubt); };
  return translated(translation, arguments, wait, [&](int result) {
    result == MPI_SUCCESS ? end_reported(call, translation, arguments, call.status) : in_doubt();
  });
}

int start(Call& call, mpi::Requests& arguments, Forward forward) {
  Translation translation(call, arguments.handles, arguments.count);
  guarded([&] {
    for (std::size_t index = 0; index < translation.size(); ++index) {
      if (Request* request = translation.request(index)) started(call, *request);
    }
    check_frames(call);
  });
  return translated(translation, arguments, forward, [&](int result) {
    if (result != MPI_SUCCESS) end_all(call, translation, Ending::unknown);
  });
}

int free_request(Call& call, mpi::Requests& arguments, Forward forward) {
  Translation translation(call, arguments.handles, std::nullopt);
  return translated(translation, arguments, forward, [&](int result) {
    if (result == MPI_SUCCESS) end_all(call, translation, Ending::freed);
  });
}

// Nothing is touched after the call: another thread may be waiting, and end the request at once.
int cancel(Call& call, mpi::Requests& arguments, Forward forward) {
  const Translation translation(call, arguments.handles, std::nullopt);
  Request* request = arguments.handles ? translation.request(0) : nullptr;
  if (request && request->creator->is(trait::tagged)) {
    guarded([&] { message_cancelling(request->message); });
  }
  arguments.handles = translation.handles();
  return forward();
}

int inspect(Call& call, mpi::Inquiry& arguments, Forward forward) {
  const Translation translation = translate(call, arguments);
  guarded([&] { check_frames(call, translation); });
  const int result = ask(translation, arguments, forward);
  guarded([&] {
    if (result == MPI_SUCCESS) end_reported(call, translation, arguments, call.status);
  });
  return result;
}

int ask_complete(Call& call, mpi::Inquiry& arguments, Forward forward) {
  const Translation translation = translate(call, arguments);
  const int complete = ask(translation, arguments, forward);
  guarded([&] {
    if (complete) end_all(call, translation, Ending::unknown);
  });
  return complete;
}

int make_ready(Call& call, mpi::Inquiry& arguments, Forward forward) {
  const Translation translation = translate(call, arguments);
  const auto watch = [&](int number) {
    Use* partition = partition_of(translation, number);
    if (partition) watch_partition(call, *partition);
    return partition != nullptr;
  };
  guarded([&] {
    for (int number = arguments.first; number <= arguments.last && watch(number);) ++number;
    for (int at = 0; arguments.partitions && at < arguments.length; ++at) {
      watch(arguments.partitions[at]);
    }
  });
  return ask(translation, arguments, forward);
}

int ask_arrived(Call& call, mpi::Inquiry& arguments, Forward forward) {
  const Translation translation = translate(call, arguments);
  Use* partition = partition_of(translation, arguments.first);
  const int result = ask(translation, arguments, forward);
  guarded([&] {
    if (partition && result == MPI_SUCCESS && *arguments.flag) release_partition(*partition);
  });
  return result;
}

int mark_complete(Call& call, mpi::Inquiry& arguments, Forward forward) {
  bool freed_early = false;
  bool mpis_own = false;
  guarded([&] {
    const std::lock_guard lock(mutex);
    Identity* identity = find_identity(arguments.handle);
    if (identity && identity->request) identity->request->unfinished = false;
    mpis_own = !identity || !identity->is_token;
    if (!identity || !identity->unfinished) return;
    freed_early = true;
    arguments.handle = *identity->unfinished;
    recycle(*identity);
  });
  if (freed_early || (mpis_own && mpi::generalized_freed_early)) return forward();
  return ask(translate(call, arguments), arguments, forward);
}

}  // namespace mpireq::check_mode
