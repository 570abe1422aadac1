#include "report/load/read_all.hpp"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>

namespace mpireq::load {
namespace {

// Consuming is serial, so more would only wait.
constexpr std::size_t max_threads = 8;

Loaded try_to_read(const RankFile& file) {
  try {
    return {read_rank(file)};
  } catch (const std::exception& error) {
    return {std::nullopt, error.what()};
  }
}

}  // namespace

void read_all(const std::vector<RankFile>& files,
              const std::function<void(const RankFile&, Loaded&)>& consume) {
  std::atomic<std::size_t> next = 0;
  std::mutex mutex;
  std::condition_variable turned;
  std::size_t turn = 0;
  std::exception_ptr failure;

  const auto work = [&] {
    for (std::size_t index = next++; index < files.size(); index = next++) {
      Loaded loaded = try_to_read(files[index]);
      std::unique_lock lock(mutex);
      turned.wait(lock, [&] { return turn == index || failure; });
      if (failure) return;
      try {
        consume(files[index], loaded);
      } catch (...) {
        failure = std::current_exception();
      }
      ++turn;
      turned.notify_all();
    }
  };

  const auto threads =
      std::min<std::size_t>({std::thread::hardware_concurrency(), max_threads, files.size()});
  std::vector<std::jthread> workers;
  while (workers.size() + 1 < threads) workers.emplace_back(work);
  work();
  workers.clear();
  if (failure) std::rethrow_exception(failure);
}

}  // namespace mpireq::load
