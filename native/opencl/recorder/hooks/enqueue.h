#pragma once

#include <string_view>

#include "hooks.h"
#include "opencl/recorder/capture/range-capture.h"

namespace clscope::recorder {

// What all the enqueue functions have in common.
struct Enqueue {
  std::string_view function;
  CommandType type;
  cl_command_queue queue;
  cl_uint waitCount;
  const cl_event* waits;
  cl_event* event;
  cl_bool blocking = CL_FALSE;
};

// One call of an enqueue function, in the steps that `recordEnqueue` takes.
class EnqueueInProgress {
 public:
  explicit EnqueueInProgress(const Enqueue& enqueue);

  [[nodiscard]] bool isRecorded() const { return queue_ != nullptr; }
  // Where the driver is to put the event: the recorder needs one even if the program does not.
  cl_event* eventOut() { return enqueue_.event != nullptr ? enqueue_.event : &event_; }
  void returned(cl_int status);
  // For a command that is not recorded. Gives whether `describe` must still run.
  bool passedOn(cl_int status);

  // These need the lock.
  void add();
  void finish(Lock& lock);
  void refuse();

 private:
  const Enqueue& enqueue_;
  Recorder& recorder_ = Recorder::instance();
  std::shared_ptr<Queue> queue_;
  WaitList waits_;
  std::vector<cl_event> copiedWaits_;
  HostCall call_;
  cl_event event_ = nullptr;
  CommandId command_ = 0;
};

// `passOn(cl_event*)` calls the driver. `describe(Shape&, Recorder&)` runs once, under the lock.
//
// A blocking command is written before the call, so that it keeps its place among other threads'
// commands, and shows as unfinished if the call never returns.
template <typename PassOn, typename Describe>
cl_int passOnAndWrite(const Enqueue& enqueue, PassOn passOn, Describe describe) {
  EnqueueInProgress progress(enqueue);
  Recorder& recorder = Recorder::instance();
  if (!progress.isRecorded()) {
    const cl_int status = passOn(enqueue.event);
    if (!progress.passedOn(status)) return status;
    const Lock lock = recorder.lock();
    recorder.shape.clear();
    describe(recorder.shape, recorder);
    return status;
  }
  const auto add = [&] {
    recorder.shape.clear();
    describe(recorder.shape, recorder);
    progress.add();
  };

  if (enqueue.blocking != CL_FALSE) {
    const Lock lock = recorder.lock();
    add();
  }
  const cl_int status = passOn(progress.eventOut());
  progress.returned(status);
  Lock lock = recorder.lock();
  if (status != CL_SUCCESS) {
    progress.refuse();
    return status;
  }
  if (enqueue.blocking == CL_FALSE) add();
  progress.finish(lock);
  return status;
}

template <typename PassOn, typename Describe>
cl_int recordEnqueue(const Enqueue& enqueue, PassOn passOn, Describe describe) {
  if (!isCapturingRange()) return passOnAndWrite(enqueue, passOn, describe);
  return captureInRange(enqueue, describe, [&](const DescribeCommand& described) {
    return passOnAndWrite(enqueue, passOn, described);
  });
}

// For the two functions that return a pointer. `passOn(cl_event*, cl_int*)` calls the driver.
template <typename PassOn, typename Describe>
void* recordMap(const Enqueue& enqueue, cl_mem memory, cl_map_flags flags, cl_int* error,
                PassOn passOn, Describe describe) {
  void* pointer = nullptr;
  const cl_int status = recordEnqueue(
      enqueue,
      [&](cl_event* event) {
        cl_int result = CL_SUCCESS;
        pointer = passOn(event, &result);
        return result;
      },
      describe);
  if (error != nullptr) *error = status;
  if (status == CL_SUCCESS) {
    Recorder& recorder = Recorder::instance();
    const Lock lock = recorder.lock();
    recorder.shape.clear();
    describe(recorder.shape, recorder);
    if (recorder.journal.isOpen()) {
      recorder.memories.addMapping(memory, pointer, flags, recorder.shape);
    }
  }
  return pointer;
}

inline void describeNothing(Shape& /*shape*/, Recorder& /*recorder*/) {}

}  // namespace clscope::recorder
