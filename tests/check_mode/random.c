/* random FIRST COUNT valid|faulty: runs the request programs of COUNT seeds, one after another.
 *
 * All buffers lie in one small arena, so that they interleave closely. MPI_Unpack tells which bytes
 * each covers. Every rank runs the same program, with the next rank as its peer. A faulty program
 * has one fault planted, and rank 0 prints how many there were of each kind. */
#include "random_types.h"
#include "tests/support/scenario.h"

enum { ARENA = 1024, SLOTS = 12, STEPS = 40 };
enum { MODIFIED, OVERLAP, FREED, RETURNED, STALE, TWICE, LEAK, FAULTS };

typedef struct {
  char* at;
  char covers[ARENA];
} Buffer;

/* A send and a receive, or one collective that does both. */
typedef struct {
  int active, persistent, count, size;
  MPI_Datatype type;
  Buffer in, out;
  char sent[ARENA];
  MPI_Request requests[2];
} Transfer;

static _Alignas(16) char arena[ARENA];
static int readers[ARENA], writers[ARENA];
static Transfer transfers[SLOTS];
static int next, previous, faulty, planted[FAULTS];
static MPI_Request spent = MPI_REQUEST_NULL;

static int place(Buffer* buffer, const Transfer* t) {
  static char ones[ARENA];
  MPI_Aint low, extent, true_extent;
  MPI_Type_get_extent(t->type, &low, &extent);
  MPI_Type_get_true_extent(t->type, &low, &true_extent);
  MPI_Aint room = ARENA - (low + true_extent + (t->count - 1) * extent);
  if (room < 2 || t->size > ARENA) return 0;
  int offset = 2 * below((int)(room < 200 ? room : 200) / 2), position = 0, covered = 0;
  memset(ones, 1, ARENA);
  memset(buffer->covers, 0, ARENA);
  MPI_Unpack(ones, t->size, &position, buffer->covers + offset, t->count, t->type, WORLD);
  for (int i = 0; i < ARENA; i++) covered += buffer->covers[i];
  buffer->at = arena + offset;
  return covered == t->size;
}

static int meets(const Buffer* buffer, const int* users) {
  for (int i = 0; i < ARENA; i++)
    if (buffer->covers[i] && users[i]) return 1;
  return 0;
}

static void account(const Buffer* buffer, int* users, int change) {
  for (int i = 0; i < ARENA; i++) users[i] += buffer->covers[i] * change;
}

static void choose_type(Transfer* t) {
  t->type = random_type(1 + below(2));
  MPI_Type_commit(&t->type);
  MPI_Type_size(t->type, &t->size);
  t->count = 1 + below(2);
  t->size *= t->count;
}

static int claim(Transfer* t) {
  if (meets(&t->in, readers) || meets(&t->in, writers)) return 0;
  account(&t->in, writers, 1);
  if (meets(&t->out, writers)) return account(&t->in, writers, -1), 0;
  account(&t->out, readers, 1);
  int position = 0;
  MPI_Pack(t->out.at, t->count, t->type, t->sent, ARENA, &position, WORLD);
  return t->active = 1;
}

static void post(Transfer* t, int tag) {
  if (t->persistent) {
    if (claim(t)) MPI_Startall(2, t->requests);
    return;
  }
  choose_type(t);
  int found = 0;
  for (int tries = 0; tries < 6 && !found; tries++)
    found = place(&t->in, t) && place(&t->out, t) && claim(t);
  if (!found) return (void)MPI_Type_free(&t->type);
  MPI_Request* r = t->requests;
  r[1] = MPI_REQUEST_NULL;
  int how = below(5);
  if (how == 0) {
    MPI_Iallgather(t->out.at, t->count, t->type, t->in.at, t->count, t->type, MPI_COMM_SELF, r);
  } else if (how == 1) {
    t->persistent = 1;
    MPI_Recv_init(t->in.at, t->count, t->type, previous, tag, WORLD, &r[0]);
    MPI_Send_init(t->out.at, t->count, t->type, next, tag, WORLD, &r[1]);
    MPI_Start(&r[0]);
    MPI_Start(&r[1]);
  } else {
    MPI_Irecv(t->in.at, t->count, t->type, previous, tag, WORLD, &r[0]);
    (how == 2 ? MPI_Issend : MPI_Isend)(t->out.at, t->count, t->type, next, tag, WORLD, &r[1]);
  }
}

static void drain(int count, MPI_Request* r) {
  int index = 0, done = 0, list[2 * SLOTS];
  MPI_Status s[2 * SLOTS];
  switch (below(8)) {
    case 0:
      MPI_Waitall(count, r, s);
      break;
    case 1:
      while (!done) MPI_Testall(count, r, &done, s);
      break;
    case 2:
      while (index != MPI_UNDEFINED) MPI_Waitany(count, r, &index, s);
      break;
    case 3:
      while (!done || index != MPI_UNDEFINED) MPI_Testany(count, r, &index, &done, s);
      break;
    case 4:
      while (done != MPI_UNDEFINED) MPI_Waitsome(count, r, &done, list, s);
      break;
    case 5:
      while (done != MPI_UNDEFINED) MPI_Testsome(count, r, &done, list, s);
      break;
    case 6:
      while (count > 0) MPI_Wait(&r[--count], MPI_STATUS_IGNORE);
      break;
    default:
      for (; index < count; index += done) MPI_Test(&r[index], &done, s);
  }
}

