#include "interpose/track/python_memory.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <optional>
#include <string>
#include <utility>

#include "interpose/track/modules.hpp"
#include "interpose/track/thread_snapshot.hpp"

namespace mpireq::track {
namespace {

using Address = std::uintptr_t;

// Offsets in CPython's structures on a 64-bit machine, named as its headers name the members.
struct PythonLayout {
  unsigned long version;  // major and minor
  // PyThreadState. Up to 3.12, it leads to the current frame through a _PyCFrame.
  std::size_t native_thread_id;
  std::optional<std::size_t> cframe;
  std::size_t current_frame;
  std::size_t f_code, previous, owner;           // _PyInterpreterFrame
  std::size_t co_firstlineno, co_code_adaptive;  // PyCodeObject
  std::size_t ascii_size, compact_size;          // of the two headers of a string

  static constexpr std::size_t next = 8, instr_ptr = 56;
  static constexpr std::size_t co_filename = 112, co_name = 120, co_linetable = 136;
  static constexpr std::size_t ob_type = 8, ob_size = 16, ob_sval = 32, string_state = 32;
  static constexpr std::uint8_t frame_owned_by_cstack = 3;
};

constexpr PythonLayout python_layouts[] = {
    {0x030b, 160, 56, 8, 32, 48, 69, 72, 184, 48, 72},
    {0x030c, 144, 56, 0, 0, 8, 70, 68, 192, 40, 56},
    {0x030d, 160, std::nullopt, 72, 0, 8, 70, 68, 200, 40, 56},
};

// None of its functions needs the interpreter lock.
struct Interpreter {
  const PythonLayout* layout = nullptr;
  int (*initialized)() = nullptr;
  Address (*this_thread)() = nullptr;
  Address (*main)() = nullptr;
  Address (*first_thread)(Address) = nullptr;
  Address code_type = 0, string_type = 0, bytes_type = 0;
};

// Release publishes its members.
std::atomic<const Interpreter*> known_interpreter;

const Interpreter* running_interpreter() {
  const Interpreter* python = known_interpreter.load(std::memory_order_acquire);
  return python && python->initialized() != 0 ? python : nullptr;
}

// The format is that of Objects/locations.md in CPython. `offset` is in bytes.
std::int64_t line_at(std::string_view table, std::int64_t line, std::int64_t offset) {
  constexpr int one_line = 10, no_columns = 13, no_location = 15;
  for (std::size_t at = 0; at < table.size() && offset >= 0; ++at) {
    const auto first = static_cast<unsigned char>(table[at]);
    if (first < 128) continue;  // the rest of an entry
    const int form = first >> 3 & 15;
    if (form >= one_line && form < no_columns) line += form - one_line;
    if (form >= no_columns && form < no_location) {
      std::int64_t number = 0;
      for (std::size_t digit = 0; digit < 6 && at + 1 + digit < table.size(); ++digit) {
        number |= std::int64_t{table[at + 1 + digit] & 63} << 6 * digit;
        if ((table[at + 1 + digit] & 64) == 0) break;
      }
      line += number % 2 != 0 ? -(number / 2) : number / 2;
    }
    offset -= std::int64_t{2} * ((first & 7) + 1);
  }
  return line;
}

void append_utf8(std::string& text, std::uint32_t letter) {
  // Python keeps a byte of a file's name that is not UTF-8 as one of these surrogates.
  if (letter < 0x80 || letter - 0xdc80 < 0x80) return text.push_back(static_cast<char>(letter));
  int more = letter < 0x800 ? 1 : letter < 0x10000 ? 2 : 3;
  text.push_back(static_cast<char>(0xff80U >> more | letter >> 6 * more));
  while (more-- > 0) text.push_back(static_cast<char>(0x80 | (letter >> 6 * more & 63)));
}

// Each object's type is checked. That also turns away a build with another object header, such as
// the free-threaded one.
class FrameReader {
 public:
  FrameReader(const Interpreter& python, bool own_thread)
      : python_(python), layout_(*python.layout), own_thread_(own_thread) {}

  // 0 if it cannot be read.
  template <class T = Address>
  T value(Address place) const {
    T result{};
    return copy(place, &result, sizeof result) ? result : T{};
  }

