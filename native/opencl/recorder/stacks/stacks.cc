#include "stacks.h"

#include <dlfcn.h>
#include <execinfo.h>

#include <array>
#include <cerrno>

#include "modules.h"
#include "opencl/recorder/recorder.h"
#include "python.h"

namespace clscope::recorder {
namespace {

constexpr int kMostFrames = 128;
// Recursion can make stacks without end. One that is forgotten is written again.
constexpr size_t kRememberedStacks = 32768;

// libunwind remembers each frame's layout. The C library works it out anew, 50 times as slowly.
decltype(&backtrace) unwind = backtrace;

}  // namespace

bool prepareStacks() {
  // Local, or its _Unwind_RaiseException would take over the program's exceptions.
  void* library = dlopen("libunwind.so.8", RTLD_LAZY | RTLD_LOCAL);
  void* fast = library != nullptr ? dlsym(library, "unw_backtrace") : nullptr;
  // libunwind frees a thread's cache after ThreadSanitizer has let the thread go, which crashes it.
  const bool isSanitized = dlsym(RTLD_DEFAULT, "__tsan_init") != nullptr;
  dlerror();  // The program must not find our failure there.
  if (fast != nullptr && !isSanitized) unwind = reinterpret_cast<decltype(unwind)>(fast);
  return fast != nullptr;
}

uint32_t takeStack(bool withPython) {
  const int programErrno = errno;
  // Nothing is kept by the thread: Python may collect garbage here, and so call OpenCL again.
  std::array<void*, kMostFrames> addresses;
  std::span<void*> native(addresses.data(), std::max(unwind(addresses.data(), kMostFrames), 0));
  Bytes pythonFrames;
  if (withPython) takePythonFrames(native, pythonFrames);
  Recorder& recorder = Recorder::instance();
  const Lock lock = recorder.lock();
  const uint32_t number = recorder.stacks.numberOf(native, pythonFrames.view());
  errno = programErrno;
  return number;
}

uint32_t StackTable::numberOf(std::span<void* const> native, std::string_view pythonFrames) {
  key_.clear();
  key_.putText({reinterpret_cast<const char*>(native.data()), native.size_bytes()});
  key_.append(pythonFrames);
  if (const auto known = numbers_.find(key_.view()); known != numbers_.end()) return known->second;
  if (numbers_.size() == kRememberedStacks) numbers_.clear();
  return numbers_[std::string(key_.view())] = write(native, pythonFrames);
}

uint32_t StackTable::write(std::span<void* const> native, std::string_view pythonFrames) {
  Bytes fields;
  fields.put(static_cast<uint32_t>(native.size()));
  Module module;
  for (void* returnAddress : native) {
    // Within the call itself: what follows it may belong to the next line.
    const char* call = static_cast<const char*>(returnAddress) - 1;
    if (!module.holds(call)) module = moduleAt(call);
    // Code that was made at run time lies in no module.
    const bool isInFile = module.holds(call);
    const auto [entry, isNew] =
        modules_.try_emplace(isInFile ? '/' + module.name : "", modules_.size());
    if (isNew) {
      Bytes path;
      path.putText(isInFile ? module.path() : "");
      journal_.write(RecordKind::kModule, path);
    }
    fields.put(entry->second, uint64_t{addressOf(call) - module.bias});
  }
  fields.append(pythonFrames);
  journal_.write(RecordKind::kStack, fields);
  return ++count_;
}

}  // namespace clscope::recorder
