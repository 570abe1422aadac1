// Why the job is slow: the causes of its waits, its efficiency, its regions and its stretches.
#include "report/html/job_data.hpp"

namespace mpireq::html {
namespace {

constexpr std::size_t most_of_a_list = 200;
constexpr std::size_t most_causes_of_a_wait = 8;

void write_causes(JobData& data, std::span<const analyse::Cause> causes) {
  auto& out = data.out;
  out.objects("causes", causes, [&](const analyse::Cause& cause) {
    out("ranks", analyse::name_ranks(cause.ranks));
    out("seconds", cause.seconds);
    out("in_call", cause.in_call);
    if (cause.from) out("from", data.call(*cause.from));
    out("to", data.call(cause.to));
    if (!cause.hot_stack.empty()) out("hot", data.calls.number("", cause.hot_stack));
  });
}

void write_wait(JobData& data, const analyse::Waiting& wait) {
  auto& out = data.out;
  out("kind", wait.cause);
  out("seconds", wait.seconds);
  out("ranks", analyse::name_ranks(wait.ranks));
  out("call", data.call(wait.site));
  out("posted", data.call(wait.posted));
  out("cause_count", wait.caused_by.size());
  write_causes(
      data,
      std::span(wait.caused_by).first(std::min(wait.caused_by.size(), most_causes_of_a_wait)));
}

}  // namespace

void write_slowness(JobData& data) {
  auto& out = data.out;
  const analyse::Slowness& slowness = data.job.slowness;
  out("efficiency", slowness.efficiency);
  out("traced_seconds", slowness.traced_seconds);
  write_causes(data, data.first(slowness.causes, most_of_a_list, "causes of waiting"));
  out.objects("waits", data.first(slowness.waits, most_of_a_list, "waits"),
              [&](const analyse::Waiting& wait) { write_wait(data, wait); });
  out.objects("regions", data.first(slowness.regions, most_of_a_list, "regions"),
              [&](const analyse::Region& region) {
                out("name", region.name);
                out("calls", region.calls);
                out("seconds", region.seconds);
                out("mpi_seconds", region.mpi_seconds);
                out("ranks", analyse::name_ranks(region.ranks));
                out("rank_count", region.ranks.size());
                out("efficiency", region.efficiency);
              });
  out.objects("stretches", data.first(slowness.stretches, most_of_a_list, "stretches of work"),
              [&](const analyse::Stretch& stretch) {
                out.fields(stretch);
                out("rank_count", data.job.sites[stretch.to].figures.by_rank.size());
                if (stretch.from) out("from", data.call(*stretch.from));
                out("to", data.call(stretch.to));
              });
}

}  // namespace mpireq::html
