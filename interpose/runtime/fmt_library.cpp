// The part of fmt that is not in its headers, compiled once. The shared libfmt will not do, as the
// program may bring another version; header-only, each file that formats would take seconds longer.
#define FMT_HEADER_ONLY
#include <fmt/format.h>

namespace {

[[gnu::used]] std::string (*const format)(fmt::string_view, fmt::format_args) = fmt::vformat;
[[gnu::used]] const auto assertion = fmt::detail::assert_fail;

}  // namespace
