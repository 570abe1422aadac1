#include "report/symbolize/symbolizer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "report/symbolize/frames.hpp"
#include "report/symbolize/names.hpp"

namespace mpireq::symbolize {

Symbolizer::Module& Symbolizer::module_of(const format::Module& recorded) {
  const std::string identity =
      recorded.build_id.empty()
          ? fmt::format("{} {} {}", recorded.path, recorded.size, recorded.modified_unix_ns)
          : recorded.build_id;
  const auto [entry, is_new] = modules_.try_emplace(identity);
  if (is_new) entry->second = {identity, recorded};
  return entry->second;
}

Stack Symbolizer::intern(const std::vector<Location>& locations) {
  Stack stack;
  for (const Location& one : locations) {
    const Key key{one.function, one.path,    one.line,  one.module,
                  one.offset,   one.inlined, one.source};
    stack.push_back(&locations_.try_emplace(key, one).first->second);
  }
  return stack;
}

std::vector<Location> Symbolizer::look_up(Module& module, std::uint64_t offset) {
  const Address address{module.identity, offset};
  const auto saved = saved_.frames.find(address);
  const bool was_saved = saved != saved_.frames.end();
  // Without a line, try again: debug information may have been installed since.
  if (was_saved && saved->second.front().line != 0) return learnt_.frames[address] = saved->second;
  if (!module.binary) module.binary = std::make_unique<Binary>(module.recorded);
  if (was_saved && !module.binary->usable()) return learnt_.frames[address] = saved->second;
  if (!module.binary->usable() && on_missing_file) {
    std::exchange(on_missing_file, nullptr)();
    return look_up(module, offset);
  }

  auto locations = module.binary->locate(offset);
  for (Location& location : locations) {
    location.module_path = module.recorded.path;
    location.module = base_name(module.recorded.path);
    if (location.line == 0) location.offset = offset;
    location.runtime = location.runtime || is_start_up(location);
    sources_.quote(location, module.binary->built_unix_ns());
  }
  if (module.binary->usable()) learnt_.frames[address] = locations;
  return locations;
}

const Stack& Symbolizer::machine_frame(Module& module, std::uint64_t offset) {
  Stack& stack = module.frames[offset];
  if (stack.empty()) stack = intern(look_up(module, offset));
  return stack;
}

// A frame of Python, or of machine code that lies in no file.
const Stack& Symbolizer::script_frame(const format::Frame& frame,
                                      const format::RankReport& report) {
  const Address address{fmt::format("{} {} {}", report.run, frame.file, frame.function),
                        frame.line != 0 ? frame.line : frame.offset};
  Stack& stack = script_frames_[address];
  if (!stack.empty()) return stack;
  if (const auto saved = saved_.frames.find(address); saved != saved_.frames.end()) {
    return stack = intern(learnt_.frames[address] = saved->second);
  }
  Location location{.function = frame.function,
                    .file = frame.file,
                    .line = frame.line,
                    .path = frame.file,
                    .offset = frame.offset};
  sources_.quote(location, report.start_unix_ns);
  return stack = intern(learnt_.frames[address] = {location});
}

std::vector<Stack> Symbolizer::stacks(const format::RankReport& report) {
  std::vector<Module*> modules;
  modules.reserve(report.modules.size());
  for (const auto& recorded : report.modules) modules.push_back(&module_of(recorded));

  std::vector<const Stack*> frames;
  frames.reserve(report.frames.size());
  for (const auto& frame : report.frames) {
    frames.push_back(frame.module ? &machine_frame(*modules[*frame.module], frame.offset)
                                  : &script_frame(frame, report));
  }

  std::vector<Stack> result;
  result.reserve(report.sites.size() + report.stacks.size());
  const auto add = [&](const std::vector<format::Index>& indexes) -> Stack& {
    Stack& stack = result.emplace_back();
    stack.reserve(indexes.size());
    for (const auto index : indexes) {
      stack.insert(stack.end(), frames[index]->begin(), frames[index]->end());
    }
    return stack;
  };
  for (const auto& site : report.sites) drop_mpi_frames(add(site.stack), site.routine);
  for (const auto& thread : report.stacks) add(thread.stack);
  return result;
}

Variable Symbolizer::variable(const format::RankReport& report, const format::Buffer& buffer) {
  const format::Frame* frame = buffer.frame ? &report.frames[*buffer.frame] : nullptr;
  const auto index = frame != nullptr ? frame->module : buffer.module;
  if (!index) return {};
  Module& module = module_of(report.modules[*index]);
  // A realigned frame lies differently below its CFA from one call to the next.
  const std::int64_t shift = buffer.frame_pointer_offset;
  const bool has_frame_pointer = shift < 0 && shift >= buffer.offset;
  const Address address = frame != nullptr
                              ? Address(fmt::format("{} {} {}", module.identity, frame->offset,
                                                    has_frame_pointer ? shift : 0),
                                        buffer.offset)
                              : Address(module.identity, buffer.offset);
  auto& learnt = learnt_.variables;
  if (const auto known = learnt.find(address); known != learnt.end()) return known->second;
  if (const auto saved = saved_.variables.find(address); saved != saved_.variables.end()) {
    return learnt[address] = saved->second;
  }
  if (!module.binary) module.binary = std::make_unique<Binary>(module.recorded);
  if (!module.binary->usable()) {
    if (!on_missing_file) return {};
    std::exchange(on_missing_file, nullptr)();
    return variable(report, buffer);
  }
  if (frame == nullptr) return learnt[address] = module.binary->global_at(buffer.offset);
  const auto call_mentions = [&](std::string_view name) {
    return std::ranges::any_of(machine_frame(module, frame->offset), [&](const Location* call) {
      return sources_.statement_mentions(*call, name);
    });
  };
  return learnt[address] = module.binary->local_at(frame->offset, buffer.offset,
                                                   buffer.frame_pointer_offset, call_mentions);
}

}  // namespace mpireq::symbolize
