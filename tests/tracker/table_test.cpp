// Eight threads use the table at random, and it must agree with a model that is only a list.
#include <gtest/gtest.h>

#include <latch>
#include <map>
#include <mutex>
#include <random>
#include <thread>

#include "report/format/read_state.hpp"
#include "tests/tracker/tracking.hpp"

namespace mpireq::track {
namespace {

constexpr int thread_count = 8;
constexpr int steps = 4'000;
constexpr int lines = 5;

struct Live {
  std::uint64_t handle;
  int mark;
  std::uint64_t line;
};

// Few locks are taken, as each one would order the threads and hide races from the sanitizer.
template <class T>
class Exchange {
 public:
  void put(std::span<const T> items) {
    const std::lock_guard lock(mutex_);
    items_.insert(items_.end(), items.begin(), items.end());
  }
  std::vector<T> take_all() {
    const std::lock_guard lock(mutex_);
    return std::exchange(items_, {});
  }

 private:
  std::mutex mutex_;
  std::vector<T> items_;
};

struct World {
  std::uint64_t first_line;
  SharedValue& shared;
  std::atomic<std::uint64_t> fresh_handle;
  Exchange<std::uint64_t> freed_handles;
  Exchange<Live> passed_on;
};

class Worker {
 public:
  Worker(World& world, unsigned seed) : world_(world), random_(seed) {}

  void step() {
    const std::uint64_t choice = random_() % 100;
    if (choice < 40) return create_some();
    if (choice < 75) return complete_some();
    if (choice < 90) return use_shared_value();
    if (choice < 94) return void(recycled_ = world_.freed_handles.take_all());
    if (choice < 97) return world_.passed_on.put(std::exchange(live, {}));
    for (const Live& passed : world_.passed_on.take_all()) live.push_back(passed);
  }

  std::vector<Live> live;
  std::int64_t created = 0;
  std::int64_t live_shared = 0;

 private:
  void create_some() {
    for (auto count = random_() % 6; count > 0; --count, ++created) {
      if (recycled_.empty()) {
        recycled_.push_back(world_.fresh_handle.fetch_add(37, std::memory_order_relaxed));
      }
      const Live made{recycled_.back(), static_cast<int>(random_() % 1'000'000),
                      world_.first_line + random_() % lines};
      recycled_.pop_back();
      create(stats_at_line(made.line), made.handle, made.mark);
      live.push_back(made);
    }
  }

  void complete_some() {
    const std::size_t count = std::min<std::size_t>(live.size(), random_() % 20);
    const std::span<Live> window = std::span(live).last(count);
    std::vector<std::uint64_t> handles;
    for (const Live& each : window) handles.push_back(each.handle);
    RequestArrayCache& cache = current_thread_state().first_call->cache(count);
    ASSERT_TRUE(take_in(cache, handles));
    for (std::size_t index = 0; index < count; ++index) {
      ASSERT_EQ(cache[index].request()->envelope.tag, window[index].mark);
    }

    // As in MPI, another thread may be given a value before this one has ended its record.
    const std::size_t kept = random_() % (count / 2 + 1);
    const bool given_away = random_() % 4 == 0;
    if (given_away) world_.freed_handles.put(std::span<const std::uint64_t>(handles).subspan(kept));
    for (std::size_t index = kept; index < count; ++index) {
      complete(cache, index);
      if (given_away) continue;
      const Request* left = handle_table.find(handles[index]).request();
      ASSERT_TRUE(left->status == state::Status::vacant || left->handle != handles[index]);
      recycled_.push_back(handles[index]);
    }
    live.resize(live.size() - count + kept);
  }

  void use_shared_value() {
    ThreadState& thread = current_thread_state();
    SiteStats& stats = stats_at_line(world_.first_line + lines);
    const void* variable = &variables_[random_() % variables_.size()];
    if (live_shared > 0 && random_() % 2 == 0) {
      const auto count = [](Request& request) { request.creator().completed += 1; };
      ASSERT_TRUE(retire_shared(thread, stats, world_.shared, variable, count));
      --live_shared;
      return;
    }
    make_room(thread, stats);
    enter_shared(thread, stats, thread.shared_lists.of(world_.shared), variable);
    ++live_shared;
    ++created;
  }

  World& world_;
  std::mt19937 random_;
  std::vector<std::uint64_t> recycled_;
  std::array<int, 16> variables_{};
};

class Table : public testing::TestWithParam<unsigned> {};

TEST_P(Table, AgreesWithTheModel) {
  make_state();
  const std::uint64_t seed = GetParam();
  World world{seed * 1000, handle_table.share(seed).shared(), seed << 32};
  std::vector<Worker> workers;
  for (int index = 0; index < thread_count; ++index)
    workers.emplace_back(world, seed * 100 + index);
  {
    std::latch all_done(
        thread_count);  // or a late thread would take over an early one's thread state
    std::vector<std::jthread> threads;
    for (Worker& worker : workers) {
      threads.emplace_back([&] {
        for (int step = 0; step < steps && !HasFatalFailure(); ++step) worker.step();
        all_done.arrive_and_wait();
      });
    }
  }

  std::map<std::uint64_t, std::int64_t> expected, found;
  std::int64_t uncounted = 0;
  for (const Live& passed : world.passed_on.take_all()) workers[0].live.push_back(passed);
  for (const Worker& worker : workers) {
    for (const Live& each : worker.live) ++expected[each.line];
    expected[world.first_line + lines] += worker.live_shared;
    uncounted += worker.created;
  }
  const format::RankReport report = format::read_state(arena.segments(), true);
  for (const auto& site : report.sites) {
    const std::uint64_t line = report.frames.at(site.stack.at(0)).offset;
    if (line / 1000 != seed) continue;
    EXPECT_EQ(site.requests->created, site.requests->completed + site.requests->live);
    uncounted -= static_cast<std::int64_t>(site.requests->created);
    found[line] = static_cast<std::int64_t>(site.requests->live);
    expected.try_emplace(line);
  }
  EXPECT_EQ(found, expected);
  EXPECT_EQ(uncounted, 0);
}

INSTANTIATE_TEST_SUITE_P(Seeds, Table, testing::Range(1U, 7U));

}  // namespace
}  // namespace mpireq::track
