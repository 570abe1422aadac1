/* What the request queries answer with. Needs no MPI. C99. */
#ifndef MPIREQ_INFO_H
#define MPIREQ_INFO_H

#include <stddef.h>
#include <stdint.h>

enum {
  MPIREQ_SUCCESS = 0,
  MPIREQ_ERR_NOT_LOADED = 1, /* libmpireq.so is not in this process, or is not tracking it */
  MPIREQ_ERR_ARG = 2         /* an output pointer is NULL */
};

/* Bits. A write to a file or a window sends; a read from one receives. */
enum {
  MPIREQ_DIRECTION_NONE = 0,
  MPIREQ_DIRECTION_SEND = 1,
  MPIREQ_DIRECTION_RECEIVE = 2,
  MPIREQ_DIRECTION_BOTH = 3
};

/* For a request that both sends and receives, peer, tag and bytes are those of the send. */
struct mpireq_info {
  int kind;            /* MPIREQ_KIND_* */
  int flavor;          /* MPIREQ_FLAVOR_* */
  int direction;       /* MPIREQ_DIRECTION_* */
  int active;          /* 1 from its creation or MPI_Start until a wait or test completes it */
  int peer;            /* as passed (MPI_ANY_SOURCE, MPI_PROC_NULL); MPI_UNDEFINED if it has none */
  int tag;             /* as passed (MPI_ANY_TAG); MPI_UNDEFINED if it has none */
  int partitions;      /* 0 unless partitioned */
  int64_t bytes;       /* count times the size of the datatype, over all partitions */
  const char* routine; /* that created it: "MPI_Isend". Never NULL, never to be freed */
};
#ifndef __cplusplus
typedef struct mpireq_info mpireq_info;
#endif

/* Bits of the `how` argument of libmpireq.so's one query function:
 *   int mpireq_query(uint64_t handle, int how, mpireq_info *info, size_t info_size); */
enum {
  MPIREQ_QUERY_FORTRAN = 1, /* the handle is a Fortran integer, not the bits of an MPI_Request */
  MPIREQ_QUERY_DETAILS = 2  /* the caller wants more than the kind and flavor */
};

#endif
