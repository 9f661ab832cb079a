#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "driver.h"
#include "records.h"
#include "shared/pending-events.h"

namespace clscope::recorder {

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
  // What must have finished once this has.
  std::vector<CommandSpan> after;
};

struct Queue {
  int32_t id = 0;
  bool outOfOrder = false;
  Stamps stamps = Stamps::kUntilEnd;
  // The recorder turned profiling on, which the program must not notice.
  bool profilingAdded = false;
  std::optional<bool> hidesTimes;  // Found out when the program first asks for one.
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
