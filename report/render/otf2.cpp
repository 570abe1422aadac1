// The event logs as OTF2 archives, one for each job.
#include <stdexcept>

#include "report/render/formats.hpp"

#if defined(MPIREQ_HAS_OTF2)
#include <otf2/otf2.h>
#endif

#if !defined(OTF2_VERSION_MAJOR) || OTF2_VERSION_MAJOR < 3

void mpireq::render::write_otf2(const analyse::Run& /*run*/, const Settings& /*settings*/,
                                std::FILE* /*file*/) {
  throw std::runtime_error(
      "this mpireq-view was built without OTF2 3; install libotf2-trace-dev, and build it again");
}

#else

#include <fmt/core.h>

#include <filesystem>
#include <map>
#include <numeric>

#include "report/analyse/replay/events.hpp"
#include "report/symbolize/frames.hpp"

namespace mpireq::render {
namespace {

namespace replay = analyse::replay;

void check(OTF2_ErrorCode code) {
  if (code == OTF2_SUCCESS) return;
  throw std::runtime_error(
      fmt::format("cannot write the OTF2 archive: {}", OTF2_Error_GetDescription(code)));
}

template <class T>
T* made(T* object) {
  check(object ? OTF2_SUCCESS : OTF2_ERROR_FILE_CAN_NOT_OPEN);
  return object;
}

// A location's events get one chunk at a time. OTF2 writes it out when it is refused a second.
void* allocate_chunk(void* /*unused*/, OTF2_FileType type, OTF2_LocationRef /*location*/,
                     void** kept, std::uint64_t size) {
  auto*& chunks = reinterpret_cast<std::vector<std::unique_ptr<char[]> >*&>(*kept);
  if (!chunks) chunks = new std::vector<std::unique_ptr<char[]> >;
  if (type == OTF2_FILETYPE_EVENTS && !chunks->empty()) return nullptr;
  return chunks->emplace_back(std::make_unique_for_overwrite<char[]>(size)).get();
}

void free_chunks(void* /*unused*/, OTF2_FileType /*type*/, OTF2_LocationRef /*location*/,
                 void** kept, bool /*is_final*/) {
  delete static_cast<std::vector<std::unique_ptr<char[]> >*>(std::exchange(*kept, nullptr));
}

OTF2_CollectiveOp operation_of(format::Action action) {
  using enum format::Action;
  constexpr std::pair<format::Action, OTF2_CollectiveOp> known[] = {
      {barrier, OTF2_COLLECTIVE_OP_BARRIER},
      {broadcast, OTF2_COLLECTIVE_OP_BCAST},
      {gather, OTF2_COLLECTIVE_OP_GATHER},
      {scatter, OTF2_COLLECTIVE_OP_SCATTER},
      {allgather, OTF2_COLLECTIVE_OP_ALLGATHER},
      {alltoall, OTF2_COLLECTIVE_OP_ALLTOALL},
      {reduce, OTF2_COLLECTIVE_OP_REDUCE},
      {allreduce, OTF2_COLLECTIVE_OP_ALLREDUCE},
      {scan, OTF2_COLLECTIVE_OP_SCAN},
      {reduce_scatter, OTF2_COLLECTIVE_OP_REDUCE_SCATTER}};
  const auto* found =
      std::ranges::find(known, action, &std::pair<format::Action, OTF2_CollectiveOp>::first);
  return found == std::end(known) ? OTF2_CollectiveOp{OTF2_COLLECTIVE_OP_CREATE_HANDLE}
                                  : found->second;
}

class Otf2Archive : public replay::Consumer {
 public:
  Otf2Archive(const analyse::Job& job, const std::string& folder, const std::string& name)
      : job_(job), surveys_(replay::survey(job)), threads_(surveys_.size()) {
    if (std::filesystem::exists(folder + '/' + name)) {
      throw std::runtime_error(fmt::format("{} has an OTF2 archive already", folder));
    }
    static const OTF2_FlushCallbacks flushing{[](auto...) -> OTF2_FlushType { return OTF2_FLUSH; },
                                              nullptr};
    static const OTF2_MemoryCallbacks memory{allocate_chunk, free_chunks};
    OTF2_Error_RegisterCallback([](void*, const char*, std::uint64_t, const char*,
                                   OTF2_ErrorCode code, const char*, va_list) { return code; },
                                nullptr);
    archive_ = made(OTF2_Archive_Open(folder.c_str(), name.c_str(), OTF2_FILEMODE_WRITE,
                                      OTF2_CHUNK_SIZE_MIN, OTF2_CHUNK_SIZE_DEFINITIONS_DEFAULT,
                                      OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE));
    check(OTF2_Archive_SetFlushCallbacks(archive_, &flushing, nullptr));
    check(OTF2_Archive_SetMemoryCallbacks(archive_, &memory, nullptr));
    check(OTF2_Archive_SetSerialCollectiveCallbacks(archive_));
    check(OTF2_Archive_SetCreator(archive_, "mpireq " MPIREQ_VERSION_STRING));
    check(OTF2_Archive_OpenEvtFiles(archive_));
    for (std::size_t rank = 0; rank < surveys_.size(); ++rank) {
      zero_ns_ =
          std::min(zero_ns_, static_cast<std::int64_t>(std::max(surveys_[rank].start_ns, -1e17)));
      for (std::uint64_t thread = 0; thread < std::max<std::uint64_t>(surveys_[rank].threads, 1);
           ++thread) {
        const OTF2_LocationRef location = thread << 32 | rank;
        threads_[rank].push_back({location, made(OTF2_Archive_GetEvtWriter(archive_, location))});
      }
    }
    replay::replay_in_time(job, surveys_, *this);
  }

