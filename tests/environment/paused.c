/* Waits for a file "go", takes a snapshot and ends: without MPI_Finalize if it has an argument. */
#include <mpi.h>
#include <unistd.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  while (access("go", F_OK) != 0) usleep(20000);
  MPI_Pcontrol(3);
  return argc > 1 ? 0 : MPI_Finalize();
}
