// mpireq-view. This is the one place that turns an error into a message and an exit status.
#include <exception>

#include "report/symbolize/binary.hpp"
#include "report/view/terminal.hpp"
#include "report/view/view.hpp"

// A broken program may well exit with 0 or 1, so mpireq-run gets its answers in other numbers.
enum Status { passed, gate_failed, refused, launcher_yes = 10, launcher_no = 11 };

int main(int argc, char** argv) try {
  mpireq::symbolize::stay_offline();
  if (argc > 2 && argv[1] == std::string_view("--launcher")) {
    return mpireq::view::answer_launcher({argv + 2, argv + argc}) ? launcher_yes : launcher_no;
  }
  const auto options = mpireq::view::parse_options(argc, argv);
  return !options || mpireq::view::view(*options) ? passed : gate_failed;
} catch (const std::exception& error) {
  mpireq::view::complain(error.what());
  return refused;
}
