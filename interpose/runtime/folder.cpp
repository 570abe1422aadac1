#include "interpose/runtime/folder.hpp"

#include <dirent.h>
#include <fcntl.h>

#include <system_error>

#include "report/format/descriptor.hpp"

namespace mpireq::runtime {

std::vector<std::string> names_in(const std::string& folder) try {
  const format::Descriptor listing(folder, O_RDONLY | O_DIRECTORY);
  std::vector<std::string> names;
  std::vector<char> buffer(8192);
  while (const ssize_t size = getdents64(listing.number(), buffer.data(), buffer.size())) {
    if (size < 0) break;
    for (ssize_t at = 0; at < size;) {
      const auto* entry = reinterpret_cast<const dirent64*>(&buffer[at]);
      if (entry->d_name[0] != '.') names.emplace_back(entry->d_name);
      at += entry->d_reclen;
    }
  }
  return names;
} catch (const std::system_error&) {
  return {};
}

}  // namespace mpireq::runtime