  // The two groups of an intercommunicator are written as one.
  void defined(const replay::Communicator& communicator) override {
    const auto [known, is_new] = communicators_.try_emplace(
        communicator.id, Group{static_cast<OTF2_CommRef>(communicators_.size())});
    if (!is_new) return;
    for (std::uint32_t place = 0; const auto& [first, stride, count] : communicator.ranks) {
      for (std::int64_t index = 0; index < count; ++index)
        known->second.places[first + stride * index] = place++;
    }
  }

  void entered(const replay::Call& call) override {
    Thread& thread = threads_[call.rank][call.thread];
    const auto region = regions_.try_emplace(call.site.id, regions_.size()).first->second;
    thread.open.push_back(region);
    check(OTF2_EvtWriter_Enter(thread.writer, nullptr, stamp(thread, call.began_ns), region));
  }

  void posted(const std::shared_ptr<replay::Message>& message, bool is_send) override {
    if (!message->is_point_to_point) return;
    const replay::MessageEnd& end = is_send ? message->send : message->receive;
    Thread& thread = threads_[is_send ? message->source : message->destination][end.thread];
    const OTF2_TimeStamp time = stamp(thread, end.posted_ns);
    Group& group = communicators_[message->communicator];
    const std::uint32_t peer = group.places[message->destination];
    if (job_.sites[end.site].kind.empty()) {
      if (is_send)
        check(OTF2_EvtWriter_MpiSend(thread.writer, nullptr, time, peer, group.number, message->tag,
                                     end.bytes));
    } else if (is_send) {
      check(OTF2_EvtWriter_MpiIsend(thread.writer, nullptr, time, peer, group.number, message->tag,
                                    end.bytes, end.position));
    } else {
      check(OTF2_EvtWriter_MpiIrecvRequest(thread.writer, nullptr, time, end.position));
    }
  }

  void left(const replay::Call& call, const replay::VectorClock& /*clock*/) override {
    Thread& thread = threads_[call.rank][call.thread];
    for (const replay::Operation& operation : call.posted) {
      if (call.site.routine->kind != 0 && operation.role == replay::Operation::Role::send)
        write_end(thread, call, operation);
    }
    for (const replay::Operation& operation : call.completed) write_end(thread, call, operation);
    leave(thread, call.ended_ns);
  }

