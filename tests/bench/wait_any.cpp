// Times mpireq::wait_any against raw MPI_Waitany over 1,000 receives, and prints the ratios.
// Runs on one rank. The two take turns, and each ratio is the median over the turns.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <mpireq/request.hpp>
#include <numeric>
#include <random>
#include <vector>

namespace {

constexpr int count = 1000;
constexpr int turns = 201;

struct Raw {
  std::vector<MPI_Request> requests = std::vector<MPI_Request>(count, MPI_REQUEST_NULL);
  void post(std::size_t index, int& value) {
    MPI_Irecv(&value, 1, MPI_INT, 0, static_cast<int>(index), MPI_COMM_SELF, &requests[index]);
  }
  std::size_t wait_any() {
    int index = MPI_UNDEFINED;
    MPI_Waitany(count, requests.data(), &index, MPI_STATUS_IGNORE);
    return static_cast<std::size_t>(index);
  }
};

struct Typed {
  std::vector<mpireq::Request> requests = std::vector<mpireq::Request>(count);
  void post(std::size_t index, int& value) {
    requests[index] =
        mpireq::irecv(std::span(&value, 1), 0, static_cast<int>(index), MPI_COMM_SELF);
  }
  std::size_t wait_any() { return mpireq::wait_any(requests).value_or(count); }
};

// Draining: all the receives are complete, and are collected one by one. Steady: all are pending,
// and one at a time is matched, collected and posted again.
enum class Pattern { draining, steady };

void deliver(std::size_t index) {
  const int tag = static_cast<int>(index);
  MPI_Send(&tag, 1, MPI_INT, 0, tag, MPI_COMM_SELF);
}

// Nanoseconds per wait. Only the waits are timed: matching a message takes longer, and would hide
// the difference.
template <class Requests>
double measure(Pattern pattern, const std::vector<std::size_t>& order) {
  using Clock = std::chrono::steady_clock;
  std::vector<int> values(count);
  Requests requests;
  for (std::size_t index = 0; index < count; ++index) requests.post(index, values[index]);

  Clock::duration steady{};
  if (pattern == Pattern::steady) {
    for (const std::size_t index : order) {
      deliver(index);
      const auto start = Clock::now();
      const std::size_t found = requests.wait_any();
      steady += Clock::now() - start;
      if (found != index) std::abort();
      requests.post(index, values[index]);
    }
  }

  for (std::size_t index = 0; index < count; ++index) deliver(index);
  const auto start = Clock::now();
  for (int left = count; left > 0; --left) {
    if (requests.wait_any() >= count) std::abort();
  }
  const auto time = pattern == Pattern::steady ? steady : Clock::now() - start;
  return std::chrono::duration<double, std::nano>(time).count() / count;
}

double median(std::vector<double> samples) {
  std::sort(samples.begin(), samples.end());
  return samples[samples.size() / 2];
}

void compare(Pattern pattern, const char* name) {
  std::vector<std::size_t> order(count);
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::vector<double> raw(turns);
  std::vector<double> typed(turns);
  std::vector<double> ratios(turns);
  for (unsigned turn = 0; turn < turns; ++turn) {
    std::shuffle(order.begin(), order.end(), std::mt19937(turn));
    if (turn % 2 == 0) raw[turn] = measure<Raw>(pattern, order);
    typed[turn] = measure<Typed>(pattern, order);
    if (turn % 2 != 0) raw[turn] = measure<Raw>(pattern, order);
    ratios[turn] = typed[turn] / raw[turn];
  }
  std::printf("%-8s  MPI_Waitany %6.0f ns  mpireq::wait_any %6.0f ns  ratio %.3f\n", name,
              median(raw), median(typed), median(ratios));
}

}  // namespace

int main(int argc, char** argv) try {
  MPI_Init(&argc, &argv);
  compare(Pattern::draining, "draining");
  compare(Pattern::steady, "steady");
  MPI_Finalize();
} catch (const std::exception& error) {
  static_cast<void>(std::fprintf(stderr, "wait_any: %s\n", error.what()));
  return 1;
}
