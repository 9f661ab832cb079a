#pragma once

#include <cstddef>
#include <deque>
#include <limits>
#include <vector>

#include "shared/opencl.h"
#include "shared/outcome.h"

namespace clscope {

// COMPLETE differs from END only for a kernel with children, and each stamp costs a call.
enum class Stamps { kUntilEnd = 4, kUntilComplete = 5 };

// False while the command is still to finish.
inline bool readOutcome(const OpenClApi& cl, cl_event event, Stamps stamps, EventOutcome& outcome) {
  outcome = {};
  const cl_int asked = cl.clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS,
                                         sizeof outcome.status, &outcome.status, nullptr);
  if (asked != CL_SUCCESS) outcome.status = asked;
  if (outcome.status != CL_COMPLETE) return outcome.status < CL_COMPLETE;
  for (cl_uint i = 0; i < static_cast<cl_uint>(stamps); i++) {
    if (cl.clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_QUEUED + i, sizeof(cl_ulong),
                                   &outcome.stamps[i], nullptr) != CL_SUCCESS) {
      outcome.stamps[i] = 0;
    }
  }
  return true;
}

// The events of one queue that have not been seen to finish, oldest first. It polls, since a
// callback for each event triples the cost of a launch on NVIDIA. The caller does the locking.
template <class Tag>
class PendingEvents {
 public:
  struct Entry {
    cl_event event;
    Tag tag;
  };

  PendingEvents(bool outOfOrder, Stamps stamps) : outOfOrder_(outOfOrder), stamps_(stamps) {}

  void add(cl_event event, Tag tag) { entries_.push_back({event, tag}); }
  [[nodiscard]] const std::deque<Entry>& entries() const { return entries_; }

  // Calls onFinished(entry, outcome), which takes over the event. The cost follows the number
  // that finished, not the number pending: an in-order queue is left at its first unfinished event.
  // On an out-of-order one, every 2^k-th pass looks 2^k times as far, so that none is missed for
  // long.
  template <class OnFinished>
  void collect(const OpenClApi& cl, OnFinished onFinished) {
    constexpr size_t kUsualMisses = 256;
    passes_++;
    const size_t lowestBit = passes_ & (~passes_ + 1);
    scan(cl, outOfOrder_ ? kUsualMisses * lowestBit : 1, onFinished);
  }

  // The same, but asks about every event.
  template <class OnFinished>
  void collectAll(const OpenClApi& cl, OnFinished onFinished) {
    scan(cl, std::numeric_limits<size_t>::max(), onFinished);
  }

 private:
  template <class OnFinished>
  void scan(const OpenClApi& cl, size_t allowedMisses, OnFinished& onFinished) {
    while (!entries_.empty() && missed_.size() < allowedMisses) {
      const Entry entry = entries_.front();
      entries_.pop_front();
      if (EventOutcome outcome; readOutcome(cl, entry.event, stamps_, outcome)) {
        onFinished(entry, outcome);
      } else {
        missed_.push_back(entry);
      }
    }
    entries_.insert(entries_.begin(), missed_.begin(), missed_.end());
    missed_.clear();
  }

  bool outOfOrder_;
  Stamps stamps_;
  size_t passes_ = 0;
  std::deque<Entry> entries_;
  std::vector<Entry> missed_;
};

}  // namespace clscope
