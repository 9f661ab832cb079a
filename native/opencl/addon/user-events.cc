#include "opencl/addon/user-events.h"

#include <utility>

namespace clscope {

using std::chrono::steady_clock;

UserEvents::UserEvents(CaptureLog& log) : log_(log), thread_(&UserEvents::work, this) {}

UserEvents::~UserEvents() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  wake_.notify_one();
  thread_.join();
}

void UserEvents::schedule(Owned<cl_event> event, uint32_t command, UserEventSpec spec) {
  {
    const std::lock_guard lock(mutex_);
    due_.emplace(steady_clock::now() + std::chrono::nanoseconds(spec.delayNs),
                 Scheduled{event.get(), command, spec.status});
  }
  events_.push_back(std::move(event));
  wake_.notify_one();
}

void UserEvents::work() {
  std::unique_lock lock(mutex_);
  while (!closing_ || !due_.empty()) {
    if (due_.empty()) {
      wake_.wait(lock);
    } else if (const auto time = due_.begin()->first; time > steady_clock::now()) {
      wake_.wait_until(lock, time);
    } else {
      const Scheduled scheduled = due_.extract(due_.begin()).mapped();
      lock.unlock();
      set(scheduled);
      lock.lock();
    }
  }
}

void UserEvents::set(const Scheduled& scheduled) {
  // The enqueue that holds the lock may itself be blocked on this event.
  constexpr std::chrono::milliseconds kPatience{200};
  std::unique_lock lock(failureMutex_, std::defer_lock);
  if (scheduled.status < 0) {
    std::ignore = lock.try_lock_until(std::chrono::system_clock::now() + kPatience);
    failed_ = true;
  }
  log_.addFinished({{scheduled.command, {scheduled.status, {}}, log_.now()}});
  cl().clSetUserEventStatus(scheduled.event, scheduled.status);
}

}  // namespace clscope
