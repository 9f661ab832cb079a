#pragma once

#include <mutex>

#include "journal.h"
#include "named-ranges.h"
#include "per-process.h"
#include "stacks/stacks.h"

namespace clscope::recorder {

using Lock = std::unique_lock<std::mutex>;

// What the recorders of both APIs share, so that a program that uses both gives one series of
// records. One mutex guards it, and is never held during a call into a driver.
class Process : public PerProcess<Process> {
 public:
  Process();

  [[nodiscard]] Lock lock() { return Lock(mutex_); }
  [[nodiscard]] Lock tryLock() { return {mutex_, std::try_to_lock}; }

  Journal journal;
  StackTable stacks{journal};
  NamedRanges ranges{journal};

 private:
  std::mutex mutex_;
};

}  // namespace clscope::recorder
