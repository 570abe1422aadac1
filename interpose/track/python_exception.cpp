// Uses only calls of CPython's stable ABI, found at run time, so it fits any Python 3.
#include "interpose/track/python_exception.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <memory>

#include "interpose/track/events.hpp"
#include "interpose/track/faults.hpp"

namespace mpireq::track {
namespace exception_api {
namespace {

struct Object;

// watch_python_exit() has seen that this is CPython.
template <class Result = Object*, class... Arguments>
Result call(const char* name, Arguments... arguments) {
  return reinterpret_cast<Result (*)(Arguments...)>(dlsym(RTLD_DEFAULT, name))(arguments...);
}

struct Release {
  void operator()(Object* object) const { call<void>("Py_DecRef", object); }
};
using Owned = std::unique_ptr<Object, Release>;

Object* none() { return static_cast<Object*>(dlsym(RTLD_DEFAULT, "_Py_NoneStruct")); }

// Null for a failure and for None.
Owned own(Object* result) {
  if (!result) call<void>("PyErr_Clear");
  Owned owned(result);
  return result == none() ? nullptr : std::move(owned);
}

Owned get(const Owned& from, const char* name) {
  return from ? own(call("PyObject_GetAttrString", from.get(), name)) : nullptr;
}

Owned import(const char* name) { return own(call("PyImport_ImportModule", name)); }

std::string text(const Owned& object) {
  const Owned string = object ? own(call("PyObject_Str", object.get())) : nullptr;
  const Owned bytes = string ? own(call("PyUnicode_EncodeFSDefault", string.get())) : nullptr;
  return bytes ? call<const char*>("PyBytes_AsString", bytes.get()) : "";
}

// Holds the interpreter lock, and keeps an error that is being raised out of our way.
class Entered {
 public:
  Entered() { call<void>("PyErr_Fetch", &type_, &value_, &traceback_); }
  ~Entered() {
    call<void>("PyErr_Restore", type_, value_, traceback_);
    call<void>("PyGILState_Release", state_);
  }
  Entered(const Entered&) = delete;
  Entered& operator=(const Entered&) = delete;

 private:
  int state_ = call<int>("PyGILState_Ensure");
  Object *type_ = nullptr, *value_ = nullptr, *traceback_ = nullptr;
};

bool is_running_here() {
  return call<int>("Py_IsInitialized") != 0 && call("PyGILState_GetThisThreadState");
}

// pytest, debuggers and consoles set sys.last_value too, for exceptions that they have caught.
bool ended_the_program(const Owned& sys, const Owned& error, const Owned& traceback) {
  const Owned outermost = get(traceback, "tb_frame");
  const std::string function = text(get(get(outermost, "f_code"), "co_name"));
  const Owned exception = get(import("builtins"), "Exception");  // not Ctrl-C or sys.exit
  return (function == "<module>" || function == "_run_module_as_main") &&
         !get(outermost, "f_back") && !get(sys, "ps1") && exception &&
         call<int>("PyErr_GivenExceptionMatches", error.get(), exception.get()) != 0;
}

void publish_last_error() {
  const Entered entered;
  const Owned sys = import("sys");
  const Owned error = get(sys, "last_value");
  Owned traceback = get(sys, "last_traceback");
  if (!error || !ended_the_program(sys, error, traceback)) return;

  std::vector<state::Frame> frames;
  for (; traceback; traceback = get(traceback, "tb_next")) {
    const Owned code = get(get(traceback, "tb_frame"), "f_code");
    frames.push_back({&python_function(text(get(code, "co_filename")), text(get(code, "co_name"))),
                      std::strtoull(text(get(traceback, "tb_lineno")).c_str(), nullptr, 10)});
  }
  std::ranges::reverse(frames);
  const std::string words = text(error);
  publish(event::Crashed{
      .cause = "an uncaught " + text(get(get(error, "__class__"), "__name__")),
      .detail = words.empty() ? "" : ": " + words.substr(0, words.find('\n')),
      .hint = "fix or handle the exception; only with python -m mpi4py does it end the other ranks",
      .frames = frames});
}

Object* at_python_exit(Object* /*self*/, Object* /*unused*/) {
  guarded(publish_python_exception);
  call<void>("Py_IncRef", none());
  return none();
}

void register_exit_function() {
  constexpr int takes_no_arguments = 4;  // METH_NOARGS
  static struct {
    const char* name;
    Object* (*function)(Object*, Object*);
    int flags;
    const char* documentation;
  } definition{"mpireq", at_python_exit, takes_no_arguments, nullptr};
  const Entered entered;
  Object* const null = nullptr;
  const Owned function = own(call("PyCFunction_NewEx", &definition, null, null));
  const Owned add = get(import("atexit"), "register");
  const Owned arguments = function ? own(call("PyTuple_New", ssize_t{1})) : nullptr;
  if (!add || !arguments) return;
  call<void>("Py_IncRef", function.get());  // The tuple takes this reference over.
  call<int>("PyTuple_SetItem", arguments.get(), ssize_t{0}, function.get());
  own(call("PyObject_CallObject", add.get(), arguments.get()));
}

std::atomic<bool> is_registered;

}  // namespace
}  // namespace exception_api

// A program that embeds Python may well go on after a script has failed.
void watch_python_exit() {
  using namespace exception_api;
  const std::string program = program_path();
  if (!program.substr(program.rfind('/') + 1).starts_with("python") || !none()) return;
  if (is_running_here() && !is_registered.exchange(true)) register_exit_function();
}

bool watches_python_exit() { return exception_api::is_registered; }

void publish_python_exception() {
  using namespace exception_api;
  if (is_registered && header->pid == getpid() && header->end == state::End::running &&
      header->crash[0] == '\0' && is_running_here()) {
    publish_last_error();
  }
}

}  // namespace mpireq::track
