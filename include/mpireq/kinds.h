/* The kinds and flavors of MPI requests. Needs no MPI. C99. */
#ifndef MPIREQ_KINDS_H
#define MPIREQ_KINDS_H

/* The values are fixed: programs and state files hold them. */
enum {
  MPIREQ_KIND_UNKNOWN = 0, /* not a live request */
  MPIREQ_KIND_NULL = 1,
  MPIREQ_KIND_ISEND = 2,
  MPIREQ_KIND_IRECV = 3,
  MPIREQ_KIND_ISENDRECV = 4,
  MPIREQ_KIND_COLLECTIVE = 5,
  MPIREQ_KIND_RMA = 6,
  MPIREQ_KIND_IO = 7,
  MPIREQ_KIND_FLUSH = 8,
  MPIREQ_KIND_PERSISTENT = 9,
  MPIREQ_KIND_PERSISTENT_COLLECTIVE = 10,
  MPIREQ_KIND_PARTITIONED = 11,
  MPIREQ_KIND_GENERALIZED = 12
};

/* A flavor tells which routines a request accepts. */
enum {
  MPIREQ_FLAVOR_UNKNOWN = 0,
  MPIREQ_FLAVOR_NULL = 1,
  MPIREQ_FLAVOR_BASIC = 2,
  MPIREQ_FLAVOR_PERSISTENT = 3,
  MPIREQ_FLAVOR_PARTITIONED = 4,
  MPIREQ_FLAVOR_GENERALIZED = 5
};

/* The name that reports use: "isend", "persistent_collective". Never NULL. */
static inline const char* mpireq_kind_name(int kind) {
  static const char* const names[] = {"unknown",
                                      "null",
                                      "isend",
                                      "irecv",
                                      "isendrecv",
                                      "collective",
                                      "rma",
                                      "io",
                                      "flush",
                                      "persistent",
                                      "persistent_collective",
                                      "partitioned",
                                      "generalized"};
  return names[kind < 0 || kind > MPIREQ_KIND_GENERALIZED ? MPIREQ_KIND_UNKNOWN : kind];
}

static inline const char* mpireq_flavor_name(int flavor) {
  static const char* const names[] = {"unknown",    "null",        "basic",
                                      "persistent", "partitioned", "generalized"};
  return names[flavor < 0 || flavor > MPIREQ_FLAVOR_GENERALIZED ? MPIREQ_FLAVOR_UNKNOWN : flavor];
}

static inline int mpireq_kind_flavor(int kind) {
  switch (kind) {
    case MPIREQ_KIND_NULL:
      return MPIREQ_FLAVOR_NULL;
    case MPIREQ_KIND_ISEND:
    case MPIREQ_KIND_IRECV:
    case MPIREQ_KIND_ISENDRECV:
    case MPIREQ_KIND_COLLECTIVE:
    case MPIREQ_KIND_RMA:
    case MPIREQ_KIND_IO:
    case MPIREQ_KIND_FLUSH:
      return MPIREQ_FLAVOR_BASIC;
    case MPIREQ_KIND_PERSISTENT:
    case MPIREQ_KIND_PERSISTENT_COLLECTIVE:
      return MPIREQ_FLAVOR_PERSISTENT;
    case MPIREQ_KIND_PARTITIONED:
      return MPIREQ_FLAVOR_PARTITIONED;
    case MPIREQ_KIND_GENERALIZED:
      return MPIREQ_FLAVOR_GENERALIZED;
    default:
      return MPIREQ_FLAVOR_UNKNOWN;
  }
}

#endif
