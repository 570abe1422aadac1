// Where the buffers of calls lay.
#include "report/format/state_reader.hpp"

namespace mpireq::format {

void StateReader::read_buffers() {
  view_.each<state::Buffer>([&](const auto*, const state::Buffer& record) {
    const KnownSite* known = site(record.site);
    if (!known || record.checksum != record.content_hash()) return;
    Buffer& buffer = report_.buffers.emplace_back(read<Buffer>(record));
    buffer.site = known->index;
    if (record.storage == state::Storage::stack) buffer.frame = frame(record.place);
    const auto file = view_.at(record.place.module);
    if (record.storage == state::Storage::global && file) {
      buffer.module = module(record.place.module, *file);
    }
  });
}

}  // namespace mpireq::format
