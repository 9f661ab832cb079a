// Runs a plan.
#include <algorithm>

#include "opencl/addon/collector.h"
#include "opencl/addon/user-events.h"

namespace clscope {
namespace {

using QueueFunction = decltype(&clFinish);

// A driver keeps about a kilobyte for each command that it has yet to run, so a host that is far
// ahead pauses. The device still has half of these to work on when the host goes on.
constexpr uint32_t kMostInFlight = 1U << 17U;
constexpr uint32_t kCommandsInATurn = 1024;

// In the versions of Rusticl that have no clock, clFinish does not wait for flushed commands,
// and locks the collector out of the queue while it waits for the others.
cl_int CL_API_CALL finishByMarker(cl_command_queue queue) {
  cl_event marker = nullptr;
  const cl_int status = cl().clEnqueueMarkerWithWaitList(queue, 0, nullptr, &marker);
  if (status != CL_SUCCESS) return status;
  const Owned<cl_event> owned(marker);
  return cl().clWaitForEvents(1, &marker);
}

class Runner {
 public:
  Runner(Plan& plan, Collector::Mode mode, CaptureLog& log)
      : plan_(plan),
        log_(log),
        timedByHost_(mode == Collector::Mode::kWait),
        takesTurns_(mode == Collector::Mode::kTakeTurns),
        finishQueue_(timedByHost_ ? finishByMarker : cl().clFinish),
        events_(plan.commands().size()) {
    // A thread can wait on only one queue at a time.
    const size_t count = timedByHost_ ? plan.queues().size() : 1;
    for (size_t i = 0; i < count; i++) {
      collectors_.push_back(std::make_unique<Collector>(plan, log, mode));
    }
    for (const Operation& operation : plan.operations()) {
      hasUserEvents_ |= operation.userEvent.has_value();
      if (operation.userEvent && operation.userEvent->status < 0) doomed_.resize(events_.size());
    }
  }

  double runOnce() {
    if (hasUserEvents_) userEvents_.emplace(log_);
    const double start = log_.now();
    try {
      enqueueAll();
      flushAll();
      for (uint32_t queue = 0; queue < plan_.queues().size(); queue++) finish(queue);
    } catch (...) {
      // Commands still in flight point into host memory that the caller is free to release.
      for (const Queue& queue : plan_.queues()) cl().clFlush(queue.handle.get());
      for (const Queue& queue : plan_.queues()) finishQueue_(queue.handle.get());
      throw;
    }
    const double elapsed = log_.now() - start;
    userEvents_.reset();
    awaitedByHost_.clear();
    return elapsed;
  }

 private:
  void enqueueAll() {
    firstNumber_ = log_.enqueuedCount();
    const uint32_t* waits = plan_.waits().data();
    nextAction_ = 0;
    for (uint32_t index = 0; index < events_.size(); index++) {
      actOnHost(index);
      const Command& command = plan_.commands()[index];
      try {
        issue(index, waits);
      } catch (CallError& error) {
        error.operation = command.operation;
        throw;
      }
      waits += command.waitCount;
      if (command.then == AfterEnqueue::kFlush) flush(command.queue);
      if (command.then == AfterEnqueue::kFinish) finish(command.queue);
      if (takesTurns_ && (index + 1) % kCommandsInATurn == 0) collectors_[0]->collectIfDrained();
      if (inFlight() > kMostInFlight) throttle();
    }
    actOnHost(static_cast<uint32_t>(events_.size()));
  }

  void actOnHost(uint32_t enqueued) {
    plan_.actOnHost(enqueued, nextAction_, log_, [this](uint32_t index) { await(index); });
  }

  void await(uint32_t index) {
    const auto held = awaitedByHost_.extract(index);
    if (held.empty()) return;
    cl_event event = held.mapped().get();
    log_.beginCall(HostCall::kWait, static_cast<int32_t>(firstNumber_ + index));
    const cl_int status = cl().clWaitForEvents(1, &event);
    log_.endCall();
    if (!userEvents_ || !userEvents_->hasFailed()) check("clWaitForEvents", status);
  }

  // A collector may release the event before the host comes to wait for it.
  void holdForHost(uint32_t index) {
    if (!plan_.commands()[index].isAwaitedByHost) return;
    cl().clRetainEvent(events_[index]);
    awaitedByHost_.emplace(index, Owned<cl_event>(events_[index]));
  }

  void issue(uint32_t index, const uint32_t* waits) {
    const Command& command = plan_.commands()[index];
    if (const auto& spec = plan_.operations()[command.operation].userEvent) {
      createUserEvent(index, *spec);
    } else if (userEvents_ && !doomed_.empty()) {
      enqueueUnlessFailed(*userEvents_, index, waits);
    } else {
      enqueue(index, waits);
    }
  }

