#pragma once

#include <atomic>
#include <condition_variable>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

#include "opencl/addon/operations.h"
#include "shared/addon/capture-log.h"

namespace clscope {

// A thread that sets user events when their delays have passed.
class UserEvents {
 public:
  explicit UserEvents(CaptureLog& log);
  // Waits until every event is set, and releases them.
  ~UserEvents();
  UserEvents(const UserEvents&) = delete;
  UserEvents& operator=(const UserEvents&) = delete;

  void schedule(Owned<cl_event> event, uint32_t command, UserEventSpec spec);

  // No event fails while this is held, so hasFailed() stays true to an enqueue made under it.
  std::timed_mutex& failureMutex() { return failureMutex_; }
  [[nodiscard]] bool hasFailed() const { return failed_; }

 private:
  struct Scheduled {
    cl_event event;
    uint32_t command;
    cl_int status;
  };

  void work();
  void set(const Scheduled& scheduled);

  CaptureLog& log_;
  std::vector<Owned<cl_event>> events_;
  std::timed_mutex failureMutex_;
  std::atomic<bool> failed_{false};

  std::mutex mutex_;
  std::condition_variable wake_;
  std::multimap<std::chrono::steady_clock::time_point, Scheduled> due_;
  bool closing_ = false;
  std::thread thread_;
};

}  // namespace clscope
