#include "report/format/write_report.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <nlohmann/json.hpp>
#include <system_error>

namespace mpireq::format {
namespace {

using Json = nlohmann::ordered_json;

template <class T>
Json encode(const T& value);

struct FieldWriter {
  Json object = Json::object();

  template <class T>
  void always(const char* key, const T& value) {
    object[key] = encode(value);
  }
  template <class T>
  void operator()(const char* key, const std::optional<T>& value) {
    if (value) always(key, *value);
  }
  template <class T>
  void operator()(const char* key, const T& value) {
    Json encoded = encode(value);
    const bool is_default = encoded.empty() || encoded == 0 || encoded == false ||
                            (encoded.is_string() && encoded.get_ref<std::string&>().empty());
    if (!is_default) object[key] = std::move(encoded);
  }
};

template <class T>
Json encode(const T& value) {
  if constexpr (requires(FieldWriter & writer) { T::fields(value, writer); }) {
    FieldWriter writer;
    T::fields(value, writer);
    return std::move(writer.object);
  } else if constexpr (requires { value.front(); } && !std::is_same_v<T, std::string>) {
    Json array = Json::array();
    for (const auto& element : value) array.push_back(encode(element));
    return array;
  } else {
    return value;
  }
}

bool write_all(int file, std::string_view content) {
  // Passing the limit on file size would end the process with SIGXFSZ.
  rlimit limit{};
  if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && content.size() > limit.rlim_cur) {
    errno = EFBIG;
    return false;
  }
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
  return encode(report).dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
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
