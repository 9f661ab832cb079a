#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <optional>
#include <vector>

#include "shared/addon/held.h"
#include "shared/outcome.h"
#include "shared/platform.h"

namespace clscope {

// A kWait has its command's number in the place of a queue.
enum class HostCall : uint32_t { kFlush, kFinish, kRestore, kThrottle, kCollect, kWait, kWork };

struct FinishedCommand {
  uint32_t command;
  EventOutcome outcome;
  double seenAt;
};

struct CallRecord {
  HostCall call;
  int32_t queue;
  double start;
  double end;
};

// What happened since the last batch. Commands are enqueued in the plan's order, so their calls'
// times are all that there is to tell of them.
struct Batch {
  std::vector<double> enqueueStarts;
  std::vector<double> enqueueEnds;
  std::vector<FinishedCommand> finished;
  std::vector<CallRecord> calls;
};

// Where a run's threads leave their records. It grows until it is emptied, so a slow reader costs
// memory and never time. A batch holds no command as finished before it is there as enqueued.
class CaptureLog : public Held {
 public:
  static constexpr int32_t kNoQueue = -1;

  [[nodiscard]] int64_t origin() const { return origin_; }
  [[nodiscard]] double now() const { return static_cast<double>(monotonicNs() - origin_); }
  [[nodiscard]] uint32_t enqueuedCount() const { return enqueuedCount_; }
  [[nodiscard]] uint32_t finishedCount() const { return finishedCount_; }

  void addEnqueued(double start, double end);
  void addFinished(const std::vector<FinishedCommand>& commands);
  void beginCall(HostCall call, int32_t queue);
  void endCall();

  Batch take();

 private:
  void reportCrash();

  const int64_t origin_ = monotonicNs();
  std::atomic<uint32_t> enqueuedCount_{0};
  std::atomic<uint32_t> finishedCount_{0};
  std::mutex mutex_;
  Batch batch_;
  std::optional<CallRecord> openCall_;
  std::optional<double> crashSeenAt_;
};

}  // namespace clscope
