// All that differs between Linux, macOS and Windows.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>

namespace clscope {

inline int64_t monotonicNs() {
  const auto now = std::chrono::steady_clock::now().time_since_epoch();
  return std::chrono::duration_cast<std::chrono::nanoseconds>(now).count();
}

// The name under which the system keeps its OpenCL loader.
const char* loaderName();

// A library stays loaded for good, since drivers leave threads behind. Throws the system's reason.
void* openLibrary(const std::string& name);
void* findSymbol(void* library, const char* name);

template <typename Function>
void requireSymbol(void* library, const char* name, Function*& function) {
  function = reinterpret_cast<Function*>(findSymbol(library, name));
  if (!function) throw std::runtime_error(std::string("it is too old to have ") + name);
}

// Whole pages, so that no transfer is slowed by its alignment. Null when there is no room.
void* allocatePages(size_t bytes);
void freePages(void* pages, size_t bytes);

// While one exists, what the process writes to its standard output goes to that descriptor.
class DivertedOutput {
 public:
  explicit DivertedOutput(int descriptor);
  ~DivertedOutput();
  DivertedOutput(const DivertedOutput&) = delete;
  DivertedOutput& operator=(const DivertedOutput&) = delete;

 private:
  int original_;
};

// While one exists, a thread that faults is held back for a moment before the process dies of it,
// so that the other threads can report what had happened until then.
class CrashDelay {
 public:
  CrashDelay();
  ~CrashDelay();
  CrashDelay(const CrashDelay&) = delete;
  CrashDelay& operator=(const CrashDelay&) = delete;

  static bool crashing();
  // Ends the delay early.
  static void reported();
};

}  // namespace clscope
