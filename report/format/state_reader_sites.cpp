// Call sites and their stacks.
#include <mpireq/kinds.h>

#include "report/format/state_reader.hpp"

namespace mpireq::format {

void StateReader::read_sites() {
  view_.each<state::Site>([&](const state::Site* address, const state::Site& record) {
    if (record.internal) return;
    sites_.emplace(address, KnownSite{report_.sites.size(), record});
    Site& site = report_.sites.emplace_back();
    site.routine = state::text(record.routine);
    site.truncated = record.truncated;
    if (record.kind != 0) {
      site.kind = mpireq_kind_name(record.kind);
      site.requests.emplace();
    }
    for (std::size_t depth = 0; depth < std::min<std::size_t>(record.depth, 256); ++depth) {
      const auto entry = view_.at(record.frames, depth);
      if (!entry) break;
      site.stack.push_back(frame(*entry));
    }
  });
}

Index StateReader::frame(const state::Frame& record) {
  const auto [known, added] =
      frames_.try_emplace({record.module, record.offset}, report_.frames.size());
  if (!added) return known->second;
  Frame frame{.offset = record.offset};
  if (const auto file = view_.at(record.module)) {
    if (file->function[0] != '\0') {
      frame = {.function = state::text(file->function),
               .file = state::text(file->path),
               .line = record.offset};
    } else {
      frame.module = module(record.module, *file);
    }
  }
  report_.frames.push_back(frame);
  return known->second;
}

Index StateReader::module(const state::Module* address, const state::Module& record) {
  const auto [known, added] = modules_.try_emplace(address, report_.modules.size());
  if (added) {
    Module& file = report_.modules.emplace_back(read<Module>(record));
    if (std::ranges::any_of(file.path, [](unsigned char byte) { return byte > 127; })) {
      for (const unsigned char byte : file.path) file.path_bytes.push_back(byte);
    }
  }
  return known->second;
}

const StateReader::KnownSite* StateReader::site(const state::Site* address) const {
  const auto known = sites_.find(address);
  return known == sites_.end() ? nullptr : &known->second;
}

const StateReader::KnownSite* StateReader::site(const state::SiteStats* address) const {
  const auto known = sites_by_stats_.find(address);
  return known == sites_by_stats_.end() ? nullptr : known->second;
}

void StateReader::convert(const state::Site* from, std::optional<Index>& to) const {
  if (const KnownSite* known = site(from)) to = known->index;
}

}  // namespace mpireq::format
