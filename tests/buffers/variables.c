#include <alloca.h>
#include <complex.h>
#include <stdbool.h>
#include <stddef.h>

#include "send.h"

struct Cell {
  int id, kind;
  double mass;
  float at[3];
};

int table[6];
static double ramp[100];
static struct Cell cells[3];
static struct {
  int length;
  int values[];
} flexible = {3, {1, 2, 3}};
static volatile int three = 3;

CASE globals(void) {
  static short counters[4];
  SEND(table, 6, MPI_INT);
  SEND(table, 7, MPI_INT);      // buffer-size
  SEND(&table[4], 3, MPI_INT);  // buffer-size
  SEND(table, 6, MPI_DOUBLE);   // buffer-size
  SEND(table, 6, MPI_FLOAT);    // buffer-type
  SEND(counters, 2, MPI_INT);   // buffer-type
  SEND(table, 25, MPI_BYTE);    // buffer-size
  SEND(&flexible, 4, MPI_INT);
  SEND(flexible.values, 3, MPI_INT);
  for (int i = 0; i < 100; i++) SEND(&ramp[i], 1, MPI_DOUBLE);
  for (int i = 0; i < 100; i++) SEND(&ramp[i], 2, MPI_DOUBLE);  // buffer-size
  for (int i = 1; i < 102; i++) SEND(ramp, i, MPI_DOUBLE);      // buffer-size
}

CASE members(void) {
  MPI_Datatype cell;
  const MPI_Aint places[] = {0, offsetof(struct Cell, mass), offsetof(struct Cell, at)};
  MPI_Type_create_struct(3, (int[]){2, 1, 3}, places,
                         (MPI_Datatype[]){MPI_INT, MPI_DOUBLE, MPI_FLOAT}, &cell);
  MPI_Type_commit(&cell);
  SEND(cells, 3, cell);
  SEND(cells, 4, cell);  // buffer-size
  SEND(&cells[1].id, 2, MPI_INT);
  SEND(&cells[1].id, sizeof *cells, MPI_CHAR);
  SEND(cells, sizeof cells / 8, MPI_DOUBLE);
  SEND(&cells[1].mass, 1, MPI_DOUBLE);
  SEND(&cells[1].mass, 1, MPI_LONG);  // buffer-type
  SEND(cells[2].at, 3, MPI_INT);      // buffer-type
  SEND(cells[2].at, 5, MPI_FLOAT);    // buffer-size
  MPI_Type_free(&cell);
}

CASE send_ints(const int* values, int count) { SEND(values, count, MPI_INT); }  // buffer-size

CASE locals(void) {
  int few[4] = {0};
  double one = 1;
  double* pointer = ramp;
  MPI_Request request;
  SEND(few, 4, MPI_INT);
  SEND(few, 5, MPI_INT);          // buffer-size
  SEND(&one, 1, MPI_FLOAT);       // buffer-type
  SEND(&pointer, 9, MPI_DOUBLE);  // buffer-size
  send_ints(few, 4);
  send_ints(few, 6);
  post();
  // The seventh argument is pushed, which moves the stack pointer.
  MPI_Isend(few, 5, MPI_INT, 0, 0, SELF, &request);  // buffer-size
  MPI_Wait(&request, IGNORE);
  finish();
}

CASE realigned(void) {
  _Alignas(64) double wide[8] = {0};
  int other[2] = {0};
  SEND(wide, 8, MPI_DOUBLE);
  SEND(other, 2, MPI_INT);
}

__attribute__((always_inline)) static inline void inlined(void) {
  float pair[2] = {0};
  SEND(pair, 3, MPI_FLOAT);  // buffer-size
}

CASE calls_inlined(void) { inlined(); }

CASE shared_slots(int which) {
  int late;
  {
    double large[64] = {0};
    SEND(large, 64, MPI_DOUBLE);
  }
  { SEND(((double[80]){1, 2}), 80, MPI_DOUBLE); }
  if (which) {
    int small[16];
    SEND(small, which ? 16 : 32, MPI_INT);
  } else {
    int twice[32];
    SEND(twice, which ? 16 : 32, MPI_INT);
  }
  late = which;
  SEND(&late, 1, MPI_INT);
}

CASE temporary_before_variable(void) {
  int late[8];
  { SEND(((double[40]){1, 2}), 40, MPI_DOUBLE); }
  SEND(late, 8, MPI_INT);
}

CASE alike_types(void) {
  long wide = 0;
  unsigned natural = 0;
  enum { red } colour = red;
  bool truth = true;
  double complex number = 0;
  _Alignas(8) char raw[16] = {0};
  union {
    int i;
    double d;
  } either = {0};
  void* address = &wide;
  SEND(&wide, 1, MPI_LONG_LONG);
  SEND(&wide, 1, MPI_UINT64_T);
  SEND(&wide, 8, MPI_CHAR);
  SEND(&natural, 1, MPI_INT);
  SEND(&colour, 1, MPI_INT);
  SEND(&truth, 1, MPI_CHAR);
  SEND(&number, 2, MPI_DOUBLE);
  SEND(ramp, 2, MPI_C_DOUBLE_COMPLEX);
  SEND(raw, 2, MPI_DOUBLE);
  SEND(&either, 1, MPI_DOUBLE);
  SEND(&address, 1, MPI_AINT);
  SEND(table, 3, MPI_2INT);
  SEND(ramp, 3, MPI_BYTE);
}

CASE varying_sizes(int count) {
  int fixed[2] = {0};
  double varying[count];
  SEND(varying, count, MPI_DOUBLE);
  SEND(alloca(8 * count), count, MPI_DOUBLE);
  SEND(fixed, 2, MPI_INT);
  SEND(fixed, 3, MPI_INT);  // buffer-size
}

CASE datatypes(void) {
  int first = 0, second = 0;
  MPI_Datatype both = two_ints(&first, &first, &second), absolute = two_ints(0, &first, table);
  MPI_Datatype column;
  MPI_Type_vector(3, 1, 2, MPI_INT, &column);
  MPI_Type_commit(&column);
  SEND(&first, 1, both);
  SEND(MPI_BOTTOM, 1, absolute);
  SEND(&table[1], 1, column);
  SEND(&table[2], 1, column);  // buffer-size
  SEND(ramp, 1, column);       // buffer-type
  MPI_Send(table, 99, MPI_DOUBLE, MPI_PROC_NULL, 0, SELF);
  MPI_Type_free(&both);
  MPI_Type_free(&absolute);
  MPI_Type_free(&column);
}

int main(void) {
  MPI_Init(NULL, NULL);
  globals();
  members();
  locals();
  realigned();
  calls_inlined();
  shared_slots(three);
  shared_slots(three - 3);
  temporary_before_variable();
  alike_types();
  varying_sizes(three * 10);
  datatypes();
  return MPI_Finalize();
}
