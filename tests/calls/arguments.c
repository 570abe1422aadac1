/* Bad arguments, and their near misses. marked.py explains the comments. */
#include "tests/support/scenario.h"

#define SELF MPI_COMM_SELF
#define IGNORE MPI_STATUS_IGNORE

static int in[64], out[64], number;
static double reals[8], sums[8];
static MPI_Request request;
static MPI_Datatype type;
static MPI_Comm made;
static MPI_Group group, part;

static void return_errors(void) {
  MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
  MPI_Comm_set_errhandler(SELF, MPI_ERRORS_RETURN);
}

static MPI_Datatype column(void) {
  MPI_Datatype result;
  MPI_Type_vector(2, 1, 2, MPI_INT, &result);
  return result;
}

static void add(void* from, void* to, int* count, MPI_Datatype* unused) {}

SCENARIO(messages) {
  return_errors();
  /* WARNING: count = -3, which is negative */
  MPI_Send(out, -3, MPI_INT, 0, 0, WORLD);
  /* WARNING: dest = 1, but MPI_COMM_WORLD */
  MPI_Send(out, 1, MPI_INT, 1, 0, WORLD);
  /* WARNING: which is MPI_ANY_SOURCE */
  MPI_Send(out, 1, MPI_INT, MPI_ANY_SOURCE, 0, WORLD);
  /* WARNING: which is negative */
  MPI_Send(out, 1, MPI_INT, 0, MPI_ANY_TAG, WORLD);
  /* WARNING: null pointer for buf, with 8 */
  MPI_Send(NULL, 2, MPI_INT, 0, 0, WORLD);
  /* WARNING: datatype = MPI_DATATYPE_NULL */
  MPI_Send(out, 1, MPI_DATATYPE_NULL, 0, 0, WORLD);
  /* WARNING: comm = MPI_COMM_NULL */
  MPI_Send(out, 1, MPI_INT, 0, 0, MPI_COMM_NULL);
  /* WARNING: that is not committed */
  MPI_Send(out, 1, column(), 0, 0, WORLD);
  /* WARNING: source = 7 */
  MPI_Recv(in, 1, MPI_INT, 7, 0, WORLD, IGNORE);
  /* WARNING: tag = -9 */
  MPI_Iprobe(0, -9, WORLD, &number, IGNORE);
  /* WARNING: null pointer for request */
  MPI_Irecv(in, 1, MPI_INT, 0, 0, WORLD, NULL);
  /* WARNING: count = -1 */
  MPI_Waitall(-1, &request, MPI_STATUSES_IGNORE);
  /* WARNING: null pointer for rank */
  MPI_Comm_rank(WORLD, NULL);
  /* WARNING: comm = MPI_COMM_NULL */
  MPI_Comm_size(MPI_COMM_NULL, &number);
  /* WARNING: that is not committed */
  MPI_Pack(out, 1, column(), in, 64, &number, WORLD);
  /* WARNING: MPI_KEYVAL_INVALID */
  MPI_Comm_delete_attr(WORLD, MPI_KEYVAL_INVALID);
}

/* The site has had correct calls, so that the wrong one comes by the fast path. */
#define LAST(wrong, right) (round == 999 ? (wrong) : (right))
SCENARIO(after_many_correct_calls) {
  return_errors();
  for (int round = 0; round < 1000; ++round) {
    const int peer = LAST(3, MPI_PROC_NULL);
    /* WARNING: count = -1 */
    MPI_Send(out, LAST(-1, round), MPI_INT, MPI_PROC_NULL, 0, WORLD);
    /* WARNING: tag = -5 */
    MPI_Send(out, 1, MPI_INT, MPI_PROC_NULL, LAST(-5, round), WORLD);
    /* WARNING: dest = 3 */
    MPI_Send(out, 1, MPI_INT, peer, 0, WORLD);
    /* WARNING: source = 1 */
    MPI_Iprobe(LAST(1, 0), 0, WORLD, &number, IGNORE);
    /* WARNING: root = 1 */
    MPI_Bcast(in, 1, MPI_INT, LAST(1, 0), WORLD);
    /* BAD: the same buffer */
    MPI_Scan(LAST(in, out), in, 1, MPI_INT, MPI_SUM, WORLD);
  }
}

SCENARIO(while_the_profile_is_paused) {
  MPI_Request none = MPI_REQUEST_NULL;
  return_errors();
  MPI_Pcontrol(0);
  MPI_Barrier(WORLD);
  /* BAD: flag */
  MPI_Test(&none, NULL, IGNORE);
}

