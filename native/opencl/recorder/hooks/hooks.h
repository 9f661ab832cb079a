// A hook takes the place of one OpenCL function. It passes the call on, and takes notes.
#pragma once

#include <memory>

#include "opencl/recorder/recorder.h"

namespace clscope::recorder {

void hookQueues(OpenClApi& table);
void hookEvents(OpenClApi& table);
void hookMemoryObjects(OpenClApi& table);
void hookPrograms(OpenClApi& table);
void hookKernels(OpenClApi& table);
void hookBufferCommands(OpenClApi& table);
void hookImageCommands(OpenClApi& table);
void hookSvmCommands(OpenClApi& table);
void hookOrderingCommands(OpenClApi& table);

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

// Null for a handle that is no queue, and once the recording has stopped.
std::shared_ptr<Queue> queueOf(cl_command_queue handle);

// Writes a call that can take long twice: before, in case it never returns, and after.
template <typename Call>
cl_int recordLongCall(HostCall call, WaitList waits, Call passOn) {
  Recorder& recorder = Recorder::instance();
  call.start = now();
  Lock lock = recorder.lock();
  recorder.journal.call(call, recorder.commandsOf(waits));
  lock.unlock();
  call.status = passOn();
  call.end = now();
  lock.lock();
  recorder.journal.call(call, recorder.commandsOf(waits));
  return call.status;
}

// Collects on the program's own thread. Where that takes long enough to show as a gap on the
// timeline, the host's track says what the gap is.
void collectAfterWait(Lock& lock, std::span<const CommandSpan> spans);

}  // namespace clscope::recorder
