// Regions, by the API and by MPI_Pcontrol.
#include <mpireq/regions.h>
#include <unistd.h>

#include <string>
#include <thread>

#include "tests/support/scenario.h"

namespace {

void recurse(int depth) {  // NOLINT(misc-no-recursion)
  const mpireq::Region region("recursion");
  usleep(10'000);
  if (depth > 1) recurse(depth - 1);
}

}  // namespace

SCENARIO(phases) {
  mpireq_region_end();  // of nothing
  mpireq_region_begin("set-up");
  usleep(50'000);
  mpireq_region_end();
  for (int step = 0; step < 2; ++step) {
    const mpireq::Region solve("solve");
    MPI_Barrier(WORLD);
    const mpireq::Region inner("<b>\"sum\",\n\x1b[2J");
    if (rank == 1) usleep(150'000);
    MPI_Barrier(WORLD);
  }
  recurse(4);
  std::thread([] { const mpireq::Region region("set-up"); }).join();
  mpireq_region_begin("left open");
}

SCENARIO(pcontrol) {
  MPI_Pcontrol(1, "named");
  MPI_Pcontrol(7);
  MPI_Barrier(WORLD);
  for (int step = 0; step < 20; ++step) MPI_Pcontrol(1, "left in a register");
  MPI_Pcontrol(-7);
  MPI_Pcontrol(-1, "named");
  MPI_Pcontrol(0);
  MPI_Pcontrol(1, 8L);  // as if a register held this, and no name was given
  MPI_Pcontrol(-1, "never begun");
  MPI_Barrier(WORLD);
}

// The second thread takes over the first one's state.
SCENARIO(one_thread_after_another) {
  std::thread([] {
    if (rank == 1) usleep(200'000);
    MPI_Barrier(WORLD);
  }).join();
  std::thread([] {
    const mpireq::Region region("compute");
    usleep(100'000);
    MPI_Barrier(MPI_COMM_SELF);
  }).join();
}

SCENARIO(too_many) {
  for (int number = 0; number < 50'000; ++number) {
    const mpireq::Region region(std::to_string(number).c_str());
  }
  for (int depth = 0; depth < 200; ++depth) mpireq_region_begin("0");
  for (int depth = 0; depth < 200; ++depth) mpireq_region_end();
}

int main(int argc, char** argv) { return run_in_world(argc > 1 ? argv[1] : nullptr); }
