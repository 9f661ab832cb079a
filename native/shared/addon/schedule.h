#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "shared/addon/capture-log.h"
#include "shared/addon/mirrored-memory.h"

namespace clscope {

enum class AfterEnqueue : uint8_t { kNothing, kFlush, kFinish };

struct Command {
  uint32_t operation;
  // kNoQueue for a user event.
  uint32_t queue;
  AfterEnqueue then;
  // Its wait list is that many entries of the plan's `waits`, after those of earlier commands.
  uint32_t waitCount;
  // The last command that waits for this one, or else this one.
  uint32_t lastWaiter;
  bool isAwaitedByHost = false;
};

// Once `after` commands are enqueued, the host waits for some of them, and then is busy.
struct HostAction {
  uint32_t after;
  std::vector<uint32_t> waitsFor;
  int64_t busyNs;
};

// How the times of finished commands are gathered. CUDA tells only kLazy from the others.
enum class Collection {
  // Looks at intervals.
  kPoll,
  // Waits on the oldest event, so that the host's clock can stand in for false timestamps.
  kWait,
  // For a run that nobody watches: looks only to keep the driver's memory within bounds.
  kLazy,
  // Polls, but leaves a burst of small launches to the enqueuing thread. NVIDIA's driver gives an
  // event's stamps in 1.3 µs right after a clFinish, and otherwise holds up the launches for 7.
  kTakeTurns,
};

struct RunSettings {
  uint32_t repeats = 1;
  bool restore = true;
  // A descriptor that takes what the kernels print, in place of standard output.
  std::optional<int> output;
  Collection collection = Collection::kPoll;
};

// What a plan is in any API: its commands in order, what the host does between them, and the
// memories that they change.
class Schedule : public Held {
 public:
  enum class Use { kReads, kChangesDevice, kChangesHost };
  static constexpr uint32_t kNoQueue = UINT32_MAX;

  template <class Memory>
  Memory& useMemory(const std::shared_ptr<Memory>& memory, Use use) {
    Changes& changes = memories_[memory];
    changes.device |= use == Use::kChangesDevice;
    changes.host |= use == Use::kChangesHost;
    return *memory;
  }
  void addCommand(uint32_t operation, uint32_t queue, AfterEnqueue then, const uint32_t* waits,
                  uint32_t waitCount);
  // In order, and after the commands.
  void addHostAction(HostAction action);

  // Runs the commands, again and again, and logs them. Returns each repeat's elapsed nanoseconds.
  // Whether it returns or throws, the queues are empty and the log is whole.
  virtual std::vector<double> run(const RunSettings& settings, CaptureLog& log) = 0;

  // Does what the host is to do once that many commands are enqueued. `next` counts the actions.
  template <class Await>
  void actOnHost(uint32_t enqueued, size_t& next, CaptureLog& log, Await await) const {
    for (; next < hostActions_.size() && hostActions_[next].after == enqueued; next++) {
      for (const uint32_t index : hostActions_[next].waitsFor) await(index);
      keepBusy(hostActions_[next].busyNs, log);
    }
  }

  [[nodiscard]] HostMemory hostMemory() const { return hostMemory_; }
  [[nodiscard]] const std::vector<Command>& commands() const { return commands_; }
  [[nodiscard]] const std::vector<uint32_t>& waits() const { return waits_; }

 protected:
  explicit Schedule(HostMemory hostMemory) : hostMemory_(hostMemory) {}

  // Prepares the memories before each `runOnce`, which gives its elapsed time.
  std::vector<double> repeat(const RunSettings& settings, CaptureLog& log,
                             const std::function<double()>& runOnce);

 private:
  struct Changes {
    bool device = false;
    bool host = false;
  };

  static void keepBusy(int64_t busyNs, CaptureLog& log);
  void prepareMemories(bool restore);

  HostMemory hostMemory_;
  std::map<std::shared_ptr<MirroredMemory>, Changes> memories_;
  std::vector<Command> commands_;
  std::vector<uint32_t> waits_;
  std::vector<HostAction> hostActions_;
};

}  // namespace clscope
