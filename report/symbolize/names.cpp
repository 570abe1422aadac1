#include "report/symbolize/names.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <memory>

namespace mpireq::symbolize {
namespace {

bool is_word_letter(unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; }

void erase_all(std::string& text, std::string_view part) {
  for (auto at = text.find(part); at != std::string::npos; at = text.find(part, at)) {
    text.erase(at, part.size());
  }
}

// The length of "operator()", "operator<<" or "operator bool" at `at`, less any word; else 0.
std::size_t operator_length(std::string_view name, std::size_t at) {
  constexpr std::string_view word = "operator";
  if (!name.substr(at).starts_with(word) || (at > 0 && is_word_letter(name[at - 1]))) return 0;
  const auto rest = name.substr(at + word.size());
  if (rest.starts_with("()") || rest.starts_with("[]")) return word.size() + 2;
  auto signs = std::min(rest.find_first_not_of("<>=-"), rest.size());
  if (rest.substr(signs).starts_with(' ')) ++signs;
  return word.size() + signs;
}

}  // namespace

std::string demangle(std::string_view symbol, bool fortran) {
  std::string name(symbol.substr(0, symbol.find_first_of(".@", 1)));  // .isra.0, @@GLIBC_2.34
  if (name.starts_with("_Z")) {
    const std::unique_ptr<char, decltype(&std::free)> plain(
        abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), &std::free);
    return plain ? plain.get() : name;
  }
  if (const auto at = name.find("_MOD_", 2); name.starts_with("__") && at != std::string::npos) {
    return name.substr(2, at - 2) + "::" + name.substr(at + 5);
  }
  if (name == "MAIN__") return "main program";
  if (fortran && name.ends_with('_') && !name.starts_with('_') && name == lower_case(name)) {
    name.pop_back();
  }
  return name;
}

std::string short_name(std::string_view function) {
  if (function.starts_with('<')) return std::string(function);  // Python's <module>
  std::string name(function);
  erase_all(name, "(anonymous namespace)::");
  erase_all(name, "[abi:cxx11]");
  if (name.find_first_of("(<") == std::string::npos) return name;

  std::string result;
  int depth = 0;
  for (std::size_t at = 0; at < name.size(); ++at) {
    const char letter = name[at];
    if (const auto length = operator_length(name, at)) {
      if (depth == 0) result.append(name, at, length);
      at += length - 1;
    } else if (letter == '<' || letter == '(') {
      if (depth++ == 0 && letter == '<') result += "<>";
    } else if (letter == '>' || letter == ')') {
      depth = std::max(depth - 1, 0);
    } else if (depth == 0 && letter == ' ') {
      const std::string_view rest = std::string_view(name).substr(at + 1);
      const auto word = rest.substr(0, rest.find_first_of(" :"));
      if (word == "const" || word == "volatile" || word.starts_with('&')) {
        at += word.size();
      } else {
        result.clear();  // that was the return type
      }
    } else if (depth == 0) {
      result += letter;
    }
  }
  return result;
}

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& letter : result) letter = static_cast<char>(std::tolower(letter & 0xff));
  return result;
}

std::string_view base_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

}  // namespace mpireq::symbolize
