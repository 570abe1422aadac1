#include "interpose/mpi/errors.hpp"

#include <dlfcn.h>

#include <cstdarg>
#include <cstdio>
#include <cstring>

#include "interpose/mpi/failed_requests.hpp"
#include "interpose/mpi/intercept.hpp"
#include "interpose/runtime/image.hpp"
#include "interpose/track/modules.hpp"
#include "interpose/track/unwind.hpp"

extern "C" int __vfprintf_chk(FILE* stream, int level, const char* format, va_list values);

namespace mpireq::mpi {
namespace {

int (*library_abort)(void*, int) = nullptr;
int (*library_fail_requests)(int, void*, const char*) = nullptr;

// Open MPI's fatal error handlers end in this, with an error class for a code. So do MPI_Abort and
// a rank that is told to end.
int abort_hook(void* communicator, int code) {
  const auto is_error_handler = [](std::uintptr_t address) {
    Dl_info info{};
    dladdr(reinterpret_cast<const void*>(address - 1), &info);
    return info.dli_sname &&
           std::string_view(info.dli_sname).starts_with(runtime::fatal_handler_prefix);
  };
  guarded([&] {
    if (track::any_caller(8, is_error_handler)) call_is_fatal(code);
  });
  return library_abort(communicator, code);
}

int failed_requests_hook(int count, void* requests, const char* message) {
  track::Call* call =
      track::this_thread_state ? track::this_thread_state->innermost_call() : nullptr;
  if (call && call->outputs.handles == requests) {
    guarded([&] { before_failed_requests_end(*call); });
  }
  return library_fail_requests(count, requests, message);
}

void read_printed(FILE* stream, const char* text) {
  const char* start = stream == stderr && text ? std::strstr(text, "Fatal error in ") : nullptr;
  const char* colon = start ? std::strstr(start, ": ") : nullptr;
  if (colon) guarded([&] { call_is_fatal(error_class_in(colon + 2)); });
}

void read_formatted(FILE* stream, std::string_view format, va_list values) {
  if (format != "%s" && format != "%s\n") return;
  va_list copy;
  va_copy(copy, values);
  read_printed(stream, va_arg(copy, const char*));
  va_end(copy);
}

int fputs_hook(const char* text, FILE* stream) {
  read_printed(stream, text);
  return std::fputs(text, stream);
}

int fprintf_hook(FILE* stream, const char* format, ...) {
  va_list values;
  va_start(values, format);
  read_formatted(stream, format, values);
  const int result = std::vfprintf(stream, format, values);
  va_end(values);
  return result;
}

int checked_fprintf_hook(FILE* stream, int level, const char* format, ...) {
  va_list values;
  va_start(values, format);
  read_formatted(stream, format, values);
  const int result = __vfprintf_chk(stream, level, format, values);
  va_end(values);
  return result;
}

}  // namespace

void watch_for_fatal_errors() {
  const auto library = runtime::Image::containing(track::mpi_library_address);
  if (!library) return;
  library->each_import([&](const runtime::Image::Import& import) {
    const auto redirect = [&](auto*& original, auto* listener) {
      // Not the import's own value: until its first use that leads to the dynamic linker, which
      // would then overwrite ours.
      original = reinterpret_cast<decltype(listener)>(as_library_sees(import.name.data()));
      if (original) library->redirect(import, reinterpret_cast<void*>(listener));
    };
    if (import.name == runtime::abort_function) redirect(library_abort, abort_hook);
    if (import.name == runtime::failed_requests_function) {
      redirect(library_fail_requests, failed_requests_hook);
    }
    const auto listen = [&](std::string_view name, auto* listener) {
      if (import.name == name) library->redirect(import, reinterpret_cast<void*>(listener));
    };
    if (!runtime::mpi_behaviour.prints_fatal_errors) return;
    listen("fputs", fputs_hook);
    listen("fprintf", fprintf_hook);
    listen("__fprintf_chk", checked_fprintf_hook);
  });
}

}  // namespace mpireq::mpi
