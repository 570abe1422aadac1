// A replay's messages, in the terms of findings.
#pragma once

#include <string>

#include "report/analyse/matching/transfers.hpp"
#include "report/analyse/replay/events.hpp"

namespace mpireq::analyse::replay {

// Its rank must have a log. It does not name the communicator yet.
matching::Transfers transfers_of(const Setting& setting, const Message& message, bool is_send);

// Its index in the rank's report; none if it was freed long before the end.
std::optional<format::Index> find_communicator(const Rank& rank, std::uint64_t id);

Arguments arguments_of(const Setting& setting, const Message& message, bool is_send);

// "MPI_Send at ring.c:14".
std::string name_call(const Site& site);

}  // namespace mpireq::analyse::replay
