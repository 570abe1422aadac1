// Pairs sends with receives, and lines up collectives.
#include "report/analyse/replay/engine.hpp"

namespace mpireq::analyse::replay {
namespace {

namespace trait = state::trait;

// By the flow of its data. Of other collectives a program may assume anything.
Operation::Needs needs_of(format::Action action, int root, int rank) {
  using enum format::Action;
  using Needs = Operation::Needs;
  if (root < 0) return Needs::all;
  if (action == broadcast || action == scatter) return rank == root ? Needs::nobody : Needs::root;
  return rank == root ? Needs::all : Needs::nobody;
}

// Unless it moves no data.
bool synchronizes(const format::Routine& routine) {
  using enum format::Action;
  const bool needs_all = routine.action == barrier || routine.action == allreduce ||
                         routine.action == allgather || routine.action == alltoall;
  return needs_all && !routine.is(trait::has_arrays);
}

SendMode mode_of(const format::Routine& routine) {
  if (routine.is(trait::synchronous)) return SendMode::synchronous;
  const bool never_waits = routine.is(trait::buffered) || !routine.is(trait::tagged) ||
                           routine.kind == MPIREQ_KIND_PARTITIONED;
  return never_waits ? SendMode::buffered : SendMode::standard;
}

void set_send(Message& message, const Message& send) {
  message.send = send.send;
  message.mode = send.mode;
}

}  // namespace

std::shared_ptr<Message> Channel::pop() {
  std::shared_ptr<Message> first = std::move(queue[head++]);
  if (2 * head >= queue.size()) {
    queue.erase(queue.begin(), queue.begin() + static_cast<std::ptrdiff_t>(std::exchange(head, 0)));
  }
  return first;
}

// Empty ones are kept for a while, since most are used again.
Channel& Engine::channel_at(Process& destination, const Key& key) {
  auto& channels = destination.channels;
  if (channels.size() > destination.channels_to_keep) {
    std::erase_if(channels,
                  [](auto& each) { return !each.second.front() && !each.second.is_doubtful; });
    destination.channels_to_keep = 2 * channels.size() + 64;
  }
  return channels[key];
}

Operation Engine::post(Process& process, const Call& call, const Posting& posting,
                       std::uint64_t position) {
  Operation operation = posting.entry.type == format::Entry::collective
                            ? post_collective(process, call, posting)
                            : post_message(process, call, posting, position);
  operation.site = posting.site;
  operation.posted_ns = call.began_ns;
  operation.position = position;
  return operation;
}

Operation Engine::post_message(Process& process, const Call& call, const Posting& posting,
                               std::uint64_t position) {
  const load::LogEntry& entry = posting.entry;
  const format::Routine& routine = *posting.site.routine;
  const Survey& survey = *process.survey;
  const bool is_send = entry.type == format::Entry::send;
  const Communicator* communicator = posting.communicator->get();
  Message message{.communicator = communicator ? communicator->id : 0,
                  .mode = mode_of(routine),
                  .is_point_to_point = routine.is(trait::tagged),
                  .is_partitioned = routine.kind == MPIREQ_KIND_PARTITIONED,
                  .any_source = !is_send && entry[1] == format::any,
                  .any_tag = !is_send && entry[2] == format::any};
  const bool is_wildcard = message.any_source || message.any_tag;

  Outcome outcome;
  if (is_wildcard || survey.has_withdrawals || !survey.is_whole) {
    if (!process.outcomes) {
      process.outcomes =
          std::make_unique<Outcomes>(reader_of(setting_.job, *survey.rank), survey.is_whole);
    }
    outcome = process.outcomes->of(position);
  }
  if (outcome.kind == Outcome::Kind::cancelled) return {};
  const bool has_status = outcome.kind == Outcome::Kind::has_status;
  const std::int64_t named = message.any_source && has_status ? outcome.source : entry[1];
  const int peer = communicator ? communicator->world_rank(named) : -1;
  message.tag = static_cast<int>(message.any_tag && has_status ? outcome.tag : entry[2]);
  message.source = is_send ? process.rank : peer;
  message.destination = is_send ? peer : process.rank;
  message.status_ignored = outcome.status_ignored;
  message.was_probed = message.is_matched_probe = routine.action == format::Action::match;
  message.is_probe = routine.is(trait::probes) && !message.is_matched_probe;
  (is_send ? message.send : message.receive) = {true,
                                                call.thread,
                                                posting.site.id,
                                                process.signature(entry[4]),
                                                static_cast<std::uint64_t>(entry[3]),
                                                position,
                                                call.began_ns,
                                                process.clock.share()};

  if (peer < 0 || message.tag < 0) {
    if (is_send) return {};
    process.lose_order();
    if (message.is_probe || (message.communicator != 0 && !is_wildcard)) return {};
    process.doubtful_communicators.insert(message.communicator);
    for (Consumer* consumer : consumers_) consumer->posted_unknown(message);
    return {};
  }
  const auto envelope =
      static_cast<std::uint64_t>(message.source) << 32 | static_cast<std::uint32_t>(message.tag);
  Channel& channel = channel_at(processes_[message.destination],
                                {message.communicator, envelope, posting.variant});
  if (outcome.kind == Outcome::Kind::unknown ||
      (is_send && outcome.kind == Outcome::Kind::failed)) {
    channel.is_doubtful |= !message.is_probe;
    process.lose_order();
    return {};
  }
  if (survey.threads > 1 && message.is_point_to_point && !message.is_partitioned) {
    const bool may_race = routine.persistent() && survey.rank->report.thread_level == "multiple";
    channel.is_doubtful |= may_race || survey.users.is_shared(entry);
  }
  const auto& doubtful = processes_[message.destination].doubtful_communicators;
  const bool is_doubtful =
      channel.is_doubtful || (!doubtful.empty() && doubtful.contains(message.communicator));
  return {.role = is_send ? Operation::Role::send : Operation::Role::receive,
          .message = is_send ? add_send(channel, std::move(message), is_doubtful)
                             : add_receive(channel, std::move(message), is_doubtful)};
}

void Engine::pair(const std::shared_ptr<Message>& message, bool is_doubtful) {
  message->is_certain = !is_doubtful;
  wake(message->source);
  wake(message->destination);
  if (message->is_probe) return;
  for (Consumer* consumer : consumers_) {
    consumer->paired(message);
    if (!message->is_matched_probe) consumer->typed(*message);
  }
}

std::shared_ptr<Message> Engine::add_send(Channel& channel, Message&& send, bool is_doubtful) {
  Process& destination = processes_[send.destination];
  while (channel.front() && channel.front()->receive.is_posted) {
    std::shared_ptr<Message> message = channel.pop();
    set_send(*message, send);
    message->was_probed |= send.was_probed;
    if (message->any_source || message->any_tag) {
      const auto open = destination.open_wildcards.find(message->communicator);
      if (--open->second == 0) destination.open_wildcards.erase(open);
    }
    if (!message->is_probe) {
      for (Consumer* consumer : consumers_) consumer->posted(message, true);
    }
    pair(message, is_doubtful);
    if (!message->is_probe) return message;
    send.was_probed = true;
  }
  auto message = std::make_shared<Message>(std::move(send));
  message->is_certain = !is_doubtful;
  if (destination.state == Process::State::ended) {
    message->is_certain &= !destination.doubtful_communicators.contains(0);
    for (Consumer* consumer : consumers_) consumer->never_received(*message);
    return message;
  }
  for (Consumer* consumer : consumers_) consumer->posted(message, true);
  ++processes_[message->source].ahead;
  return channel.queue.emplace_back(std::move(message));
}

std::shared_ptr<Message> Engine::add_receive(Channel& channel, Message&& receive,
                                             bool is_doubtful) {
  const bool is_sent = channel.front() && channel.front()->send.is_posted;
  std::shared_ptr<Message> message;
  if (is_sent) {
    Message& first = *channel.queue[channel.head];
    set_send(receive, first);
    receive.was_probed |= std::exchange(first.was_probed, true);
  }
  // The sender's operation refers to the one in the queue.
  if (is_sent && !receive.is_probe) {
    *(message = channel.pop()) = std::move(receive);
  } else {
    message = std::make_shared<Message>(std::move(receive));
  }
  if (!message->is_probe) {
    for (Consumer* consumer : consumers_) consumer->posted(message, false);
  }
  if (is_sent) {
    pair(message, is_doubtful);
  } else if (processes_[message->source].state != Process::State::ended) {
    if (message->any_source || message->any_tag) {
      ++processes_[message->destination].open_wildcards[message->communicator];
    }
    channel.queue.push_back(message);
  }
  return message;
}

Operation Engine::post_collective(Process& process, const Call& call, const Posting& posting) {
  const Communicator* communicator = posting.communicator->get();
  if (!communicator || communicator->id == 0 || posting.entry[1] <= 0) {
    process.lose_order();
    return {};
  }
  const auto size = static_cast<std::size_t>(communicator->local_size + communicator->remote_size);
  if (size == 1) return {};
  const Key key{communicator->id, static_cast<std::uint64_t>(posting.entry[1]), posting.variant};
  const auto [place, is_new] = collectives_.try_emplace(key);
  if (is_new) {
    place->second = std::make_shared<Collective>(Collective{*posting.communicator, {}, size});
  }
  const int root = communicator->remote_size == 0 ? communicator->world_rank(posting.entry[2]) : -1;
  Operation operation{.role = Operation::Role::collective,
                      .needs = needs_of(posting.site.routine->action, root, process.rank),
                      .synchronizes = communicator->remote_size == 0 &&
                                      posting.entry[2] == format::any &&
                                      synchronizes(*posting.site.routine),
                      .root = root,
                      .collective = place->second,
                      .merges_at_entry = process.merges};
  Collective& collective = *operation.collective;
  const VectorClock clock = process.clock.share();
  const Entrant entrant{process.rank, call.thread, call.began_ns};
  collective.entered.push_back(entrant);
  if (is_new || entrant.entered_ns > collective.last.entered_ns) collective.last = entrant;
  collective.clock.add(clock);
  if (collective.missing == process.rank) collective.missing = -1;
  if (root == process.rank) {
    collective.root = entrant;
    collective.root_clock = clock;
  }
  if (collective.is_complete()) collectives_.erase(place);
  if (collective.is_complete() || root == process.rank) {
    for (const int rank : std::exchange(collective.waiting, {})) wake(rank);
  }
  return operation;
}

// Its receives stay, since a send may yet be replayed that one of them had taken.
[[gnu::noinline]] void Engine::end(Process& process) {
  process.state = Process::State::ended;
  process.reader.reset();
  process.outcomes.reset();
  const auto& doubtful = process.doubtful_communicators;
  for (auto& [key, channel] : process.channels) {
    while (channel.front() && channel.front()->send.is_posted) {
      const std::shared_ptr<Message> message = channel.pop();
      message->is_certain =
          !channel.is_doubtful && !doubtful.contains(key.communicator) && !doubtful.contains(0);
      for (Consumer* consumer : consumers_) consumer->never_received(*message);
      wake(message->source);
    }
  }
}

}  // namespace mpireq::analyse::replay
