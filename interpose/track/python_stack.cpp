#include "interpose/track/python_stack.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <string_view>

#include "interpose/track/modules.hpp"

namespace mpireq::track {
namespace {

struct Object;

class Python {
  template <class Signature>
  Signature* find(const char* name) {
    void* address = dlsym(RTLD_DEFAULT, name);
    usable &= address != nullptr;
    return reinterpret_cast<Signature*>(address);
  }

 public:
  bool usable = true;
  int (*const initialized)() = find<int()>("Py_IsInitialized");
  void* (*const this_thread)() = find<void*()>("PyGILState_GetThisThreadState");
  int (*const lock)() = find<int()>("PyGILState_Ensure");
  void (*const unlock)(int) = find<void(int)>("PyGILState_Release");
  Object* (*const frame)() = find<Object*()>("PyEval_GetFrame");
  int (*const line)(Object*) = find<int(Object*)>("PyFrame_GetLineNumber");
  Object* (*const intern)(const char*) = find<Object*(const char*)>("PyUnicode_InternFromString");
  Object* (*const attribute)(Object*,
                             Object*) = find<Object*(Object*, Object*)>("PyObject_GetAttr");
  Object* (*const encode)(Object*) = find<Object*(Object*)>("PyUnicode_EncodeFSDefault");
  char* (*const characters)(Object*) = find<char*(Object*)>("PyBytes_AsString");
  void (*const release)(Object*) = find<void(Object*)>("Py_DecRef");
  void (*const save_error)(Object**, Object**,
                           Object**) = find<void(Object**, Object**, Object**)>("PyErr_Fetch");
  void (*const restore_error)(Object*, Object*,
                              Object*) = find<void(Object*, Object*, Object*)>("PyErr_Restore");
  const Object* const none = find<Object>("_Py_NoneStruct");
};

// mpi4py lets go of the interpreter lock just before it calls MPI, and takes it again just after.
// Taking it in between is no different from having been slow to let go.
class Locked {
 public:
  explicit Locked(const Python& python) : python_(python), state_(python.lock()) {
    python_.save_error(&type_, &value_, &traceback_);
  }
  ~Locked() {
    python_.restore_error(type_, value_, traceback_);
    python_.unlock(state_);
  }
  Locked(const Locked&) = delete;
  Locked& operator=(const Locked&) = delete;

 private:
  const Python& python_;
  int state_;
  Object *type_ = nullptr, *value_ = nullptr, *traceback_ = nullptr;
};

PythonStack running_frames(const Python& python, int depth) {
  PythonStack result;
  if (!python.usable || python.initialized() == 0 || !python.this_thread()) return result;
  const Locked locked(python);

  using Owned = std::unique_ptr<Object, void (*)(Object*)>;
  const auto get = [&](Object* from, const char* name) {
    const Owned key(from ? python.intern(name) : nullptr, python.release);
    return Owned(key ? python.attribute(from, key.get()) : nullptr, python.release);
  };
  const auto text = [&](Object* from, const char* name) {
    const Owned value = get(from, name);
    return Owned(value ? python.encode(value.get()) : nullptr, python.release);
  };

  Owned outer(nullptr, python.release);
  for (Object* frame = python.frame(); frame && frame != python.none; frame = outer.get()) {
    result.truncated = std::ssize(result.frames) == depth;
    if (result.truncated) break;
    const Owned code = get(frame, "f_code");
    const Owned file = text(code.get(), "co_filename");
    const Owned function = text(code.get(), "co_name");
    if (!file || !function) break;
    result.frames.push_back(
        {&python_function(python.characters(file.get()), python.characters(function.get())),
         static_cast<std::uint64_t>(std::max(python.line(frame), 0))});
    outer = get(frame, "f_back");
  }
  return result;
}

}  // namespace

PythonStack python_stack(int depth) {
  static const Python python;
  PythonStack stack = running_frames(python, depth);
  // As when mpi4py finalizes MPI, after the interpreter has shut down.
  if (stack.frames.empty()) stack.frames.push_back({&python_function("<mpi4py>", "<exit>"), 0});
  return stack;
}

std::vector<state::Frame> with_python_frames(std::span<const state::Frame> native,
                                             std::span<const state::Frame> python) {
  std::vector frames(native.begin(), std::ranges::find(native, Owner::mpi4py, owner));
  frames.insert(frames.end(), python.begin(), python.end());
  return frames;
}

}  // namespace mpireq::track
