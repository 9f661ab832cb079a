// Runs a plan, on streams or as a graph.
#include <deque>
#include <thread>

#include "cuda/addon/stamper.h"

namespace clscope::cuda {
namespace {

struct UserEvent {
  CaptureLog* log;
  uint32_t number;
  int64_t dueAt;
};

// The driver calls this on a thread of its own, and holds the stream until it returns.
void setWhenDue(void* given) {
  const auto& [log, number, dueAt] = *static_cast<const UserEvent*>(given);
  std::this_thread::sleep_for(std::chrono::nanoseconds(dueAt - monotonicNs()));
  log->addFinished({{number, {}, log->now()}});
}

std::unique_ptr<Stamper> stamperFor(const Plan& plan, Collection collection, CaptureLog& log) {
  if (collection == Collection::kLazy) {
    pauseCupti();
    return std::make_unique<Stamper>();
  }
  std::unique_ptr<Stamper> stamper = createCuptiStamper(plan, log);
  return stamper ? std::move(stamper) : createEventStamper(plan, log);
}

class Runner {
 public:
  Runner(const Plan& plan, Collection collection, CaptureLog& log)
      : plan_(plan), log_(log), stamper_(stamperFor(plan, collection, log)) {}

  double runOnce() {
    firstNumber_ = log_.enqueuedCount();
    const double start = log_.now();
    try {
      if (plan_.graph()) {
        launchGraph();
      } else {
        enqueueAll();
      }
      for (uint32_t queue = 0; queue < plan_.streamCount(); queue++) finish(queue);
    } catch (...) {
      // Commands still in flight point into host memory that the caller is free to release.
      cu().cuCtxSynchronize();
      throw;
    }
    const double elapsed = log_.now() - start;
    CU_CALL(cuStreamSynchronize, plan_.stream(Plan::kNoQueue));
    userEvents_.clear();
    stamper_->afterDraining();
    for (const uint32_t number : markers_) log_.addFinished({{number, {}, log_.now()}});
    markers_.clear();
    return elapsed;
  }

 private:
  [[nodiscard]] Issued issued(uint32_t index, double start) const {
    return {firstNumber_ + index, index,
            static_cast<uint64_t>(log_.origin() + static_cast<int64_t>(start))};
  }

  // The one call stands with the last command, and the others took no time.
  void launchGraph() {
    const double start = log_.now();
    CU_CALL(cuGraphLaunch, plan_.graph(), plan_.stream(0));
    const double end = log_.now();
    const size_t count = plan_.commands().size();
    for (uint32_t index = 0; index < count; index++) {
      log_.addEnqueued(start, index + 1 < count ? start : end);
      if (plan_.operationOf(index).parts.empty()) markers_.push_back(firstNumber_ + index);
    }
    stamper_->afterGraph(issued(0, start));
  }

  void enqueueAll() {
    const uint32_t* waits = plan_.waits().data();
    size_t nextAction = 0;
    const auto await = [this](uint32_t index) { awaitCommand(index); };
    const auto count = static_cast<uint32_t>(plan_.commands().size());
    for (uint32_t index = 0; index < count; index++) {
      plan_.actOnHost(index, nextAction, log_, await);
      const Command& command = plan_.commands()[index];
      try {
        enqueue(index, waits);
      } catch (CallError& error) {
        error.operation = command.operation;
        throw;
      }
      waits += command.waitCount;
      if (command.then == AfterEnqueue::kFinish) finish(command.queue);
    }
    plan_.actOnHost(count, nextAction, log_, await);
  }

  void enqueue(uint32_t index, const uint32_t* waits) {
    const Command& command = plan_.commands()[index];
    const Operation& operation = plan_.operationOf(index);
    Stream stream = plan_.stream(command.queue);
    const double start = log_.now();
    for (uint32_t i = 0; i < command.waitCount; i++) {
      if (plan_.commands()[waits[i]].queue == command.queue) continue;
      CU_CALL(cuStreamWaitEvent, stream, plan_.eventAfter(waits[i]), 0);
    }
    if (!operation.parts.empty()) stamper_->beforeCommand(stream);
    for (const auto& part : operation.parts) {
      check(operation.call, part(stream));
      stamper_->afterPart();
    }
    log_.addEnqueued(start, log_.now());
    if (operation.delayNs) {
      userEvents_.push_back({&log_, firstNumber_ + index, monotonicNs() + *operation.delayNs});
      CU_CALL(cuLaunchHostFunc, stream, setWhenDue, &userEvents_.back());
    } else if (operation.parts.empty()) {
      markers_.push_back(firstNumber_ + index);
    } else {
      stamper_->afterCommand(stream, issued(index, start));
    }
    if (Event event = plan_.eventAfter(index)) CU_CALL(cuEventRecord, event, stream);
  }

  void awaitCommand(uint32_t index) {
    log_.beginCall(HostCall::kWait, static_cast<int32_t>(firstNumber_ + index));
    const Status status = cu().cuEventSynchronize(plan_.eventAfter(index));
    log_.endCall();
    check("cuEventSynchronize", status);
  }

  void finish(uint32_t queue) {
    log_.beginCall(HostCall::kFinish, static_cast<int32_t>(queue));
    const Status status = cu().cuStreamSynchronize(plan_.stream(queue));
    log_.endCall();
    check("cuStreamSynchronize", status);
  }

  const Plan& plan_;
  CaptureLog& log_;
  const std::unique_ptr<Stamper> stamper_;
  // The log's number for this repeat's first command.
  uint32_t firstNumber_ = 0;
  std::deque<UserEvent> userEvents_;
  std::vector<uint32_t> markers_;
};

}  // namespace

std::vector<double> Plan::run(const RunSettings& settings, CaptureLog& log) {
  context_->enter();
  Runner runner(*this, settings.collection, log);
  return repeat(settings, log, [&] { return runner.runOnce(); });
}

}  // namespace clscope::cuda
