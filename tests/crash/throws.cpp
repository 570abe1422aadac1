#include <mpi.h>

#include <stdexcept>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  if (argc == 1) throw std::out_of_range("no such cell");  // BLAME
  MPI_Finalize();
}
