// Most random edits break a report's syntax or shift all of a state's records, and the reader stops
// early. So three edits in four change one number and keep the rest in place.
#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <random>
#include <string>

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

namespace {

using Random = std::minstd_rand;

std::int64_t edge_value(Random& random) {
  constexpr std::array<std::int64_t, 9> edges{0,         0,         2,         4,        1 << 20,
                                              INT32_MAX, INT32_MIN, INT64_MAX, INT64_MIN};
  const std::uint64_t edge = edges[random() % edges.size()];
  return static_cast<std::int64_t>(edge + random() % 5 - 2);
}

void change_number(std::string& json, Random& random) {
  const auto start = json.find_first_of("-0123456789", json.find(':', random() % json.size()));
  if (start == std::string::npos) return;
  const auto length = json.find_first_not_of("-0123456789", start) - start;
  const std::int64_t value = edge_value(random);
  json.replace(start, length,
               random() % 4 == 0 ? std::to_string(static_cast<std::uint64_t>(value))
                                 : std::to_string(value));
}

// States are mostly zeros, so it picks a field near a byte that is in use.
void change_field(std::string& state, Random& random) {
  const std::size_t width = std::size_t{1} << random() % 4;
  const auto field = [&](std::size_t spread) {
    std::size_t at = random() % state.size();
    for (int tries = 0; tries < 100 && state[at] == '\0'; ++tries) at = random() % state.size();
    return &state[std::min(at + random() % spread, state.size() - width) / width * width];
  };
  const std::int64_t value = edge_value(random);
  const void* source = &value;
  if (random() % 3 == 0) source = field(1);  // with luck, a pointer
  std::memmove(field(32), source, width);
}

}  // namespace

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t most, unsigned seed) {
  Random random(seed);
  std::string input(data, data + size);
  const bool is_report = input.starts_with('{');
  if (size < 64 || !(is_report || input.starts_with("mpireq")) || random() % 4 == 0) {
    return LLVMFuzzerMutate(data, size, most);
  }
  (is_report ? change_number : change_field)(input, random);
  return input.copy(reinterpret_cast<char*>(data), most);
}
