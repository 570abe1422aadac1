#include "report/analyse/replay/engine.hpp"

#include <cstring>

namespace mpireq::analyse::replay {
namespace {

using format::Entry;

constexpr std::size_t most_ahead = 256;
constexpr std::size_t deepest_call = 64;

bool is_within_job(const Communicator& communicator, std::int64_t size) {
  std::int64_t members = 0;
  for (const auto& [first, stride, count] : communicator.ranks) {
    if (count < 1 || count > size || stride < -size || stride > size || first < 0 || first >= size)
      return false;
    const std::int64_t last = first + stride * (count - 1);
    if (last < 0 || last >= size) return false;
    members += count;
  }
  return members <= size && communicator.local_size > 0 && communicator.local_size <= members &&
         communicator.remote_size == members - communicator.local_size;
}

std::int64_t time_of(const Process& process, std::int64_t tick) {
  const double ns = process.survey->time_of(static_cast<double>(tick));
  return static_cast<std::int64_t>(std::clamp(ns, -1e17, 1e17)) + process.ahead_ns;
}

}  // namespace

int Communicator::world_rank(std::int64_t peer) const {
  if (id == 0 || peer < 0 || peer >= (remote_size > 0 ? remote_size : local_size)) return -1;
  if (remote_size > 0) peer += local_size;
  for (const auto& [first, stride, count] : ranks) {
    if (peer < count) return static_cast<int>(first + stride * peer);
    peer -= count;
  }
  return -1;
}

Engine::Engine(const Setting& setting, std::vector<Consumer*> consumers)
    : setting_(setting), consumers_(std::move(consumers)), processes_(setting.surveys.size()) {
  const bool has_accesses = std::ranges::any_of(setting.surveys, &Survey::has_remote_accesses);
  const auto zeros = setting.components == 0
                         ? nullptr
                         : std::make_shared<std::vector<std::int32_t>>(
                               (setting.components / counts_in_a_group + 1) * counts_in_a_group);
  std::int32_t components = 0;
  for (int rank = 0; Process & process : processes_) {
    const Survey& survey = setting.surveys[process.rank = rank++];
    process.survey = &survey;
    if (!survey.rank) continue;
    process.reader.emplace(reader_of(setting.job, *survey.rank));
    process.threads.resize(std::max<std::int64_t>(survey.threads, 1));
    process.clock.counts = zeros;
    if (zeros && needs_component(survey, has_accesses)) process.clock.own = {components++, 1};
    process.state = Process::State::ready;
    ready_.push_back(&process);
  }
}

[[gnu::flatten]] void Engine::advance(Process& process) {
  if (process.wait.call && !leave(process)) return;
  for (load::LogEntry entry; process.ahead < most_ahead;) {
    // The file may have changed since the survey.
    if (process.reader->position() >= process.survey->entries || !process.reader->next(entry)) {
      return end(process);
    }
    if (entry.type != Entry::leave) {
      take(process, entry);
    } else if (Call* call = process.call()) {
      call->ended_ns = std::max(call->began_ns, process.now_ns = time_of(process, entry[0]));
      for (Operation& operation : call->posted) {
        if (call->site.routine->kind == 0) call->completed.push_back(std::move(operation));
      }
      if (!leave(process)) return;
    }
  }
  pause(process);
}

bool Engine::leave(Process& process) {
  Call& call = *process.call();
  for (; process.satisfied < call.completed.size(); ++process.satisfied) {
    if (must_wait(process, call, call.completed[process.satisfied])) return false;
  }
  process.wait = {};
  process.satisfied = 0;
  for (const Operation& operation : call.completed) {
    learn_from(process, operation);
    const Message* message = operation.message.get();
    if (!setting_.keeps_causality || operation.role != Operation::Role::receive ||
        !message->is_paired() || !message->is_certain || message->send.posted_ns < call.ended_ns) {
      continue;
    }
    const std::int64_t arrival_ns = std::min<std::int64_t>(message->send.posted_ns + 1, 2e17);
    process.ahead_ns += arrival_ns - std::exchange(call.ended_ns, arrival_ns);
    process.ahead_ns = std::clamp<std::int64_t>(process.ahead_ns, 0, 1e17);
  }
  for (Consumer* consumer : consumers_) consumer->left(call, process.clock);
  call.posted.clear();
  call.completed.clear();
  --process.threads[process.thread].depth;
  return true;
}

void Engine::enter(Process& process, const load::LogEntry& entry) {
  Process::Thread& thread = process.threads[process.thread];
  if (thread.depth == deepest_call) return process.lose_order();
  if (thread.depth == thread.calls.size()) thread.calls.emplace_back();
  Call& call = thread.calls[thread.depth++];
  call.rank = process.rank;
  call.thread = static_cast<int>(process.thread);
  call.site = process.survey->sites[entry[0]];
  call.position = process.reader->position();
  call.began_ns = process.now_ns = time_of(process, entry[1]);
  call.depth = thread.depth - 1;
  for (Consumer* consumer : consumers_) consumer->entered(call);
}

void Engine::take(Process& process, const load::LogEntry& entry) {
  if (entry.type == Entry::enter) return enter(process, entry);
  if (process.survey->has_windows) show(process, entry);
  Call* call = process.call();
  switch (entry.type) {
    case Entry::thread:
      process.thread = std::min<std::size_t>(entry[0], process.threads.size() - 1);
      return;
    case Entry::refused:
      return process.lose_order();
    case Entry::send:
    case Entry::receive:
    case Entry::collective:
      if (call) take_posting(process, *call, entry);
      return;
    case Entry::message:
      if (call && !call->posted.empty()) process.probed[entry[0]] = call->posted[0].message;
      return;
    case Entry::matched_receive:
      if (const auto node = process.probed.extract(entry[0]); node && node.mapped() && call) {
        MessageEnd& receive = node.mapped()->receive;
        receive.site = call->site.id;
        receive.bytes = entry[1];
        receive.signature = process.signature(entry[2]);
        if (!node.mapped()->is_paired()) return;
        for (Consumer* consumer : consumers_) consumer->typed(*node.mapped());
      }
      return;
    default:
      if (!format::names_request(entry.type)) return define(process, entry);
      if (call) take_request(process, *call, entry);
  }
}

void Engine::take_posting(Process& process, Call& call, const load::LogEntry& entry) {
  if (process.recent_communicator.first != entry[0]) {
    const auto known = process.communicators.find(entry[0]);
    process.recent_communicator = {entry[0],
                                   known == process.communicators.end() ? nullptr : known->second};
  }
  Posting posting{entry, call.site, &process.recent_communicator.second};
  if (!call.site.routine->persistent()) {
    return call.posted.push_back(post(process, call, posting, call.position));
  }
  // Partitioned requests pair up in the order of their creation, not of their starts.
  if (call.site.routine->kind == MPIREQ_KIND_PARTITIONED) {
    const auto value = [&](std::size_t index) { return static_cast<std::uint64_t>(entry[index]); };
    const Key key{value(0), value(1), value(2) * 2 + (entry.type == Entry::send)};
    posting.variant = ++process.partitioned_requests[key];
  }
  process.threads[process.thread].persistent = std::make_unique<PersistentPosting>(posting);
}

void Engine::take_request(Process& process, Call& call, const load::LogEntry& entry) {
  if (entry.type == Entry::cancel) return;
  if (entry.request >= process.requests.size()) process.requests.resize(entry.request + 1);
  Request& request = process.requests[entry.request];
  const bool completes = entry.type == Entry::complete || entry.type == Entry::complete_from;
  for (Operation& operation : request.operations) {
    if (operation.role == Operation::Role::none) continue;
    // It has ended unseen, and may have told the rank anything.
    if (!completes && entry.type != Entry::free) process.lose_order();
    if (completes) call.completed.push_back(std::move(operation));
    operation = {};
  }
  if (entry.type == Entry::request) {
    request.persistent = std::move(process.threads[process.thread].persistent);
    if (!call.site.routine->persistent()) request.persistent.reset();
    const auto count = std::ssize(request.operations);
    std::move(call.posted.begin(), call.posted.begin() + std::min(std::ssize(call.posted), count),
              request.operations.begin());
    call.posted.clear();
  } else if (entry.type == Entry::start && request.persistent) {
    if (request.persistent->entry.type == Entry::collective) ++request.persistent->variant;
    request.operations[0] = post(process, call, *request.persistent, process.reader->position());
  } else if (entry.type == Entry::free) {
    request.persistent.reset();
  }
}

[[gnu::noinline]] void Engine::define(Process& process, const load::LogEntry& entry) {
  if (entry.type == Entry::ranks) {
    process.ranks.push_back({entry[0], entry[1], entry[2]});
  } else if (entry.type == Entry::communicator) {
    Communicator made{static_cast<std::uint64_t>(entry[1]), std::exchange(process.ranks, {}),
                      entry[2], entry[3]};
    if (!is_within_job(made, setting_.job.size)) made = {};
    for (Consumer* consumer : consumers_) consumer->defined(made);
    process.communicators[entry[0]] = std::make_shared<const Communicator>(std::move(made));
    process.recent_communicator = {};
  } else if (entry.type == Entry::forget) {
    process.communicators.erase(entry[0]);
  } else if (entry.type == Entry::stretch) {
    const auto* name = reinterpret_cast<const char*>(&entry.values[1]);
    auto& stretches = process.stretches.stretches;
    if (stretches.size() == format::most_stretches) return;
    stretches.push_back({{name, strnlen(name, 32)}, static_cast<std::uint64_t>(entry[0])});
  } else if (entry.type == Entry::signature) {
    std::string key;
    for (const auto& [type, bytes] : process.stretches.stretches)
      key += type + ' ' + std::to_string(bytes) + ' ';
    const auto known = signatures_.try_emplace(key, std::exchange(process.stretches, {})).first;
    process.signatures.push_back(key.empty() ? nullptr : &known->second);
  }
}

[[gnu::noinline]] void Engine::show(Process& process, const load::LogEntry& entry) {
  const Call* call = process.call();
  const bool locks = entry.type == Entry::synchronize && call &&
                     call->site.routine->action == format::Action::lock;
  const bool is_atomic =
      entry.type == Entry::remote_access &&
      static_cast<format::AccessKind>(entry[3] & 3) >= format::AccessKind::atomic_read;
  const bool shares_memory =
      entry.type == Entry::memory_sync || (entry.type == Entry::window && entry[2] != 0);
  process.clock.follows_unseen_order |= locks || is_atomic || shares_memory;
  const auto known = process.communicators.find(entry[0]);
  const Communicator* window = known == process.communicators.end() ? nullptr : known->second.get();
  const Context context{process.rank, call, window && window->id != 0 ? window : nullptr,
                        process.clock, process.signatures};
  for (Consumer* consumer : consumers_) consumer->entry(entry, context);
}

}  // namespace mpireq::analyse::replay
