// Leaks a send from a lambda, in a template, in a namespace.
#include <mpi.h>

namespace app {

template <class T>
struct Halo {
  T edge{};

  [[gnu::noinline]] int swap() {
    MPI_Request request = MPI_REQUEST_NULL;
    const auto post = [&]() __attribute__((noinline)) {
      return MPI_Isend(&edge, 1, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD, &request) + 1;  // BLAME
    };
    return post() + 1;  // BLAME
  }
};

}  // namespace app

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  app::Halo<int> halo;
  halo.swap();  // BLAME
  MPI_Finalize();
  return 0;
}
