#include "range-capture.h"

#include <atomic>
#include <mutex>
#include <set>

#include "opencl/recorder/hooks/enqueue.h"
#include "range-saver.h"

namespace clscope::recorder {
namespace {

class RangeCapture {
 public:
  cl_int enqueue(const Enqueue& enqueue, const DescribeCommand& describe,
                 const std::function<cl_int(const DescribeCommand&)>& record) {
    if (isOver_) return record(describe);
    const uint64_t number = count_++;
    cl_int status = CL_SUCCESS;
    if (number < wanted().firstCommand) {
      follow(enqueue);
      status = record(describe);
    } else if (InCallback::now()) {
      // Nothing may wait there, and another thread may be waiting for this very callback.
      end("it is enqueued from a callback");
      return record(describe);
    } else {
      const std::lock_guard turn(turn_);
      status = isOver_ ? record(describe) : save(enqueue, describe, record);
    }
    if (status != CL_SUCCESS) --count_;
    return status;
  }

 private:
  // Keeps what `drain` needs: the queues, and the user events that their commands wait for.
  void follow(const Enqueue& enqueue) {
    Recorder& recorder = Recorder::instance();
    Lock lock = recorder.lock();
    const bool isNew = recorder.queues.find(enqueue.queue) && queues_.insert(enqueue.queue).second;
    for (cl_event event : waitListOf(enqueue.waitCount, enqueue.waits)) {
      const ProgramEvent* known = recorder.events.find(event);
      if (known != nullptr && !known->queue && !known->isSet) userEvents_.insert(event);
    }
    lock.unlock();
    if (isNew) driver.clRetainCommandQueue(enqueue.queue);
  }

  // Waits until the device is idle. That would never end while a user event holds a command back.
  std::string drain() {
    Recorder& recorder = Recorder::instance();
    Lock lock = recorder.lock();
    for (cl_event event : std::exchange(userEvents_, {})) {
      const ProgramEvent* known = recorder.events.find(event);
      if (known != nullptr && !known->queue && !known->isSet) {
        return "it or an earlier command waits for a user event that the host sets later";
      }
    }
    const std::set<cl_command_queue> queues = std::exchange(queues_, {});
    lock.unlock();
    for (cl_command_queue queue : queues) driver.clFlush(queue);
    bool hasFailed = false;
    for (cl_command_queue queue : queues) {
      hasFailed |= driver.clFinish(queue) != CL_SUCCESS;
      driver.clReleaseCommandQueue(queue);
    }
    return hasFailed ? "it or an earlier command failed" : "";
  }

  cl_int save(const Enqueue& enqueue, const DescribeCommand& describe,
              const std::function<cl_int(const DescribeCommand&)>& record) {
    if (!queueOf(enqueue.queue)) return record(describe);
    Shape shape;
    {
      Recorder& recorder = Recorder::instance();
      const Lock lock = recorder.lock();
      describe(shape, recorder);
    }
    const std::string name(shape.name);
    shape.name = name;
    follow(enqueue);
    std::string problem = drain();
    if (problem.empty()) problem = saver_.beforeCommand(enqueue.queue, enqueue.type, shape);
    if (!problem.empty()) end(problem);
    const cl_int status = record([&](Shape& recorded, Recorder&) { recorded = shape; });
    if (status != CL_SUCCESS || isOver_) return status;

    problem = driver.clFinish(enqueue.queue) == CL_SUCCESS
                  ? saver_.afterCommand(enqueue.queue, enqueue.type, shape)
                  : "it failed";
    if (!problem.empty()) {
      end(problem);
    } else if (++saved_ == wanted().commandCount) {
      end(saver_.finish());
    }
    return status;
  }

  void end(const std::string& problem) {
    if (isOver_.exchange(true)) return;
    Bytes fields;
    fields.put(Captured::kEnd, saved_.load());
    fields.putText(problem);
    writeCaptured(fields);
  }

  std::atomic<uint64_t> count_ = 0;
  std::atomic<uint64_t> saved_ = 0;
  std::atomic<bool> isOver_ = false;
  // The recorder's lock guards these two.
  std::set<cl_command_queue> queues_;
  std::set<cl_event> userEvents_;
  std::mutex turn_;
  RangeSaver saver_;
};

}  // namespace

cl_int captureInRange(const Enqueue& enqueue, const DescribeCommand& describe,
                      const std::function<cl_int(const DescribeCommand&)>& record) {
  static auto* const capture = new RangeCapture();
  return capture->enqueue(enqueue, describe, record);
}

}  // namespace clscope::recorder
