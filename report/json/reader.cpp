#include "report/json/reader.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

namespace mpireq::json {

Element parse_file(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0 || access(path.c_str(), R_OK) != 0) {
    throw std::runtime_error(std::generic_category().message(errno));
  }
  if (!S_ISREG(status.st_mode)) throw std::runtime_error("it is not a regular file");
  const auto size = static_cast<std::size_t>(status.st_size);
  if (size > max_file_bytes) {
    throw std::runtime_error(fmt::format("it is over the limit of {} MiB", max_file_bytes >> 20));
  }

  thread_local simdjson::dom::parser parser;
  simdjson::padded_string text;
  Element root;
  auto error = simdjson::padded_string::load(path).get(text);
  if (error == simdjson::SUCCESS && parser.max_depth() != max_depth) {
    error = parser.allocate(size, max_depth);
  }
  if (error == simdjson::SUCCESS) {
    // An editor may have added a byte order mark, which older versions of simdjson refuse.
    if (std::string_view(text).starts_with("\xEF\xBB\xBF")) std::fill_n(text.data(), 3, ' ');
    error = parser.parse(text).get(root);
  }
  switch (error) {
    case simdjson::SUCCESS:
      return root;
    case simdjson::EMPTY:
      throw std::runtime_error("it is empty");
    case simdjson::DEPTH_ERROR:
      throw std::runtime_error(fmt::format("it is nested past the limit of {} levels", max_depth));
    case simdjson::IO_ERROR:
    case simdjson::MEMALLOC:
      throw std::runtime_error(simdjson::error_message(error));
    default:
      throw std::runtime_error("it is truncated, or is not JSON");
  }
}

}  // namespace mpireq::json