SCENARIO(collectives) {
  const int counts[2] = {2, 2}, close[2] = {0, 1}, apart[2] = {0, 2}, minus[2] = {-1, -1};
  return_errors();
  /* WARNING: root = 2 */
  MPI_Bcast(in, 1, MPI_INT, 2, WORLD);
  /* WARNING: op = MPI_OP_NULL */
  MPI_Allreduce(out, in, 1, MPI_INT, MPI_OP_NULL, WORLD);
  /* BAD: not defined for MPI_DOUBLE */
  MPI_Allreduce(reals, sums, 1, MPI_DOUBLE, MPI_BAND, WORLD);
  /* BAD: not defined for MPI_INT */
  MPI_Allreduce(out, in, 1, MPI_INT, MPI_MAXLOC, WORLD);
  /* WARNING: defined for MPI_CHAR */
  MPI_Allreduce(out, in, 1, MPI_CHAR, MPI_SUM, WORLD);
  /* BAD: op = MPI_REPLACE */
  MPI_Allreduce(out, in, 1, MPI_INT, MPI_REPLACE, WORLD);
  /* BAD: has no topology */
  MPI_Neighbor_allgather(out, 1, MPI_INT, in, 1, MPI_INT, SELF);
  /* ERROR: that of rank 0 has 2 elements from 0, and that of rank 1 starts at 1 */
  MPI_Allgatherv(out, 2, MPI_INT, in, counts, close, MPI_INT, WORLD);
  /* WARNING: sendcounts[0] = -1 */
  MPI_Alltoallv(out, minus, apart, MPI_INT, in, counts, apart, MPI_INT, WORLD);
  /* WARNING: recvtype, a datatype that is not committed */
  MPI_Alltoallv(out, counts, apart, MPI_INT, in, counts, apart, column(), WORLD);
}

SCENARIO(constructors) {
  const int sizes[1] = {4}, parts[1] = {3}, starts[1] = {2}, lengths[2] = {1, -2}, ones[2] = {1, 1};
  const int no[2] = {0, 0};
  int dims[2] = {4, 0};
  const MPI_Aint places[2] = {0, 8};
  const MPI_Datatype types[2] = {MPI_INT, MPI_DATATYPE_NULL};
  MPI_File file;
  MPI_Comm line, world = WORLD;
  MPI_Op sum = MPI_SUM;
  return_errors();
  MPI_Comm_group(WORLD, &group);
  /* WARNING: count = -1 */
  MPI_Type_contiguous(-1, MPI_INT, &type);
  /* WARNING: oldtype = MPI_DATATYPE_NULL */
  MPI_Type_vector(2, 1, 2, MPI_DATATYPE_NULL, &type);
  /* WARNING: blocklengths[1] = -2 */
  MPI_Type_indexed(2, lengths, ones, MPI_INT, &type);
  /* WARNING: array_of_types[1] = MPI_DATATYPE_NULL */
  MPI_Type_create_struct(2, ones, places, types, &type);
  /* BAD: reach past array_of_sizes[0] = 4 */
  MPI_Type_create_subarray(1, sizes, parts, starts, MPI_ORDER_C, MPI_INT, &type);
  /* WARNING: rank 1 in ranks[0] */
  MPI_Group_incl(group, 1, ones, &part);
  /* WARNING: nnodes = 6 */
  MPI_Dims_create(6, 2, dims);
  /* WARNING: dims for 4 processes */
  MPI_Cart_create(WORLD, 1, sizes, no, 0, &made);
  /* WARNING: no Cartesian topology */
  MPI_Cartdim_get(WORLD, &number);
  /* BAD: not an intercommunicator */
  MPI_Comm_remote_size(WORLD, &number);
  MPI_Cart_create(WORLD, 1, ones, no, 0, &line);
  /* WARNING: coords[0] = 1 */
  MPI_Cart_rank(line, ones, &number);
  /* BAD: sources[0] = 4 */
  MPI_Dist_graph_create_adjacent(WORLD, 1, sizes, ones, 0, no, ones, MPI_INFO_NULL, 0, &made);
  /* WARNING: has MPI_MODE_RDONLY with MPI_MODE_CREATE */
  MPI_File_open(SELF, "data", MPI_MODE_RDONLY | MPI_MODE_CREATE, MPI_INFO_NULL, &file);
  /* WARNING: info = MPI_INFO_NULL */
  MPI_Info_set(MPI_INFO_NULL, "key", "value");
  type = MPI_INT;
  /* WARNING: MPI_INT, which is predefined */
  MPI_Type_free(&type);
  /* WARNING: MPI_SUM, which is predefined */
  MPI_Op_free(&sum);
  /* WARNING: MPI_COMM_WORLD, which is predefined */
  MPI_Comm_free(&world);
}

SCENARIO(one_buffer_in_an_exchange) {
  /* ERROR: the same buffer for sendbuf and recvbuf */
  MPI_Sendrecv(in, 1, MPI_INT, 0, 0, in, 1, MPI_INT, 0, 0, WORLD, IGNORE);
}

SCENARIO(overlap_in_a_reduction) {
  /* ERROR: buffers that overlap */
  MPI_Allreduce(in, in + 1, 2, MPI_INT, MPI_SUM, WORLD);
}

SCENARIO(own_block_in_an_allgather) {
  /* ERROR: for sendbuf and recvbuf */
  MPI_Allgather(in + rank, 1, MPI_INT, in, 1, MPI_INT, WORLD);
}

