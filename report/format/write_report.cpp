#include "report/format/write_report.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <nlohmann/json.hpp>
#include <system_error>
#include <utility>

#include "report/format/descriptor.hpp"

namespace mpireq::format {
namespace {

// Straight into text. A tree of JSON values takes many times the memory, and ends the process if
// there is none left for taking it apart.
template <class T>
void encode(const T& value, std::string& text);

struct FieldWriter {
  std::string& text;
  const char* separator = "";

  template <class T>
  void always(std::string_view key, const T& value) {
    text += std::exchange(separator, ",");
    encode(std::string(key), text);
    text += ':';
    encode(value, text);
  }

  template <class T>
  void operator()(std::string_view key, const std::optional<T>& value) {
    if (value) always(key, *value);
  }

  template <class T>
  void operator()(std::string_view key, const T& value) {
    const std::size_t start = text.size();
    const char* before = separator;
    always(key, value);
    const auto written = std::string_view(text).substr(text.find(':', start) + 1);
    for (const std::string_view nothing : {"0", "false", "\"\"", "[]", "{}"}) {
      if (written != nothing) continue;
      separator = before;
      return text.resize(start);
    }
  }
};

template <class T>
void encode(const T& value, std::string& text) {
  if constexpr (std::is_same_v<T, std::string>) {
    text += nlohmann::json(value).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  } else if constexpr (std::is_arithmetic_v<T>) {
    text += fmt::to_string(value);
  } else if constexpr (requires { value.front(); }) {
    text += '[';
    for (const char* separator = ""; const auto& element : value) {
      text += std::exchange(separator, ",");
      encode(element, text);
    }
    text += ']';
  } else {
    FieldWriter writer{text += '{'};
    if constexpr (requires { typename T::mapped_type; }) {
      for (const auto& [key, member] : value) writer.always(key, member);
    } else {
      T::fields(value, writer);
    }
    text += '}';
  }
}

bool write_all(int file, std::string_view content) {
  if (!may_grow_to(content.size())) return false;
  while (!content.empty()) {
    const ssize_t written = write(file, content.data(), content.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) content.remove_prefix(written);
  }
  return true;
}

bool publish(int folder, const std::string& from, const std::string& to) {
  // NFS has no RENAME_NOREPLACE, and FAT has no links.
  return renameat2(folder, from.c_str(), folder, to.c_str(), RENAME_NOREPLACE) == 0 ||
         (errno != EEXIST && linkat(folder, from.c_str(), folder, to.c_str(), 0) == 0);
}

}  // namespace

std::string to_json(const RankReport& report) {
  std::string text;
  encode(report, text);
  text += '\n';
  return text;
}

void create_atomically(const std::string& path, std::string_view content, int folder) {
  const std::string temporary = fmt::format("{}.{}.tmp", path, getpid());
  const int file = openat(folder, temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (file < 0) throw std::system_error(errno, std::generic_category(), path);
  int error = write_all(file, content) ? 0 : errno;
  if (close(file) != 0 && error == 0) error = errno;
  if (error == 0 && !publish(folder, temporary, path)) error = errno;
  unlinkat(folder, temporary.c_str(), 0);
  if (error != 0) throw std::system_error(error, std::generic_category(), path);
}

}  // namespace mpireq::format
