/* Uses MPI only if there is one. */
#include <stdio.h>

int MPI_Init(void) __attribute__((weak));
int MPI_Wait(int first, int second) __attribute__((weak));
int MPI_Finalize(void) __attribute__((weak));

int main(void) {
  if (MPI_Init) {
    printf("%d ", MPI_Init());
    printf("%d ", MPI_Wait(20, 2));
    printf("%d\n", MPI_Finalize());
  } else {
    puts("no MPI");
  }
  return 0;
}