SCENARIO(own_block_in_a_gatherv) {
  const int count = 2, place = 4;
  /* ERROR: buffers that overlap for sendbuf and recvbuf */
  MPI_Gatherv(in + 4, 2, MPI_INT, in, &count, &place, MPI_INT, 0, WORLD);
}

SCENARIO(nowhere_to_scatter_to) {
  const int count = 2;
  /* ERROR: a null pointer for recvbuf */
  MPI_Reduce_scatter(out, NULL, &count, MPI_INT, MPI_SUM, WORLD);
}

SCENARIO(in_place_away_from_the_root) {
  /* ERROR: only the root may pass */
  MPI_Reduce(MPI_IN_PLACE, in, 1, MPI_INT, MPI_SUM, 0, WORLD);
}

SCENARIO(fatal_in_a_constructor) {
  /* ERROR: count = -1 */
  MPI_Type_contiguous(-1, MPI_INT, &type);
}

SCENARIO(correct) {
  const int counts[2] = {2, 2}, reversed[2] = {2, 0}, none[2] = {0, 0}, one = 1;
  const int peer = 1 - rank;
  MPI_Datatype absolute, holes = column(), copy;
  MPI_Aint address;
  MPI_Op own;
  MPI_Comm across;
  int* bound;
  long long wide = 0;
  unsigned char small = 0;
  MPI_Comm_get_attr(WORLD, MPI_TAG_UB, &bound, &number);
  MPI_Sendrecv(out, 1, MPI_INT, peer, *bound, in, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD,
               IGNORE);
  MPI_Sendrecv(NULL, 0, MPI_INT, peer, 0, NULL, 0, MPI_INT, peer, 0, WORLD, IGNORE);
  MPI_Sendrecv(in, 1, MPI_INT, rank ? 0 : MPI_PROC_NULL, 0, in, 1, MPI_INT,
               rank ? MPI_PROC_NULL : 1, 0, WORLD, IGNORE);
  MPI_Type_commit(&holes);
  MPI_Type_dup(holes, &copy);
  MPI_Sendrecv(in, 1, copy, peer, 0, in + 1, 1, holes, peer, 0, WORLD, IGNORE);
  MPI_Get_address(in, &address);
  MPI_Type_create_hindexed(1, &one, &address, MPI_INT, &absolute);
  MPI_Type_commit(&absolute);
  MPI_Bcast(MPI_BOTTOM, 1, absolute, 0, WORLD);

  MPI_Reduce(rank ? out : MPI_IN_PLACE, rank ? NULL : in, 1, MPI_INT, MPI_SUM, 0, WORLD);
  MPI_Reduce(in, rank ? in : out, 1, MPI_INT, MPI_SUM, 0, WORLD);
  MPI_Allreduce(in, in + 2, 2, MPI_INT, MPI_BXOR, WORLD);
  MPI_Allreduce(out, in, 1, MPI_2INT, MPI_MINLOC, WORLD);
  MPI_Allreduce(MPI_IN_PLACE, &wide, 1, MPI_LONG_LONG_INT, MPI_SUM, WORLD);
  MPI_Allreduce(MPI_IN_PLACE, &small, 1, MPI_UNSIGNED_CHAR, MPI_MAX, WORLD);
  MPI_Op_create(add, 1, &own);
  MPI_Allreduce(out, in, 1, holes, own, WORLD);
  MPI_Gather(out, 1, MPI_INT, rank ? NULL : in, rank ? -1 : 1, rank ? MPI_DATATYPE_NULL : MPI_INT,
             0, WORLD);
  MPI_Scatter(out, 1, MPI_INT, rank ? in : MPI_IN_PLACE, rank ? 1 : -1, MPI_INT, 0, WORLD);
  MPI_Gatherv(out, 2, MPI_INT, in, rank ? NULL : counts, rank ? NULL : reversed, MPI_INT, 0, WORLD);
  MPI_Alltoallv(out, none, none, MPI_INT, in, none, none, MPI_INT, WORLD);
  MPI_Scatterv(out, counts, none, MPI_INT, in, 2, MPI_INT, 0, WORLD);

  MPI_Intercomm_create(SELF, 0, WORLD, peer, 5, &across);
  MPI_Bcast(in, 1, MPI_INT, rank ? 0 : MPI_ROOT, across);
  MPI_Reduce(out, rank ? NULL : in, 1, MPI_INT, MPI_SUM, rank ? 0 : MPI_ROOT, across);
  MPI_Comm_split(WORLD, MPI_UNDEFINED, 0, &made);
  MPI_Comm_group(WORLD, &group);
  MPI_Group_incl(group, 0, none, &part);
  MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_RETURN);
  number = 32;
  MPI_Unpack(in, 64, &number, in + 1, 4, MPI_INT, WORLD);
  MPI_Waitall(0, NULL, MPI_STATUSES_IGNORE);

  MPI_Group_free(&part);
  MPI_Group_free(&group);
  MPI_Comm_free(&across);
  MPI_Op_free(&own);
  MPI_Type_free(&absolute);
  MPI_Type_free(&holes);
  MPI_Type_free(&copy);
}

int main(int argc, char** argv) { return run_in_world(argv[1]); }