  void enqueue(uint32_t index, const uint32_t* waits) {
    const Command& command = plan_.commands()[index];
    const Operation& operation = plan_.operations()[command.operation];
    cl_command_queue queue = plan_.queues().at(command.queue).handle.get();
    waitList_.clear();
    for (uint32_t i = 0; i < command.waitCount; i++) waitList_.push_back(events_[waits[i]]);
    const double start = log_.now();
    check(operation.call,
          operation.enqueue({queue, command.waitCount,
                             waitList_.empty() ? nullptr : waitList_.data(), &events_[index]}));
    // Rusticl completes all the commands of one flush together, which would hide their own times.
    if (timedByHost_) cl().clFlush(queue);
    log_.addEnqueued(start, log_.now());
    holdForHost(index);
    collectors_[timedByHost_ ? command.queue : 0]->add(
        command.queue, events_[index], {firstNumber_ + index, firstNumber_ + command.lastWaiter});
  }

  // PoCL hangs on a command whose wait list holds an event that has already failed.
  void enqueueUnlessFailed(UserEvents& userEvents, uint32_t index, const uint32_t* waits) {
    const std::lock_guard lock(userEvents.failureMutex());
    const uint32_t* waitsEnd = waits + plan_.commands()[index].waitCount;
    doomed_[index] = std::any_of(waits, waitsEnd, [this](uint32_t awaited) {
      return doomed_[awaited] || queryValue<cl_int>(cl().clGetEventInfo, events_[awaited],
                                                    CL_EVENT_COMMAND_EXECUTION_STATUS) < 0;
    });
    if (!doomed_[index] || !userEvents.hasFailed()) return enqueue(index, waits);
    const double now = log_.now();
    log_.addEnqueued(now, now);
    log_.addFinished(
        {{firstNumber_ + index, {CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, {}}, now}});
  }

  void createUserEvent(uint32_t index, UserEventSpec spec) {
    const double start = log_.now();
    Owned<cl_event> event = CL_CREATE(clCreateUserEvent, plan_.context().handle());
    log_.addEnqueued(start, log_.now());
    events_[index] = event.get();
    holdForHost(index);
    if (spec.status < 0) doomed_[index] = true;
    userEvents_.value().schedule(std::move(event), firstNumber_ + index, spec);
  }

  void flush(uint32_t queue) { callOnQueue(HostCall::kFlush, "clFlush", cl().clFlush, queue); }
  void finish(uint32_t queue) { callOnQueue(HostCall::kFinish, "clFinish", finishQueue_, queue); }

  void flushAll() {
    for (uint32_t queue = 0; queue < plan_.queues().size(); queue++) flush(queue);
  }

  void callOnQueue(HostCall call, const char* name, QueueFunction function, uint32_t queue) {
    log_.beginCall(call, static_cast<int32_t>(queue));
    const cl_int status = function(plan_.queues()[queue].handle.get());
    log_.endCall();
    // Some drivers pass a user event's failure on to this call.
    if (!userEvents_ || !userEvents_->hasFailed()) check(name, status);
  }

  [[nodiscard]] uint32_t inFlight() const { return log_.enqueuedCount() - log_.finishedCount(); }

  void throttle() {
    flushAll();
    log_.beginCall(HostCall::kThrottle, CaptureLog::kNoQueue);
    while (inFlight() > kMostInFlight / 2)
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    log_.endCall();
  }

  Plan& plan_;
  CaptureLog& log_;
  const bool timedByHost_;
  const bool takesTurns_;
  const QueueFunction finishQueue_;
  // By the command's index in the plan. A collector releases each once no wait list needs it.
  std::vector<cl_event> events_;
  std::vector<cl_event> waitList_;
  std::map<uint32_t, Owned<cl_event>> awaitedByHost_;
  size_t nextAction_ = 0;
  // The log's number for this repeat's first command.
  uint32_t firstNumber_ = 0;
  bool hasUserEvents_ = false;
  // Whether a command waits for a user event that is to fail. Empty if the plan has none.
  std::vector<bool> doomed_;
  std::vector<std::unique_ptr<Collector>> collectors_;
  std::optional<UserEvents> userEvents_;
};

}  // namespace

std::vector<double> Plan::run(const RunSettings& settings, CaptureLog& log) {
  const CrashDelay crashDelay;
  Runner runner(*this, settings.collection, log);
  return repeat(settings, log, [&] {
    const double elapsed = runner.runOnce();
    unmapLeftovers();
    return elapsed;
  });
}

}  // namespace clscope
