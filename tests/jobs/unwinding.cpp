// Stacks that are unwound past, or through, the wrappers.
#include <pthread.h>

#include "exchange.h"

namespace {

struct Refused {
  int code;
};

struct ExchangeOnExit {
  ~ExchangeOnExit() { exchange(MPI_COMM_WORLD); }
};

void set_handler(MPI_Comm_errhandler_function* function) {
  MPI_Errhandler handler;
  MPI_Comm_create_errhandler(function, &handler);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
  MPI_Errhandler_free(&handler);
}

void send_to_nobody() {
  MPI_Request request;
  MPI_Isend(nullptr, 0, MPI_INT, 99, 0, MPI_COMM_WORLD, &request);
}

void throw_refusal(MPI_Comm* /*communicator*/, int* code, ...) { throw Refused{*code}; }

SCENARIO(exceptions) {
  set_handler(throw_refusal);
  for (int round = 0; round < 3; ++round) {
    int error_class = MPI_SUCCESS;
    try {
      const ExchangeOnExit on_exit;
      send_to_nobody();
    } catch (const Refused& refused) {
      MPI_Error_class(refused.code, &error_class);
    }
    REQUIRE(error_class == MPI_ERR_RANK);
  }
}

// MPI has ended the request by the time that it calls the handler.
SCENARIO(failed_wait) {
  set_handler(throw_refusal);
  int inbox = 0;
  const int too_long[2] = {};
  MPI_Request request;
  MPI_Irecv(&inbox, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, &request);
  MPI_Send(too_long, 2, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD);
  bool thrown = false;
  try {
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  } catch (const Refused&) {
    thrown = true;
  }
  REQUIRE(thrown);
}

void test_cancel(MPI_Comm* /*communicator*/, int* /*code*/, ...) { pthread_testcancel(); }

// The tool's first sight of a thread and of a site must not act on the pending cancellation.
void* cancel_self(void* exchanged) {
  const ExchangeOnExit on_exit;
  pthread_cancel(pthread_self());
  MPI_Request request;
  MPI_Isend(nullptr, 0, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  *static_cast<bool*>(exchanged) = true;
  send_to_nobody();
  return nullptr;
}

SCENARIO(cancellation) {
  set_handler(test_cancel);
  bool exchanged = false;
  void* result = nullptr;
  pthread_t thread{};
  pthread_create(&thread, nullptr, cancel_self, &exchanged);
  pthread_join(thread, &result);
  REQUIRE(exchanged && result == PTHREAD_CANCELED);
  exchange(MPI_COMM_WORLD);
}

}  // namespace

int main(int argc, char** argv) {
  int level = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &level);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  run_scenario(argv[1]);
  MPI_Finalize();
}
