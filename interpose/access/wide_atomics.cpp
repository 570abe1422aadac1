// Apart from the rest, since they need libatomic. So does any program that uses them.
#include "interpose/access/atomics.hpp"

MPIREQ_ATOMICS(128, __uint128_t)  // NOLINT(bugprone-reserved-identifier)
