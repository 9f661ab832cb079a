#include "recorder.h"

#include <cstdlib>

#include "shared/recorder/part.h"

namespace clscope::recorder {

Recorder::Recorder() {
  const Lock held = lock();
  journal.write(RecordKind::kLoaded, {});
}

std::span<const CommandId> Recorder::commandsOf(WaitList waits) {
  waitedCommands_.clear();
  for (cl_event event : waits) {
    if (const ProgramEvent* known = events.find(event)) {
      waitedCommands_.push_back(known->command);
    } else if (event != nullptr && settings().from == 0 && isInPart(now())) {
      // A command outside the recorded part has an unknown event too.
      journal.notice(Notice::kForeignEvent);
    }
  }
  return waitedCommands_;
}

CommandId Recorder::addCommand(const HostCall& call, CommandType type,
                               const std::shared_ptr<Queue>& queue, WaitList waits,
                               cl_event event) {
  const CommandId id = journal.enqueued(call, type, shape, commandsOf(waits));
  PendingCommand& command = collector.add(queue, id, event);
  for (cl_event waited : waits) {
    const ProgramEvent* known = events.find(waited);
    if (known == nullptr || !known->queue || known->queue->pending.empty()) continue;
    if (known->queue != queue || queue->outOfOrder) command.after.push_back(known->span());
  }
  if (queue->outOfOrder) {
    const bool isFence = type == CommandType::kMarker || type == CommandType::kBarrier;
    if (isFence && waits.empty()) {
      command.after.push_back({queue, 0, id});
    } else if (queue->lastBarrier) {
      command.after.push_back({queue, *queue->lastBarrier, *queue->lastBarrier});
    }
    if (type == CommandType::kBarrier) queue->lastBarrier = id;
  }
  if (sweeper_.load(std::memory_order_relaxed) == nullptr) startSweeping();
  return id;
}

void Recorder::startSweeping() {
  sweeper_ = new Sweeper([this](bool isLast) {
    Lock held = lock();
    collector.sweep(held, isLast);
  });
  // Exit handlers run last first. The driver has registered its own by now, so it is still whole.
  std::atexit(finishSweeping);
}

void Recorder::finishSweeping() {
  const Recorder* recorder = existing();
  Sweeper* sweeper = recorder != nullptr ? recorder->sweeper_.load() : nullptr;
  if (sweeper != nullptr) sweeper->finish();
}

}  // namespace clscope::recorder
