// One-sided operations with no request, whose buffers are in use until a synchronisation call.
#pragma once

#include "interpose/runtime/function_ref.hpp"
#include "interpose/track/buffers/buffers.hpp"

namespace mpireq::track {

// MPI has accepted the operation. fill() adds its buffers.
void add_one_sided(const Call& call, const Details& details, std::uint64_t window, int target,
                   runtime::FunctionRef<void, Buffers&> fill);

// Before a call that completes them. Once that returns, other ranks may write to a buffer that lies
// in a window. With no `call`, they are only forgotten.
void complete_one_sided(const Call* call, std::uint64_t window, std::optional<int> target);

}  // namespace mpireq::track
