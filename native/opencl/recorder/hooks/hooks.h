// A hook takes the place of one OpenCL function. It passes the call on, and takes notes.
#pragma once

#include <memory>
#include <utility>

#include "opencl/recorder/recorder.h"
#include "shared/recorder/host-calls.h"
#include "shared/recorder/process-times.h"

namespace clscope::recorder {

void hookQueues(OpenClApi& table);
void hookEvents(OpenClApi& table);
void hookMemoryObjects(OpenClApi& table);
void hookPrograms(OpenClApi& table);
void hookKernels(OpenClApi& table);
void hookBufferCommands(OpenClApi& table);
void hookImageCommands(OpenClApi& table);
void hookSharedMemory(OpenClApi& table);
void hookOrderingCommands(OpenClApi& table);
void hookExtensions(OpenClApi& table);
// Last, since it times the other hooks.
void hookLongCalls(OpenClApi& table);

// A function that the loader lacks stays missing.
template <typename Function>
void install(Function*& entry, std::type_identity_t<Function*> hook) {
  if (entry != nullptr) entry = hook;
}

// The hooks of clRetain… and clRelease…, for objects in one of the recorder's tables.
template <auto kFunction, auto kTable, typename Handle>
cl_int retainIn(Handle handle) {
  const cl_int status = (driver.*kFunction)(handle);
  Recorder& recorder = Recorder::instance();
  const Lock lock = recorder.lock();
  if (status == CL_SUCCESS) (recorder.*kTable).retain(handle);
  return status;
}

template <auto kFunction, auto kTable, typename Handle>
cl_int releaseIn(Handle handle) {
  {
    Recorder& recorder = Recorder::instance();
    const Lock lock = recorder.lock();
    (recorder.*kTable).release(handle);
  }
  return (driver.*kFunction)(handle);
}

// While one exists, its thread is in a callback. The driver may hold a lock there, as Rusticl holds
// the event's, so the recorder passes on the program's calls and asks nothing about older objects.
class InCallback {
 public:
  InCallback() { ++depth; }
  InCallback(const InCallback&) = delete;
  InCallback& operator=(const InCallback&) = delete;
  ~InCallback() { --depth; }

  static bool now() { return depth > 0; }

 private:
  static inline thread_local int depth = 0;
};

// Null for a handle that is no queue, and once the recording has stopped.
std::shared_ptr<Queue> queueOf(cl_command_queue handle);

inline void beginCall(HostCall& call) { beginCall(call, !InCallback::now()); }

// Writes a call that can take long twice: before, in case it never returns, and after.
template <typename Call>
cl_int recordLongCall(HostCall call, WaitList waits, Call passOn) {
  Recorder& recorder = Recorder::instance();
  beginCall(call);
  Lock lock = recorder.lock();
  recorder.journal.call(call, recorder.commandsOf(waits));
  lock.unlock();
  const HostCall* const outer = std::exchange(enclosingCall, &call);
  call.status = passOn();
  enclosingCall = outer;
  call.end = timeOfCall();
  lock.lock();
  recorder.journal.call(call, recorder.commandsOf(waits));
  return call.status;
}

// `make()` gives a handle or a pointer.
template <typename Make>
auto recordAllocation(std::string_view function, Make make) {
  decltype(make()) made = nullptr;
  recordLongCall({.function = function, .kind = CallKind::kAllocate}, {}, [&] {
    made = make();
    return CL_SUCCESS;
  });
  return made;
}

// For a call that is nearly always quick.
template <typename Call>
cl_int recordIfLong(HostCall call, Call passOn) {
  call.start = timeOfCall();
  call.status = passOn();
  call.end = timeOfCall();
  writeIfLong(call, !InCallback::now());
  return call.status;
}

// Collects on the program's own thread. Where that takes long enough to show as a gap on the
// timeline, the host's track says what the gap is.
void collectAfterWait(Lock& lock, std::span<const CommandSpan> spans);

}  // namespace clscope::recorder
