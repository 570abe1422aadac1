#include "interpose/runtime/say.hpp"

#include <fmt/format.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <csignal>

#include "interpose/runtime/errno_and_cancel_guard.hpp"
#include "interpose/runtime/hash.hpp"
#include "interpose/runtime/job_name.hpp"
#include "interpose/runtime/options.hpp"

namespace mpireq::runtime {
namespace {

// A closed pipe or a limit on file size must not end the job over a line of ours.
void write_without_signals(std::string_view line) {
  sigset_t harmful;
  sigset_t previous;
  sigemptyset(&harmful);
  sigaddset(&harmful, SIGPIPE);
  sigaddset(&harmful, SIGXFSZ);
  pthread_sigmask(SIG_BLOCK, &harmful, &previous);
  if (write(STDERR_FILENO, line.data(), line.size()) < 0 && (errno == EPIPE || errno == EFBIG)) {
    const timespec at_once{};
    sigtimedwait(&harmful, nullptr, &at_once);
  }
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
}

}  // namespace

void say(std::string_view text, std::string_view cause, std::string_view rest) noexcept {
  if (is_quiet()) return;
  const ErrnoAndCancelGuard guard;
  std::array<char, PIPE_BUF> line;  // more would not be written in one piece
  std::size_t length = 0;
  for (const std::string_view part : {std::string_view("mpireq: "), text, cause, rest}) {
    for (const char letter : part.substr(0, line.size() - 1 - length)) {
      line[length++] = static_cast<unsigned char>(letter) < ' ' || letter == '\x7f' ? '?' : letter;
    }
  }
  line[length++] = '\n';
  write_without_signals({line.data(), length});
}

void say_once_per_host(std::string_view topic, std::string_view text) {
  if (options().quiet) return;
  const ErrnoAndCancelGuard guard;
  // An abstract socket name is a token that needs no folder and goes with the process. The socket
  // is only bound: nothing can connect to it.
  sockaddr_un address{.sun_family = AF_UNIX};
  fmt::format("mpireq-{:x}", hash(job_name(), topic)).copy(&address.sun_path[1], 64);
  const int token = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (bind(token, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
    const bool taken = errno == EADDRINUSE;
    close(token);
    if (taken) return;
  }
  say(text);
}

}  // namespace mpireq::runtime
