// Stands in for libFuzzer in an ordinary build: runs the entry point on each file named.
#include <cstdio>
#include <fstream>
#include <iterator>
#include <vector>

#include "tests/fuzz/support.hpp"

int main(int argc, char** argv) {
  mpireq::fuzz::replaying = true;
  int stale = 0;
  for (const std::string path : std::span(argv, argc).subspan(1)) {
    std::fprintf(stderr, "%s\n", path.c_str());
    std::ifstream file(path, std::ios::binary);
    const std::vector<std::uint8_t> bytes(std::istreambuf_iterator<char>(file), {});
    mpireq::fuzz::accepted = false;
    LLVMFuzzerTestOneInput(bytes.data(), bytes.size());
    if (!mpireq::fuzz::accepted && path.substr(path.rfind('/') + 1).starts_with("seed-")) {
      std::fputs("  the reader refuses this seed\n", stderr);
      ++stale;
    }
  }
  return argc > 1 && stale == 0 ? 0 : 1;
}
