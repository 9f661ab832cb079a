#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <vector>

#include "driver.h"
#include "shared/pending-events.h"
#include "shared/recorder/records.h"

namespace clscope::recorder {

struct Device {
  uint32_t id = 0;
  bool runsChildKernels = false;
  // Whether it refuses times on a queue without profiling. Found out when that first matters.
  std::optional<bool> hidesTimes;
};

struct Queue;

// The commands of one queue whose ids are in [first, last].
struct CommandSpan {
  std::shared_ptr<Queue> queue;  // Null for a user event.
  CommandId first = 0;
  CommandId last = 0;
};

struct PendingCommand {
  CommandId id = 0;
  cl_event event = nullptr;  // Null while a blocking call has not returned.
  bool done = false;
  HostTime announcedAt = 0;  // When it was known to have finished, if that was before its times.
  // What must have finished once this has.
  std::vector<CommandSpan> after;
};

struct Queue {
  int32_t id = 0;
  Device* device = nullptr;
  bool outOfOrder = false;
  bool isProfiled = false;
  Stamps stamps = Stamps::kUntilEnd;
  // The recorder turned profiling on, which the program must not notice.
  std::atomic<bool> profilingAdded = false;
  std::vector<cl_queue_properties> askedProperties;
  std::optional<CommandId> lastBarrier;

  // The rest is the collector's.
  // Sorted by id. A deque's small blocks, among the driver's own, would slow the driver's malloc.
  std::vector<PendingCommand> pending;
  size_t firstOpen = 0;  // All before it are done.
  size_t doneCount = 0;
  int readerCount = 0;
  std::vector<cl_event> retired;  // To release when no thread is reading this queue's events.
  CommandId sweepFrom = 0;
  bool isListed = false;
  bool wasEmptied = false;  // By one of the program's own waits, since the last sweep.
};

}  // namespace clscope::recorder