static void retire(Transfer* t) {
  for (int i = 0; t->persistent && i < 2; i++) MPI_Request_free(&t->requests[i]);
  t->persistent = 0;
  MPI_Type_free(&t->type);
}

/* Through copies of the handles. */
static void complete(unsigned chosen) {
  MPI_Request copies[2 * SLOTS];
  Transfer* owners[SLOTS];
  int count = 0;
  for (int slot = 0; slot < SLOTS; slot++) {
    if (!transfers[slot].active || !(chosen >> slot & 1)) continue;
    memcpy(&copies[2 * count], transfers[slot].requests, sizeof transfers[slot].requests);
    owners[count++] = &transfers[slot];
  }
  if (count > 0) drain(2 * count, copies);
  while (count-- > 0) {
    Transfer* t = owners[count];
    char got[ARENA];
    int position = 0;
    MPI_Pack(t->in.at, t->count, t->type, got, ARENA, &position, WORLD);
    REQUIRE(faulty || memcmp(got, t->sent, t->size) == 0);
    REQUIRE((copies[2 * count] != MPI_REQUEST_NULL) == t->persistent);
    if (!t->persistent) spent = t->requests[0];
    account(&t->in, writers, -1);
    account(&t->out, readers, -1);
    t->active = 0;
    if (!t->persistent || below(3) == 0) retire(t);
  }
}

/* A receive that nothing matches, so that it changes no byte. */
static int receive_over_others(void) {
  static Transfer t;
  choose_type(&t);
  int done = place(&t.in, &t) && (meets(&t.in, readers) || meets(&t.in, writers));
  if (done) {
    MPI_Irecv(t.in.at, t.count, t.type, previous, SLOTS + 1, WORLD, t.requests);
    MPI_Cancel(t.requests);
    MPI_Wait(t.requests, MPI_STATUS_IGNORE);
  }
  MPI_Type_free(&t.type);
  return done;
}

static __attribute__((noinline)) void send_local(MPI_Request* request) {
  short local[8] = {0};
  MPI_Isend(local, 8, MPI_SHORT, next, SLOTS, WORLD, request);
}

/* With `wrong`, the buffer goes before the request does. */
static void send_short_lived(int on_stack, int wrong) {
  short in[8], *out = calloc(8, sizeof *out);
  MPI_Request r[2];
  MPI_Irecv(in, 8, MPI_SHORT, previous, SLOTS, WORLD, &r[0]);
  if (on_stack && wrong)
    send_local(&r[1]);
  else
    MPI_Isend(out, 8, MPI_SHORT, next, SLOTS, WORLD, &r[1]);
  if (!on_stack && wrong) free(out), out = NULL;
  drain(2, r);
  free(out);
}

/* Returns 0 if the program gives no occasion yet. */
static int plant(int fault) {
  MPI_Request r[2];
  MPI_Status statuses[2];
  int byte = below(ARENA);
  switch (fault) {
    case MODIFIED:
      while (byte > 0 && readers[byte] != 1) byte--;
      if (readers[byte] != 1) return 0;
      arena[byte] ^= (char)(1 << below(8));
      return 1;
    case OVERLAP:
      return receive_over_others();
    case FREED:
    case RETURNED:
      return send_short_lived(fault == RETURNED, 1), 1;
    case STALE:
      if (spent == MPI_REQUEST_NULL) return 0;
      r[0] = spent;
      MPI_Wait(r, statuses);
      return 1;
    case TWICE:
      MPI_Irecv(arena, 1, MPI_CHAR, MPI_PROC_NULL, 0, WORLD, &r[0]);
      r[1] = r[0];
      MPI_Waitall(2, r, statuses);
      return 1;
    default:
      return MPI_Isend(arena, 1, MPI_CHAR, MPI_PROC_NULL, 0, WORLD, r), 1;
  }
}

static void run(int seed) {
  random_state = (uint64_t)seed * 0x9e3779b97f4a7c15u;
  int fault = seed % FAULTS, due = faulty ? below(STEPS / 2) : -1;
  for (int step = 0; step < STEPS; step++) {
    int slot = below(SLOTS), action = below(10);
    if (action < 7 && !transfers[slot].active) post(&transfers[slot], slot);
    if (action == 7) {
      const int half = below(1 << SLOTS);
      complete((unsigned)(half & below(1 << SLOTS)));
    }
    if (action == 8) send_short_lived(0, 0);
    for (int i = 0; action == 9 && i < ARENA; i++)
      if (!readers[i] && !writers[i]) arena[i] = (char)below(256);
    if (due >= 0 && step >= due && plant(fault)) due = -1, planted[fault]++;
  }
  complete(~0u);
  for (int slot = 0; slot < SLOTS; slot++)
    if (transfers[slot].persistent) retire(&transfers[slot]);
}

int main(int argc, char** argv) {
  start_world(NULL);
  next = (rank + 1) % size, previous = (rank + size - 1) % size;
  faulty = strcmp(argv[3], "faulty") == 0;
  for (int i = 0; i < atoi(argv[2]); i++) run(atoi(argv[1]) + i);
  if (rank == 0) {
    printf(
        "{\"buffer-modified\": %d, \"buffer-overlap\": %d, \"buffer-freed\": %d, "
        "\"stale-handle\": %d, \"leak\": %d}\n",
        planted[MODIFIED], planted[OVERLAP], planted[FREED] + planted[RETURNED],
        planted[STALE] + planted[TWICE], planted[LEAK]);
  }
  return MPI_Finalize();
}
