/* What serial builds have in place of MPI, with signatures of its own. */
int MPI_Init(void) { return 11; }
int MPI_Wait(int first, int second) { return first + second; }
int MPI_Finalize(void) { return 33; }
