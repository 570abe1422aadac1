// Logs the accesses of a rank to the memory of its own windows.
#pragma once

#include <optional>

#include "interpose/track/buffers/footprint.hpp"
#include "interpose/track/event_log.hpp"

namespace mpireq::track {

// Displacements count from `origin`. With no `base`, all of the window's memory is removed.
void add_window_memory(Communicator& window, const void* base, std::int64_t size,
                       const void* origin);
void remove_window_memory(const Communicator& window, std::optional<const void*> base);

// The bytes of the next access, counted from `origin`. Of very many, only the first are logged.
void put_blocks(LogWriter& log, const Footprint& bytes, std::int64_t origin);

// For a buffer of a one-sided operation, as far as it lies in windows.
void put_origin_access(LogWriter& log, const Footprint& bytes, format::AccessKind kind);

// A load or a store. Those of one instruction are joined, until the next entry of the log.
void log_local_access(std::int64_t begin, std::int64_t end, bool writes,
                      std::uintptr_t instruction);

// MPI_Win_sync.
void log_memory_sync();

}  // namespace mpireq::track
