// The words of the three buffer checks. `call` is where the fault came to light.
#pragma once

#include "interpose/check_mode/use.hpp"

namespace mpireq::check_mode {

void diagnose_modified(const Call& call, const Use& use);
void diagnose_overlap(const Call& call, const Use& use, const Use& earlier);
void diagnose_freed(const state::Site& by, const Use& use);
void diagnose_freed_before_start(const Call& call, const Use& use);
void diagnose_returned(const Call& call, const Use& use);

}  // namespace mpireq::check_mode
