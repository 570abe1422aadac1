#include "report/symbolize/frames.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <initializer_list>

#include "report/symbolize/names.hpp"

namespace mpireq::symbolize {
namespace {

using Words = std::initializer_list<std::string_view>;

bool starts_with_any(std::string_view text, Words prefixes) {
  return std::any_of(prefixes.begin(), prefixes.end(),
                     [&](auto prefix) { return text.starts_with(prefix); });
}

bool contains_any(std::string_view text, Words parts) {
  return std::any_of(parts.begin(), parts.end(),
                     [&](auto part) { return text.find(part) != std::string_view::npos; });
}

// Users do call their own functions mpi_exchange, so the prefix alone proves nothing.
bool is_mpi_routine(std::string_view function, std::string_view routine) {
  if (starts_with_any(function, {"MPI::", "PMPI::"})) return true;
  const std::string name = lower_case(function);
  std::string base = lower_case(routine);
  if (base.ends_with("_c")) base.resize(base.size() - 2);
  std::string_view rest = name;
  if (starts_with_any(rest, {"p", "o"})) rest.remove_prefix(1);  // PMPI_Isend, ompi_isend_f
  if (!rest.starts_with(base)) return false;
  rest.remove_prefix(base.size());
  while (rest.ends_with('_')) rest.remove_suffix(1);
  constexpr std::array endings{"", "_c", "_f", "_f08", "_f08ts", "_fts"};
  return std::find(endings.begin(), endings.end(), rest) != endings.end();
}

// They may have been installed or copied anywhere, and a user's folder may be called mpireq too.
bool is_own_header(const Location& location) {
  const std::filesystem::path path = location.path;
  const auto folder = path.parent_path();
  const auto part = folder.filename() == "mpireq" ? path.stem() : folder.filename();
  return short_name(location.function).starts_with("mpireq::") ||
         (path.extension() == ".hpp" && (part == "request" || part == "datatype") &&
          (folder.filename() == "mpireq" || folder.parent_path().filename() == "mpireq"));
}

bool is_library(const Location& location) {
  return starts_with_any(location.module_path, {"/usr/lib", "/lib/", "/lib64/"}) ||
         is_own_header(location) ||
         starts_with_any(location.path,
                         {"/usr/include/", "/usr/lib", "/usr/local/include/", "<"}) ||
         contains_any(location.path, {"/include/c++/", "/include/mpireq/", "/include/boost/",
                                      "/lib/python3", "/site-packages/"});
}

// A crash often ends in one of these: abort, memcpy, std::terminate.
bool is_language_runtime(const Location& location) {
  return is_start_up(location) ||
         starts_with_any(location.module, {"libstdc++.", "libc++.", "libc++abi.", "libgcc_s.",
                                           "libgfortran", "libm."});
}

bool is_users_line(const Location* frame) {
  return frame->line != 0 && !frame->runtime && !is_library(*frame) && !is_language_runtime(*frame);
}

}  // namespace

void drop_mpi_frames(Stack& stack, std::string_view routine) {
  const auto end = std::find_if_not(stack.begin(), stack.end(), [&](const Location* frame) {
    return is_mpi_routine(frame->function, routine);
  });
  if (end != stack.end()) stack.erase(stack.begin(), end);
}

bool is_start_up(const Location& location) {
  return location.function == "_start" ||
         starts_with_any(location.module, {"libc.so", "libc-2", "libpthread", "ld-linux"});
}

std::size_t program_depth(const Stack& stack) {
  std::size_t depth = stack.size();
  // In a stripped program, _start has no name.
  if (depth >= 3 && stack[depth - 1]->function.empty() &&
      stack[depth - 2]->function.starts_with("__libc_start_main")) {
    --depth;
  }
  while (depth > 1 && stack[depth - 1]->runtime) --depth;
  return depth;
}

bool has_user_frame(const Stack& stack) { return std::ranges::any_of(stack, is_users_line); }

std::size_t user_frame(const Stack& stack) {
  const auto found = std::ranges::find_if(stack, is_users_line);
  if (found != stack.end()) return found - stack.begin();
  // Without lines only names tell. Our headers reach MPI through std::function and the like.
  std::size_t first = 0;
  while (first + 1 < program_depth(stack) && is_language_runtime(*stack[first])) ++first;
  for (std::size_t index = first; index + 1 < stack.size(); ++index) {
    if (is_own_header(*stack[index])) {
      first = index + 1;
    } else if (!short_name(stack[index]->function).starts_with("std::")) {
      break;
    }
  }
  return first;
}

}  // namespace mpireq::symbolize
