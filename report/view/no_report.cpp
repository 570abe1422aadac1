#include "report/view/view.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <gelf.h>
#include <regex.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "report/view/command.hpp"

namespace mpireq::view {
namespace {

constexpr auto drops_environment =
    R"(^(--?g?env(none|list| LD_PRELOAD)|--export[= ]\S+|LD_PRELOAD=\S*|--cleanenv)( |$))";
constexpr auto names_hosts = "^(--?(hosts?|hostfile|machinefile|nodelist|nodes)(=|$)|-[Hf]$|srun$)";
constexpr auto inner_form = "put mpireq-run after the launcher, right before the program";

// Empty if there is no match. std::regex would overflow the stack on a long word.
std::string first_group(const char* pattern, const std::string& text) {
  regex_t compiled;
  if (regcomp(&compiled, pattern, REG_EXTENDED) != 0) return "";
  regmatch_t groups[2];
  const bool found = regexec(&compiled, text.c_str(), 2, groups, 0) == 0;
  regfree(&compiled);
  return found ? text.substr(groups[1].rm_so, groups[1].rm_eo - groups[1].rm_so) : "";
}

// A 64-bit ELF program that names no dynamic loader.
bool is_static(const std::string& path) {
  elf_version(EV_CURRENT);
  const int file = open(path.c_str(), O_RDONLY);
  Elf* elf = elf_begin(file, ELF_C_READ, nullptr);
  std::size_t count = 0;
  const Elf64_Phdr* segments = elf_getphdrnum(elf, &count) == 0 ? elf64_getphdr(elf) : nullptr;
  const bool result = segments && std::none_of(segments, segments + count,
                                               [](auto& one) { return one.p_type == PT_INTERP; });
  elf_end(elf);
  close(file);
  return result;
}

std::string about_program(const std::string& word) {
  auto paths = word.find('/') == std::string::npos ? on_path(word) : std::vector<std::string>();
  paths.push_back(word);
  for (const std::string& path : paths) {
    struct stat status {};
    if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) continue;
    if (access(path.c_str(), X_OK) != 0) continue;
    if ((status.st_mode & (S_ISUID | S_ISGID)) != 0) {
      return "is setuid or setgid, so the loader ignores LD_PRELOAD: run a plain copy of it";
    }
    if (!is_static(path)) break;
    return "is linked statically, so nothing can be preloaded: link it without -static";
  }
  return "";
}

std::string what_drops_environment(const std::vector<std::string>& command) {
  for (std::size_t index = 0; index < command.size(); ++index) {
    const std::string value = index + 1 < command.size() ? command[index + 1] : "";
    std::string found = first_group(drops_environment, command[index] + ' ' + value);
    if (!found.empty() && first_group("^(--export.ALL)", found).empty()) return found;
  }
  const std::string all = fmt::format("{}", fmt::join(command, " "));
  return first_group(R"(\benv (-i|--ignore-environment|-) )", all).empty() ? "" : "env -i";
}

}  // namespace

std::vector<std::string> why_no_report(const std::vector<std::string>& command,
                                       const std::string& folder, bool failed) {
  std::vector<std::string> lines{"no rank reported. The likely reason:"};
  bool remote = false;
  for (const std::string& word : command) {
    const std::string reason = about_program(word);
    if (!reason.empty()) lines.push_back(fmt::format("  '{}' {}", word, reason));
    remote = remote || !first_group(names_hosts, word).empty();
  }
  if (const std::string words = what_drops_environment(command); !words.empty()) {
    lines.push_back("  '" + words + "' keeps mpireq's variables from the ranks: " + inner_form);
  }
  if (lines.size() > 1) return lines;

  lines = {
      "no rank reported. Possible reasons, the likeliest first:",
      fmt::format("  - the program never called MPI{}",
                  failed ? ", or did not get through MPI_Init" : ""),
      "  - MPI is linked into it statically: link it to the shared MPI library",
      "  - its MPI has no back end: build mpireq with -DMPIREQ_MPI_COMPILERS=/path/to/its/mpicc",
      fmt::format("  - the launcher or a script dropped LD_PRELOAD: {}", inner_form)};
  lines.insert(remote && !failed ? lines.begin() + 1 : lines.end(),
               "  - its hosts do not share " + folder +
                   ", or mpireq's own folder: use -o, and install mpireq, on a shared file system");
  return lines;
}

}  // namespace mpireq::view
