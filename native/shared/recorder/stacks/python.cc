// Python's frames are read through functions that every CPython 3 exports, and never through its
// structures, which change with each release.
#include "python.h"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <utility>

#include "modules.h"

namespace clscope::recorder {
namespace {

constexpr int kMostFrames = 100;

struct Object;

class Python {
 public:
  Python() {
    // Its name before Python 3.13.
    if (dlsym(RTLD_DEFAULT, "_PyThreadState_UncheckedGet") != nullptr) {
      find(runningThread, "_PyThreadState_UncheckedGet");
    } else {
      find(runningThread, "PyThreadState_GetUnchecked");
    }
    find(isInitialized, "Py_IsInitialized");
    find(thisThread, "PyGILState_GetThisThreadState");
    find(takeLock, "PyGILState_Ensure");
    find(releaseLock, "PyGILState_Release");
    find(innermostFrame, "PyEval_GetFrame");
    find(lineOf, "PyFrame_GetLineNumber");
    find(interned, "PyUnicode_InternFromString");
    find(attribute, "PyObject_GetAttr");
    find(utf8, "PyUnicode_AsUTF8");
    find(hold, "Py_IncRef");
    find(drop, "Py_DecRef");
    find(takeError, "PyErr_Fetch");
    find(restoreError, "PyErr_Restore");
    find(none, "_Py_NoneStruct");
    dlerror();  // The program must not find our failures there.
    if (isPresent) interpreter = moduleAt(reinterpret_cast<void*>(innermostFrame));
  }

  bool isPresent = true;
  Module interpreter;
  void* (*runningThread)();
  int (*isInitialized)();
  void* (*thisThread)();
  int (*takeLock)();
  void (*releaseLock)(int);
  Object* (*innermostFrame)();
  int (*lineOf)(Object*);
  Object* (*interned)(const char*);
  Object* (*attribute)(Object*, Object*);
  const char* (*utf8)(Object*);
  void (*hold)(Object*);
  void (*drop)(Object*);
  void (*takeError)(Object**, Object**, Object**);
  void (*restoreError)(Object*, Object*, Object*);
  Object* none;

 private:
  template <typename Pointer>
  void find(Pointer& pointer, const char* name) {
    pointer = reinterpret_cast<Pointer>(dlsym(RTLD_DEFAULT, name));
    isPresent = isPresent && pointer != nullptr;
  }
};

const Python& python() {
  static const auto* const found = new Python();
  return *found;
}

// Owns a reference, which may be null.
class Reference {
 public:
  explicit Reference(Object* object) : object_(object) {}
  Reference(const Reference&) = delete;
  Reference& operator=(const Reference&) = delete;
  ~Reference() { python().drop(object_); }

  [[nodiscard]] Object* get() const { return object_; }
  void reset(Object* next) { python().drop(std::exchange(object_, next)); }
  [[nodiscard]] Object* attribute(const Reference& name) const {
    const bool isThere = object_ != nullptr && name.object_ != nullptr;
    return isThere ? python().attribute(object_, name.object_) : nullptr;
  }
  [[nodiscard]] std::string_view text() const {
    const char* text = object_ != nullptr ? python().utf8(object_) : nullptr;
    return text != nullptr ? text : "";
  }

 private:
  Object* object_;
};

void writeFrames(const Python& py, Bytes& frames) {
  const Reference code(py.interned("f_code"));
  const Reference caller(py.interned("f_back"));
  const Reference name(py.interned("co_name"));
  const Reference file(py.interned("co_filename"));
  Reference frame(py.innermostFrame());
  py.hold(frame.get());
  for (int depth = 0; depth < kMostFrames && frame.get() != nullptr && frame.get() != py.none;
       ++depth) {
    const Reference function(frame.attribute(code));
    frames.putText(Reference(function.attribute(name)).text());
    frames.putText(Reference(function.attribute(file)).text());
    frames.put(static_cast<int32_t>(py.lineOf(frame.get())));
    frame.reset(frame.attribute(caller));
  }
}

// pyopencl lets go of the interpreter's lock for a transfer or a wait, and holds no lock of its own
// meanwhile, so it is safe to take it again. Another extension might deadlock.
bool isFromPyOpenCl(std::span<void* const> native) {
  const Module module = moduleNamed("/pyopencl/_cl");
  return std::ranges::any_of(native, [&](void* code) { return module.holds(code); });
}

}  // namespace

std::optional<PythonCaller> pythonCallerOf(std::span<void* const> native) {
  const Python& py = python();
  if (!py.isPresent) return std::nullopt;
  const auto interpreter =
      std::ranges::find_if(native, [&](void* code) { return py.interpreter.holds(code); });
  if (interpreter == native.end()) return std::nullopt;
  const std::span called(native.begin(), interpreter);
  return PythonCaller{called.size(), isFromPyOpenCl(called)};
}

void takePythonFrames(const PythonCaller& caller, Bytes& frames) {
  const Python& py = python();
  if (py.isInitialized() == 0 || py.thisThread() == nullptr) return;
  if (py.runningThread() != py.thisThread() && !caller.mayTakeLock) return;

  const int before = py.takeLock();
  // A buffer may be released while an exception is on its way.
  std::array<Object*, 3> error{};
  py.takeError(&error[0], &error[1], &error[2]);
  writeFrames(py, frames);
  py.restoreError(error[0], error[1], error[2]);
  py.releaseLock(before);
}

}  // namespace clscope::recorder