  void finish() override {
    for (std::vector<Thread>& of_rank : threads_) {
      for (Thread& thread : of_rank) {
        while (!thread.open.empty()) leave(thread, zero_ns_);
        check(OTF2_EvtWriter_GetNumberOfEvents(thread.writer, &thread.events));
        check(OTF2_Archive_CloseEvtWriter(archive_, thread.writer));
      }
    }
    check(OTF2_Archive_CloseEvtFiles(archive_));
    check(OTF2_Archive_OpenDefFiles(archive_));
    for (const std::vector<Thread>& of_rank : threads_) {
      for (const Thread& thread : of_rank) {
        check(OTF2_Archive_CloseDefWriter(
            archive_, made(OTF2_Archive_GetDefWriter(archive_, thread.location))));
      }
    }
    check(OTF2_Archive_CloseDefFiles(archive_));
    definitions_ = made(OTF2_Archive_GetGlobalDefWriter(archive_));
    check(OTF2_GlobalDefWriter_WriteClockProperties(definitions_, 1'000'000'000, 0, latest_ + 1,
                                                    OTF2_UNDEFINED_TIMESTAMP));
    define_locations();
    define_regions();
    define_communicators();
    check(OTF2_Archive_Close(archive_));
  }

 private:
  struct Thread {
    OTF2_LocationRef location;
    OTF2_EvtWriter* writer;
    OTF2_TimeStamp time = 0;
    std::uint64_t events = 0;
    std::vector<OTF2_RegionRef> open;
  };

  struct Group {
    OTF2_CommRef number = 0;
    std::map<std::uint64_t, std::uint32_t> places;  // by world rank
  };

  OTF2_TimeStamp stamp(Thread& thread, std::int64_t ns) {
    thread.time = std::max<OTF2_TimeStamp>(thread.time, std::max<std::int64_t>(ns - zero_ns_, 0));
    latest_ = std::max(latest_, thread.time);
    return thread.time;
  }

  void leave(Thread& thread, std::int64_t ns) {
    check(OTF2_EvtWriter_Leave(thread.writer, nullptr, stamp(thread, ns), thread.open.back()));
    thread.open.pop_back();
  }

  void write_end(Thread& thread, const replay::Call& call, const replay::Operation& operation) {
    if (operation.role == replay::Operation::Role::none) return;
    const bool has_request = operation.site.routine->kind != 0;
    if (operation.collective) {
      const format::Action action = operation.site.routine->action;
      if (has_request || action < format::Action::barrier ||
          action == format::Action::neighbor_allgather ||
          action == format::Action::neighbor_alltoall) {
        return;
      }
      Group& group = communicators_[operation.collective->communicator->id];
      check(OTF2_EvtWriter_MpiCollectiveBegin(thread.writer, nullptr, thread.time));
      return check(OTF2_EvtWriter_MpiCollectiveEnd(
          thread.writer, nullptr, stamp(thread, call.ended_ns), operation_of(action), group.number,
          operation.root < 0 ? OTF2_UNDEFINED_UINT32 : group.places[operation.root], 0, 0));
    }
    const replay::Message& message = *operation.message;
    if (!message.is_point_to_point || message.is_probe) return;
    const OTF2_TimeStamp time = stamp(thread, call.ended_ns);
    Group& group = communicators_[message.communicator];
    const std::uint32_t peer = group.places[message.source];
    if (operation.role == replay::Operation::Role::send) {
      if (has_request)
        check(OTF2_EvtWriter_MpiIsendComplete(thread.writer, nullptr, time, operation.position));
    } else if (has_request) {
      check(OTF2_EvtWriter_MpiIrecv(thread.writer, nullptr, time, peer, group.number, message.tag,
                                    message.send.bytes, operation.position));
    } else {
      check(OTF2_EvtWriter_MpiRecv(thread.writer, nullptr, time, peer, group.number, message.tag,
                                   message.send.bytes));
    }
  }

  OTF2_StringRef text(const std::string& value) {
    const auto [known, is_new] = strings_.try_emplace(value, strings_.size());
    if (is_new) check(OTF2_GlobalDefWriter_WriteString(definitions_, known->second, value.c_str()));
    return known->second;
  }

