// All that the layer's generated wrappers call. Each has the name of the tracker's handler.
#pragma once

#include "interpose/check_mode/layer.hpp"
#include "interpose/mpi/wrappers.hpp"

namespace mpireq::check_mode {

// operations.cpp
int message(Call& call, const mpi::Message& arguments, Forward forward);
inline constexpr auto partitioned = message, exchange = message, probe = message,
                      matched_receive = message;
int collective(Call& call, const mpi::Collective& arguments, Forward forward);
int operation(Call& call, const mpi::Operation& arguments, Forward forward);
int derive(Call& call, const mpi::Derivation& arguments, Forward forward);

// requests.cpp. MPI is given the handles that `arguments` holds by then.
int complete_all(Call& call, mpi::Requests& arguments, Forward forward);
inline constexpr auto complete_any = complete_all, complete_some = complete_all;
int start(Call& call, mpi::Requests& arguments, Forward forward);
int free_request(Call& call, mpi::Requests& arguments, Forward forward);
int cancel(Call& call, mpi::Requests& arguments, Forward forward);
int inspect(Call& call, mpi::Inquiry& arguments, Forward forward);
int ask_complete(Call& call, mpi::Inquiry& arguments, Forward forward);
int make_ready(Call& call, mpi::Inquiry& arguments, Forward forward);
int ask_arrived(Call& call, mpi::Inquiry& arguments, Forward forward);
int mark_complete(Call& call, mpi::Inquiry& arguments, Forward forward);

// layout.cpp
int free_datatype(Call& call, const mpi::TypeChange& arguments, Forward forward);

// identity.cpp
int finalize(Call& call, const mpi::Lifecycle& arguments, Forward forward);

}  // namespace mpireq::check_mode
