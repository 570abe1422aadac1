// The best case for messages whose order is not known: a largest matching of sends with receives.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <vector>

namespace mpireq::analyse::matching {

class Assignment {
 public:
  using Numbers = std::vector<std::size_t>;
  using Allowed = std::function<bool(std::size_t send, std::size_t receive)>;

  struct Send {
    std::uint64_t left = 0;
    std::vector<const Numbers*> receives;  // that its envelope fits
  };
  struct Receive {
    std::uint64_t room = 0;
    std::map<std::size_t, std::uint64_t> taken;  // from each send
  };

  std::vector<Send> sends;
  std::vector<Receive> receives;

  // Places as many more as can be, the first sends first, moving others aside where that helps.
  // Returns false if it gave up, as there were too many ways to try.
  bool place_all(const Allowed& allowed);

 private:
  // How a search came to a send or a receive.
  struct Visit {
    std::uint64_t search = 0;
    std::size_t from = 0;
  };

  bool place_some(std::size_t first, const Allowed& allowed);
  void shift(std::size_t first, std::size_t last);

  std::vector<Visit> send_visits_;
  std::vector<Visit> receive_visits_;
  std::uint64_t search_ = 0;
  std::int64_t steps_left_ = 20'000'000;
};

}  // namespace mpireq::analyse::matching
