// The event logs in Chrome's trace format, which ui.perfetto.dev opens. A rank is a process.
#include <fmt/format.h>

#include "report/analyse/replay/events.hpp"
#include "report/format/json_writer.hpp"
#include "report/render/formats.hpp"
#include "report/render/text_stack.hpp"
#include "report/symbolize/frames.hpp"

namespace mpireq::render {
namespace {

namespace replay = analyse::replay;

class ChromeTrace : public replay::Consumer {
 public:
  explicit ChromeTrace(std::FILE* file) : file_(file) {}

  void add_job(const analyse::Job& job, bool is_alone, double start_ns) {
    job_ = &job;
    names_.assign(job.sites.size(), {});
    const std::vector<replay::Survey> surveys = replay::survey(job);
    zero_ns_ =
        std::ranges::min_element(surveys, {}, &replay::Survey::start_ns)->start_ns - start_ns;
    for (const analyse::Rank* rank : job.selected_ranks()) {
      const std::int64_t process = first_process_ + rank->number();
      const auto name = fmt::format("{}rank {}", is_alone ? "" : job.id + ", ", rank->number());
      write(R"("ph":"M","name":"process_name","pid":{},"args":{{"name":"{}"}})", process, name);
      write(R"("ph":"M","name":"process_sort_index","pid":{0},"args":{{"sort_index":{0}}})",
            process);
      for (std::int64_t thread = 0; thread < surveys[rank->number()].threads; ++thread) {
        write(R"("ph":"M","name":"thread_name","pid":{0},"tid":{1},"args":{{"name":"thread {1}"}})",
              process, thread);
      }
    }
    replay::replay_in_time(job, surveys, *this);
    first_process_ += job.size;
  }

  void left(const replay::Call& call, const replay::VectorClock& /*clock*/) override {
    if (!is_shown(call.rank)) return;
    // A viewer binds an arrow to the slice that it lies in, so none may be empty.
    write(R"("ph":"X","cat":"call",{},{},"dur":{:.3f})", name_of(call.site.id),
          at(call.rank, call.thread, call.began_ns),
          static_cast<double>(call.ended_ns - call.began_ns + 1) / 1e3);
    // What a call has posted and still holds was complete at once, and got no request of its own.
    for (const replay::Operation& operation : call.posted) {
      if (call.site.routine->kind != 0) write_life(call, operation);
    }
    for (const replay::Operation& operation : call.completed) {
      write_life(call, operation);
      if (operation.role == replay::Operation::Role::receive) write_arrow(call, *operation.message);
    }
  }

 private:
  template <class... Values>
  void write(fmt::format_string<Values...> members, Values&&... values) {
    const std::string text = fmt::format(members, std::forward<Values>(values)...);
    std::fprintf(file_, "%s\n{%s}", std::exchange(separator_, ","), text.c_str());
  }

  bool is_shown(int rank) const { return job_->find_rank(rank)->selected; }

  std::string at(int rank, int thread, std::int64_t ns) const {
    return fmt::format(R"("pid":{},"tid":{},"ts":{:.3f})", first_process_ + rank, thread,
                       std::floor(static_cast<double>(ns) - zero_ns_) / 1e3);
  }

  const std::string& name_of(analyse::SiteId id) {
    const analyse::Site& site = job_->sites[id];
    if (!names_[id].empty()) return names_[id];
    const std::string line =
        site.stack.empty() ? "" : name_frame(*site.stack[symbolize::user_frame(site.stack)], 400);
    return names_[id] = fmt::format(R"("name":{},"args":{{"at":{}}})",
                                    json::string_literal(site.routine), json::string_literal(line));
  }

  void write_life(const replay::Call& call, const replay::Operation& operation) {
    if (operation.role == replay::Operation::Role::none || operation.site.routine->kind == 0)
      return;
    const std::uint64_t id = ++last_id_;
    for (const auto& [phase, ns] :
         {std::pair('b', operation.posted_ns), std::pair('e', call.ended_ns)}) {
      write(R"("ph":"{}","cat":"request","id":{},{},{})", phase, id, name_of(operation.site.id),
            at(call.rank, call.thread, ns));
    }
  }

  void write_arrow(const replay::Call& call, const replay::Message& message) {
    if (!message.is_paired() || !message.is_certain || message.is_probe ||
        !is_shown(message.source))
      return;
    const std::uint64_t id = ++last_id_;
    write(R"("ph":"s","cat":"message","name":"message","id":{},{},"args":{{"tag":{},"bytes":{}}})",
          id, at(message.source, message.send.thread, message.send.posted_ns), message.tag,
          message.send.bytes);
    write(R"("ph":"f","bp":"e","cat":"message","name":"message","id":{},{})", id,
          at(call.rank, call.thread, call.ended_ns));
  }

  std::FILE* file_;
  const char* separator_ = "";
  const analyse::Job* job_ = nullptr;
  std::vector<std::string> names_;  // of its sites, as members of an event
  std::int64_t first_process_ = 0;
  double zero_ns_ = 0;
  std::uint64_t last_id_ = 0;
};

}  // namespace

void write_perfetto(const analyse::Run& run, const Settings& /*settings*/, std::FILE* file) {
  std::fputs(R"({"displayTimeUnit":"ns","traceEvents":[)", file);
  ChromeTrace trace(file);
  for (const analyse::Job& job : run.jobs) {
    if (!job.slowness.is_traced) continue;
    const std::uint64_t later_ns = job.ranks.front().report.start_unix_ns -
                                   run.jobs.front().ranks.front().report.start_unix_ns;
    trace.add_job(job, run.jobs.size() == 1, static_cast<double>(later_ns));
  }
  std::fputs("\n]}\n", file);
}

}  // namespace mpireq::render