  void define_locations() {
    check(OTF2_GlobalDefWriter_WriteSystemTreeNode(definitions_, 0, text(job_.id), text("job"),
                                                   OTF2_UNDEFINED_SYSTEM_TREE_NODE));
    std::map<std::string, OTF2_SystemTreeNodeRef> hosts;
    for (std::size_t number = 0; number < threads_.size(); ++number) {
      const analyse::Rank* rank = job_.find_rank(static_cast<std::int64_t>(number));
      const auto [host, is_new] =
          hosts.try_emplace(rank ? rank->report.host : "", hosts.size() + 1);
      if (is_new)
        check(OTF2_GlobalDefWriter_WriteSystemTreeNode(definitions_, host->second,
                                                       text(host->first), text("node"), 0));
      check(OTF2_GlobalDefWriter_WriteLocationGroup(
          definitions_, number, text(fmt::format("rank {}", number)),
          OTF2_LOCATION_GROUP_TYPE_PROCESS, host->second, OTF2_UNDEFINED_LOCATION_GROUP));
      for (const Thread& thread : threads_[number]) {
        check(OTF2_GlobalDefWriter_WriteLocation(
            definitions_, thread.location, text(fmt::format("thread {}", thread.location >> 32)),
            OTF2_LOCATION_TYPE_CPU_THREAD, thread.events, number));
      }
    }
  }

  void define_regions() {
    std::vector<const analyse::Site*> sites(regions_.size());
    for (const auto& [id, region] : regions_) sites[region] = &job_.sites[id];
    for (OTF2_RegionRef region = 0; const analyse::Site* site : sites) {
      const symbolize::Location none;
      const symbolize::Location& frame =
          site->stack.empty() ? none : *site->stack[symbolize::user_frame(site->stack)];
      const OTF2_StringRef name = text(site->routine);
      check(OTF2_GlobalDefWriter_WriteRegion(
          definitions_, region++, name, name, text(frame.function), OTF2_REGION_ROLE_FUNCTION,
          OTF2_PARADIGM_MPI, OTF2_REGION_FLAG_NONE, text(frame.path), frame.line, frame.line));
    }
  }

  void define_communicators() {
    const auto define_group = [&](OTF2_GroupRef number, OTF2_GroupType type,
                                  const std::vector<std::uint64_t>& members) {
      check(OTF2_GlobalDefWriter_WriteGroup(definitions_, number, text(""), type, OTF2_PARADIGM_MPI,
                                            OTF2_GROUP_FLAG_NONE, members.size(), members.data()));
    };
    std::vector<std::uint64_t> members(threads_.size());
    std::iota(members.begin(), members.end(), 0);
    define_group(0, OTF2_GROUP_TYPE_COMM_LOCATIONS, members);
    std::map<std::string, std::string> names;
    for (const analyse::Rank& rank : job_.ranks) {
      for (const auto& each : rank.communicators)
        names[each.communicator->id] = each.communicator->name;
    }
    std::map<OTF2_CommRef, std::uint64_t> ids;
    for (const auto& [id, group] : communicators_) ids[group.number] = id;
    for (const auto& [number, id] : ids) {
      const Group& group = communicators_[id];
      members.assign(group.places.size(), 0);
      for (const auto& [rank, place] : group.places)
        members[std::min<std::size_t>(place, members.size() - 1)] = rank;
      define_group(number + 1, OTF2_GROUP_TYPE_COMM_GROUP, members);
      check(OTF2_GlobalDefWriter_WriteComm(definitions_, number,
                                           text(names[fmt::format("{:016x}", id)]), number + 1,
                                           OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE));
    }
  }

  const analyse::Job& job_;
  const std::vector<replay::Survey> surveys_;
  OTF2_Archive* archive_ = nullptr;
  OTF2_GlobalDefWriter* definitions_ = nullptr;
  std::vector<std::vector<Thread> > threads_;  // by rank
  std::int64_t zero_ns_ = 0;
  OTF2_TimeStamp latest_ = 0;
  std::map<analyse::SiteId, OTF2_RegionRef> regions_;
  std::map<std::uint64_t, Group> communicators_;
  std::map<std::string, OTF2_StringRef> strings_;
};

}  // namespace

void write_otf2(const analyse::Run& run, const Settings& settings, std::FILE* /*file*/) {
  for (int number = 0; const analyse::Job& job : run.jobs) {
    if (!job.slowness.is_traced) continue;
    const Otf2Archive archive(job, settings.folder,
                              ++number == 1 ? "traces" : fmt::format("traces-{}", number));
  }
}

}  // namespace mpireq::render

#endif
