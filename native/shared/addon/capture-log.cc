#include "shared/addon/capture-log.h"

#include <limits>
#include <utility>

namespace clscope {

void CaptureLog::addEnqueued(double start, double end) {
  const std::lock_guard lock(mutex_);
  batch_.enqueueStarts.push_back(start);
  batch_.enqueueEnds.push_back(end);
  enqueuedCount_.store(enqueuedCount_ + 1, std::memory_order_release);
}

void CaptureLog::addFinished(const std::vector<FinishedCommand>& commands) {
  const std::lock_guard lock(mutex_);
  batch_.finished.insert(batch_.finished.end(), commands.begin(), commands.end());
  finishedCount_ += static_cast<uint32_t>(commands.size());
}

void CaptureLog::beginCall(HostCall call, int32_t queue) {
  const std::lock_guard lock(mutex_);
  openCall_ = {call, queue, now(), std::numeric_limits<double>::quiet_NaN()};
}

void CaptureLog::endCall() {
  const double end = now();
  const std::lock_guard lock(mutex_);
  if (!openCall_) return;
  openCall_->end = end;
  batch_.calls.push_back(*openCall_);
  openCall_.reset();
}

Batch CaptureLog::take() {
  const std::lock_guard lock(mutex_);
  if (CrashDelay::crashing()) reportCrash();
  return std::exchange(batch_, {});
}

// The collector is given time for a few more passes. The batch after that is the last.
void CaptureLog::reportCrash() {
  constexpr double kCollectionNs = 100e6;
  if (!crashSeenAt_) crashSeenAt_ = now();
  if (now() - *crashSeenAt_ < kCollectionNs) return;
  if (openCall_) batch_.calls.push_back(*openCall_);
  openCall_.reset();
  CrashDelay::reported();
}

}  // namespace clscope
