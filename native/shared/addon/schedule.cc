#include "shared/addon/schedule.h"

#include <cstdio>
#include <stdexcept>
#include <utility>

namespace clscope {

void Schedule::addCommand(uint32_t operation, uint32_t queue, AfterEnqueue then,
                          const uint32_t* waits, uint32_t waitCount) {
  const auto index = static_cast<uint32_t>(commands_.size());
  for (uint32_t i = 0; i < waitCount; i++) {
    commands_.at(waits[i]).lastWaiter = index;
    waits_.push_back(waits[i]);
  }
  commands_.push_back(
      {operation, queue, queue == kNoQueue ? AfterEnqueue::kNothing : then, waitCount, index});
}

void Schedule::addHostAction(HostAction action) {
  for (const uint32_t awaited : action.waitsFor) {
    if (awaited >= action.after) throw std::out_of_range("the host waits for a later command");
    commands_.at(awaited).isAwaitedByHost = true;
  }
  hostActions_.push_back(std::move(action));
}

void Schedule::prepareMemories(bool restore) {
  // Two passes, since sub-buffers of one parent would otherwise restore it again and again.
  if (restore) {
    for (const auto& entry : memories_) entry.first->restore(hostMemory_);
  }
  for (const auto& [memory, changes] : memories_) {
    memory->noteRun(hostMemory_, changes.device, changes.host);
  }
}

// It keeps a core busy, as the program's work did, and a sleep would be too coarse.
void Schedule::keepBusy(int64_t busyNs, CaptureLog& log) {
  if (busyNs == 0) return;
  log.beginCall(HostCall::kWork, CaptureLog::kNoQueue);
  for (const int64_t end = monotonicNs() + busyNs; monotonicNs() < end;) continue;
  log.endCall();
}

std::vector<double> Schedule::repeat(const RunSettings& settings, CaptureLog& log,
                                     const std::function<double()>& runOnce) {
  std::optional<DivertedOutput> diversion;
  if (settings.output) diversion.emplace(*settings.output);
  std::vector<double> elapsed;
  for (uint32_t repeat = 0; repeat < settings.repeats; repeat++) {
    if (repeat > 0 && settings.restore) log.beginCall(HostCall::kRestore, CaptureLog::kNoQueue);
    prepareMemories(settings.restore);
    log.endCall();
    elapsed.push_back(runOnce());
    std::fflush(stdout);
  }
  return elapsed;
}

}  // namespace clscope
