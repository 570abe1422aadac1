#include "interpose/mpi/error_classes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "interpose/mpi/library.hpp"
#include "interpose/runtime/never_destroyed.hpp"

namespace mpireq::mpi {
namespace {

struct ErrorClass {
  int number;
  std::string_view name;
};

constexpr ErrorClass error_classes[] = {
#include "error_classes.inc"
};

auto&& error_texts = runtime::NeverDestroyed<std::vector<std::string>>().value;  // of each

bool texts_fit = true;  // Under the standard ABI, MPICH 5.0 gives those of other classes.

std::string ask_text(int error_class) {
  std::array<char, 4096> buffer{};  // several times any library's MPI_MAX_ERROR_STRING
  int length = 0;
  direct.Error_string(error_class, buffer.data(), &length);
  std::string_view text = buffer.data();
  if (text.starts_with("MPI"))
    text.remove_prefix(text.find(": ") == text.npos ? 0 : text.find(": ") + 2);
  return std::string(text.substr(0, text.find_last_not_of(" \n") + 1));
}

bool may_ask_about(int error_class) {
  return !runtime::mpi_behaviour.refuses_new_error_classes || error_class <= MPI_ERR_WIN ||
         error_class == MPI_ERR_RMA_RANGE;
}

}  // namespace

void learn_error_classes() {
  for (const auto& [number, name] : error_classes) {
    error_texts.push_back(may_ask_about(number) ? ask_text(number) : "");
  }
  texts_fit = ask_text(MPI_ERR_TRUNCATE).find("truncat") != std::string::npos;
}

std::string describe_error_class(int error_class, bool fatal) {
  const std::size_t index =
      std::ranges::find(error_classes, error_class, &ErrorClass::number) - error_classes;
  // One that the program or a newer library has added.
  if (index >= error_texts.size()) {
    return fatal ? fmt::format("error code {}, which is not one of MPI's", error_class)
                 : ask_text(error_class);
  }
  const std::string_view name = error_classes[index].name;
  const std::string& text = error_texts[index];
  return text.empty() || !texts_fit ? std::string(name) : fmt::format("{}: {}", name, text);
}

int error_class_in(std::string_view message) {
  std::pair<std::size_t, int> longest{0, MPI_ERR_UNKNOWN};
  for (std::size_t index = 0; index < error_texts.size(); ++index) {
    const std::string& text = error_texts[index];
    if (text.size() > longest.first && message.starts_with(text)) {
      longest = {text.size(), error_classes[index].number};
    }
  }
  return longest.second;
}

bool may_follow_a_death(int error_class) {
  const auto* known = std::ranges::find(error_classes, error_class, &ErrorClass::number);
  return known == std::end(error_classes) || error_class == MPI_ERR_OTHER ||
         error_class == MPI_ERR_INTERN || error_class == MPI_ERR_UNKNOWN ||
         known->name.find("_PROC_") != known->name.npos || known->name.ends_with("_REVOKED");
}

}  // namespace mpireq::mpi
