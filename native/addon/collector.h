#pragma once

#include <condition_variable>
#include <mutex>
#include <queue>
#include <thread>
#include <vector>

#include "addon/capture-log.h"
#include "addon/plan.h"

namespace clscope {

// A thread that logs events as they finish, and releases them.
class Collector {
 public:
  enum class Mode {
    // Looks at intervals, which costs the run least.
    kPoll,
    // Waits on the oldest event, so that the host's clock can stand in for false timestamps.
    kWait,
  };

  struct Ticket {
    uint32_t command;
    // The event lives until this command has been enqueued.
    uint32_t lastWaiter;
  };

  Collector(const Plan& plan, CaptureLog& log, Mode mode);
  // Logs what has finished, and releases every event.
  ~Collector();
  Collector(const Collector&) = delete;
  Collector& operator=(const Collector&) = delete;

  void add(uint32_t queue, cl_event event, Ticket ticket);

 private:
  struct Arrival {
    uint32_t queue;
    cl_event event;
    Ticket ticket;
  };
  using Held = std::pair<uint32_t, cl_event>;

  void work();
  // False once it is time to stop.
  bool takeArrivals();
  void waitForOldest();
  void publish();
  void collect(bool everything);

  CaptureLog& log_;
  const Mode mode_;

  std::mutex mutex_;
  std::condition_variable wake_;
  std::vector<Arrival> arrivals_;
  bool stopping_ = false;

  std::vector<Arrival> taken_;
  std::vector<PendingEvents<Ticket>> pending_;
  size_t pendingCount_ = 0;
  std::vector<FinishedCommand> finished_;
  // Finished events that a later wait list names, by their last waiter.
  std::priority_queue<Held, std::vector<Held>, std::greater<>> held_;
  std::thread thread_;
};

}  // namespace clscope
