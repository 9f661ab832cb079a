#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <queue>
#include <thread>
#include <vector>

#include "opencl/addon/plan.h"
#include "shared/addon/capture-log.h"
#include "shared/pending-events.h"

namespace clscope {

// A thread that logs events as they finish, and releases them.
class Collector {
 public:
  using Mode = Collection;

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
  // For the enqueuing thread. It never waits for work: unless every queue is empty, it does
  // nothing.
  void collectIfDrained();

 private:
  struct Arrival {
    uint32_t queue;
    cl_event event;
    Ticket ticket;
  };
  using Held = std::pair<uint32_t, cl_event>;

  void work();
  // False once it is time to stop.
  bool awaitTurn();
  void takeArrivals();
  [[nodiscard]] bool isDue(size_t arrived) const;
  [[nodiscard]] bool drainsAtOnce() const;
  void waitForOldest();
  void publish();
  void collect(bool everything);

  const Plan& plan_;
  CaptureLog& log_;
  const Mode mode_;

  std::mutex mutex_;
  std::condition_variable wake_;
  std::vector<Arrival> arrivals_;
  bool stopping_ = false;

  // Guards the rest.
  std::mutex collecting_;
  double collectedAt_ = 0;
  std::vector<Arrival> taken_;
  std::vector<PendingEvents<Ticket>> pending_;
  std::atomic<size_t> pendingCount_ = 0;
  std::vector<FinishedCommand> finished_;
  // Finished events that a later wait list names, by their last waiter.
  std::priority_queue<Held, std::vector<Held>, std::greater<>> held_;
  std::thread thread_;
};

}  // namespace clscope
