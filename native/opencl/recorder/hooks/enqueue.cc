#include "enqueue.h"

#include "shared/recorder/part.h"

namespace clscope::recorder {

EnqueueInProgress::EnqueueInProgress(const Enqueue& enqueue)
    : enqueue_(enqueue),
      waits_(waitListOf(enqueue.waitCount, enqueue.waits)),
      call_{.function = enqueue.function} {
  beginCall(call_);
  if (isInPart(call_.start)) queue_ = queueOf(enqueue.queue);
  if (!queue_) return;
  call_.queue = queue_->id;
  // Programs often have the new event replace the one that it waits for.
  if (addressOf(enqueue.event) - addressOf(waits_.data()) < waits_.size_bytes()) {
    copiedWaits_.assign(waits_.begin(), waits_.end());
    waits_ = copiedWaits_;
  }
}

bool EnqueueInProgress::passedOn(cl_int status) {
  if (status != CL_SUCCESS) return false;
  if (call_.start < settings().from) {
    ++commandsBeforePart();
    // The part may have begun while it waited, and that was no work of the host's.
    if (enqueue_.blocking != CL_FALSE) {
      call_.end = timeOfCall();
      writeCall(call_);
    }
  }
  // Describing these ends a mapping, or frees shared memory.
  return enqueue_.type == CommandType::kUnmap || enqueue_.type == CommandType::kOther;
}

void EnqueueInProgress::returned(cl_int status) {
  call_.end = timeOfCall();
  call_.status = status;
  if (status == CL_SUCCESS && enqueue_.event != nullptr) {
    event_ = *enqueue_.event;
    driver.clRetainEvent(event_);
  }
}

void EnqueueInProgress::add() {
  command_ = recorder_.addCommand(call_, enqueue_.type, queue_, waits_, event_);
}

void EnqueueInProgress::finish(Lock& lock) {
  const bool blocked = enqueue_.blocking != CL_FALSE;
  if (enqueue_.event != nullptr)
    recorder_.events.add(event_, {queue_, command_, blocked, queue_->profilingAdded});
  if (!blocked) return;
  recorder_.journal.returned(command_, CL_SUCCESS, call_.end);
  recorder_.collector.resolve(*queue_, command_, event_);
  const CommandSpan span = ProgramEvent{queue_, command_}.span();
  collectAfterWait(lock, {&span, 1});
}

void EnqueueInProgress::refuse() {
  if (enqueue_.blocking == CL_FALSE) {
    recorder_.journal.call(call_);
    return;
  }
  recorder_.journal.returned(command_, call_.status, call_.end);
  recorder_.collector.resolve(*queue_, command_, nullptr);
}

}  // namespace clscope::recorder
