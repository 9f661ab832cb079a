#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "queue.h"
#include "shared/recorder/process.h"

namespace clscope::recorder {

// Holds the event of each command until it has finished, then writes its times and releases it.
//
// Every method needs the recorder's lock. Those that take it as an argument let go of it while they
// are in the driver, which may block there, or run a callback that calls the recorder again.
class Collector {
 public:
  explicit Collector(Journal& journal) : journal_(journal) {}

  // Takes over a reference to the command's event. Ids must rise.
  PendingCommand& add(const std::shared_ptr<Queue>& queue, CommandId id, cl_event event);
  // Gives a blocking command its event; null where the driver refused the command.
  void resolve(Queue& queue, CommandId id, cl_event event);

  // For commands that the program knows to have finished: writes them, and all that they waited
  // for, before returning. Its cost does not depend on what else is pending.
  void collect(Lock& lock, const CommandSpan& span);

  // The same without a call into the driver, and so without their times, which a sweep adds.
  void announce(const CommandSpan& span, cl_int status, HostTime seenAt);

  // Writes what has finished unnoticed. Unless `thorough`, it gives up on a queue early.
  void sweep(Lock& lock, bool thorough);
  void sweepQueue(Lock& lock, const std::shared_ptr<Queue>& queue, bool thorough);

 private:
  enum class Expecting { kFinished, kAnything };

  // Returns the id at which it met more than `patience` unfinished commands, if it did.
  std::optional<CommandId> read(Lock& lock, const CommandSpan& span, Expecting expecting,
                                size_t patience);
  void write(const std::shared_ptr<Queue>& queue, std::span<Finished> finished, HostTime seenAt);
  void readImplied(Lock& lock);

  Journal& journal_;
  std::vector<std::shared_ptr<Queue>> busyQueues_;
  // What finished commands had waited for. A span stays here until it has been read, so that a
  // thread returning from a wait never relies on another thread getting that far.
  std::deque<CommandSpan> implied_;
  uint64_t impliedRead_ = 0;
};

}  // namespace clscope::recorder
