/* Seeded datatypes of every constructor, made of shorts. */
#include <mpi.h>
#include <stdint.h>

static uint64_t random_state;

static int below(int limit) {
  random_state = random_state * 6364136223846793005u + 1442695040888963407u;
  return (int)((random_state >> 33) % (unsigned)limit);
}

static MPI_Datatype array_of(MPI_Datatype part) {
  MPI_Datatype made;
  int sizes[2], subsizes[2], starts[2], ways[2], arguments[2], grid[2];
  int order = below(2) ? MPI_ORDER_C : MPI_ORDER_FORTRAN;
  for (int d = 0; d < 2; d++) {
    sizes[d] = 4 + below(2);
    subsizes[d] = 1 + below(2);
    starts[d] = below(3);
    ways[d] = below(2) ? MPI_DISTRIBUTE_CYCLIC : MPI_DISTRIBUTE_BLOCK;
    arguments[d] = ways[d] == MPI_DISTRIBUTE_CYCLIC && below(2) ? 2 : MPI_DISTRIBUTE_DFLT_DARG;
#if defined MPICH_NUMVERSION && MPICH_NUMVERSION < 40000000
    arguments[d] = MPI_DISTRIBUTE_DFLT_DARG; /* It lays longer cyclic blocks out wrongly. */
#endif
    grid[d] = 1 + below(2);
  }
  if (below(2)) {
    int size = grid[0] * grid[1];
    MPI_Type_create_darray(size, below(size), 2, sizes, ways, arguments, grid, order, part, &made);
    return made;
  }
#if MPI_VERSION >= 4
  if (below(2)) {
    MPI_Count wide[3][2] = {
        {sizes[0], sizes[1]}, {subsizes[0], subsizes[1]}, {starts[0], starts[1]}};
    MPI_Type_create_subarray_c(2, wide[0], wide[1], wide[2], order, part, &made);
    return made;
  }
#endif
  MPI_Type_create_subarray(2, sizes, subsizes, starts, order, part, &made);
  return made;
}

/* Not committed. Its blocks may overlap. */
static MPI_Datatype random_type(int depth) {
  if (depth == 0) return MPI_SHORT;
  MPI_Datatype part = random_type(depth - 1), made;
  MPI_Aint low, extent;
  MPI_Type_get_extent(part, &low, &extent);
  int count = 1 + below(3), length = 1 + below(2), stride = length + below(6);
  int lengths[3], places[3];
  MPI_Aint bytes[3];
  MPI_Datatype types[3] = {part, MPI_SHORT, part};
  for (int i = 0; i < 3; i++) {
    lengths[i] = 1 + below(2);
    places[i] = below(12);
    bytes[i] = places[i] * extent;
  }
  switch (below(12)) {
    case 0:
      MPI_Type_contiguous(count, part, &made);
      break;
    case 1:
      MPI_Type_vector(count, length, stride, part, &made);
      break;
    case 2:
      MPI_Type_create_hvector(count, length, stride * extent + 2, part, &made);
      break;
    case 3:
      MPI_Type_indexed(count, lengths, places, part, &made);
      break;
    case 4:
      MPI_Type_create_hindexed(count, lengths, bytes, part, &made);
      break;
    case 5:
      MPI_Type_create_indexed_block(count, length, places, part, &made);
      break;
    case 6:
      MPI_Type_create_hindexed_block(count, length, bytes, part, &made);
      break;
    case 7:
      MPI_Type_create_struct(count, lengths, bytes, types, &made);
      break;
    case 8:
      MPI_Type_create_resized(part, 0, 2 + 2 * below(8), &made);
      break;
#if MPI_VERSION >= 4
    case 9:
      MPI_Type_vector_c(count, length, stride, part, &made);
      break;
#else
    case 9:
      MPI_Type_dup(part, &made);
      break;
#endif
    default:
      made = array_of(part);
  }
  if (part != MPI_SHORT) MPI_Type_free(&part);
  return made;
}