  // None if they made no sense.
  std::optional<PythonStack> frames(Address thread, int depth) const {
    PythonStack result;
    const Address holder = layout_.cframe ? value(thread + *layout_.cframe) : thread;
    Address frame = holder != 0 ? value(holder + layout_.current_frame) : 0;
    for (int steps = 0; frame != 0; frame = value(frame + layout_.previous)) {
      if (++steps > 4 * depth + 4) return std::nullopt;
      if (value<std::uint8_t>(frame + layout_.owner) == PythonLayout::frame_owned_by_cstack) {
        continue;
      }
      result.truncated = std::ssize(result.frames) == depth;
      if (result.truncated) break;
      const Address code = value(frame + layout_.f_code);
      if (!is_a(code, python_.code_type)) return std::nullopt;
      const auto first_line = value<std::int32_t>(code + layout_.co_firstlineno);
      if (first_line == 0) continue;  // the interpreter's own code, as around __init__
      const std::string file = string(value(code + PythonLayout::co_filename));
      const std::string function = string(value(code + PythonLayout::co_name));
      if (function.empty()) return std::nullopt;
      const auto offset = static_cast<std::int64_t>(value(frame + PythonLayout::instr_ptr) - code -
                                                    layout_.co_code_adaptive);
      const auto line =
          line_at(bytes(value(code + PythonLayout::co_linetable)), first_line, offset);
      result.frames.push_back({&python_function(file, function),
                               static_cast<std::uint64_t>(std::max<std::int64_t>(line, 0))});
    }
    return result;
  }

 private:
  bool copy(Address from, void* to, std::size_t size) const {
    if (!own_thread_) return read_memory(from, {static_cast<std::byte*>(to), size}) == size;
    std::memcpy(to, reinterpret_cast<const void*>(from), size);
    return true;
  }

  bool is_a(Address object, Address type) const {
    return object != 0 && value(object + PythonLayout::ob_type) == type;
  }

  std::string raw(Address from, std::size_t size) const {
    std::string result(size, '\0');
    return copy(from, result.data(), size) ? result : "";
  }

  std::string bytes(Address object) const {
    if (!is_a(object, python_.bytes_type)) return "";
    return raw(object + PythonLayout::ob_sval,
               std::min<std::size_t>(value(object + PythonLayout::ob_size), 1 << 20));
  }

  std::string string(Address object) const {
    if (!is_a(object, python_.string_type)) return "";
    const std::size_t length = std::min<std::size_t>(value(object + PythonLayout::ob_size), 1024);
    const auto state = value<std::uint8_t>(object + PythonLayout::string_state);
    const std::size_t width = state >> 2 & 7;
    const bool compact = state & 32, ascii = state & 64;
    if (!compact || width == 0 || width > 4) return "";
    if (ascii) return raw(object + layout_.ascii_size, length);
    const std::string letters = raw(object + layout_.compact_size, length * width);
    std::string text;
    for (std::size_t at = 0; at < letters.size(); at += width) {
      std::uint32_t letter = 0;
      std::memcpy(&letter, &letters[at], width);
      append_utf8(text, letter);
    }
    return text;
  }

  const Interpreter& python_;
  const PythonLayout& layout_;
  bool own_thread_;
};

}  // namespace

bool find_python_layout() {
  if (known_interpreter.load(std::memory_order_acquire)) return true;
  if (!has_python()) return false;
  bool complete = true;
  const auto find = [&]<class T>(T& into, const char* name) {
    into = reinterpret_cast<T>(dlsym(RTLD_DEFAULT, name));
    complete &= into != T{};
  };
  Interpreter python;
  const unsigned long* version = nullptr;
  find(version, "Py_Version");
  find(python.initialized, "Py_IsInitialized");
  find(python.this_thread, "PyGILState_GetThisThreadState");
  find(python.main, "PyInterpreterState_Main");
  find(python.first_thread, "PyInterpreterState_ThreadHead");
  find(python.code_type, "PyCode_Type");
  find(python.string_type, "PyUnicode_Type");
  find(python.bytes_type, "PyBytes_Type");
  if (!complete) return false;
  python.layout = std::ranges::find(python_layouts, *version >> 16, &PythonLayout::version);
  if (python.layout == std::end(python_layouts)) return false;
  known_interpreter.store(new Interpreter(python), std::memory_order_release);
  return true;
}

// Only this thread changes its frames, and it is here.
PythonStack own_python_frames(int depth) {
  const Interpreter* python = running_interpreter();
  const Address thread = python ? python->this_thread() : 0;
  if (thread == 0) return {};
  return FrameReader(*python, true).frames(thread, depth).value_or(PythonStack{});
}

PythonStack python_frames_of(pid_t thread) {
  constexpr int most_threads = 4096, attempts = 3;
  const Interpreter* python = running_interpreter();
  const Address main = python ? python->main() : 0;  // in static memory
  if (main == 0) return {};
  const FrameReader reader(*python, false);
  Address state = python->first_thread(main);
  for (int count = 0; state != 0 && count < most_threads; ++count) {
    // The state of a thread that is starting has no frames, and may have its creator's id.
    const bool matches =
        std::cmp_equal(reader.value(state + python->layout->native_thread_id), thread);
    for (int attempt = 0; matches && attempt < attempts; ++attempt) {
      const auto stack = reader.frames(state, state::ThreadStack::most_frames);
      if (stack && !stack->frames.empty()) return *stack;
    }
    state = reader.value(state + PythonLayout::next);
  }
  return {};
}

}  // namespace mpireq::track
