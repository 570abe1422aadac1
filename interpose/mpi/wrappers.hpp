// All that the generated wrappers call.
#pragma once

#include "interpose/mpi/collectives.hpp"
#include "interpose/mpi/completion.hpp"
#include "interpose/mpi/inquiries.hpp"
#include "interpose/mpi/lifecycle.hpp"
#include "interpose/mpi/messages.hpp"
#include "interpose/mpi/objects.hpp"
#include "interpose/mpi/operations.hpp"
#include "interpose/mpi/requests.hpp"
#include "interpose/mpi/routing.hpp"
