// Numbers as people read them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace mpireq::analyse {

std::string with_commas(std::uint64_t number);                     // "12,345"
std::string counted(std::uint64_t number, std::string_view noun);  // "1 rank", "2 ranks"
std::string duration(std::uint64_t nanoseconds);                   // "1.25 ms"
std::string byte_size(std::uint64_t bytes);                        // "4 B", "1.50 MiB"
std::string percent(double share);                                 // "42%", "0.3%"

// 0 if the whole is.
double ratio(std::uint64_t part, std::uint64_t whole);

std::string_view trim(std::string_view text);

}  // namespace mpireq::analyse
