#include "addon/collector.h"

namespace clscope {

Collector::Collector(const Plan& plan, CaptureLog& log, Mode mode) : log_(log), mode_(mode) {
  const Stamps stamps = plan.enqueuesOnDevice() ? Stamps::kUntilComplete : Stamps::kUntilEnd;
  for (const Queue& queue : plan.queues()) pending_.emplace_back(queue.outOfOrder, stamps);
  thread_ = std::thread(&Collector::work, this);
}

Collector::~Collector() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  wake_.notify_one();
  thread_.join();
  collect(true);
  for (; !held_.empty(); held_.pop()) cl().clReleaseEvent(held_.top().second);
  for (const auto& events : pending_) {
    for (const auto& entry : events.entries()) cl().clReleaseEvent(entry.event);
  }
}

void Collector::add(uint32_t queue, cl_event event, Ticket ticket) {
  {
    const std::lock_guard lock(mutex_);
    arrivals_.push_back({queue, event, ticket});
  }
  if (mode_ == Mode::kWait) wake_.notify_one();
}

void Collector::work() {
  while (takeArrivals()) {
    if (mode_ == Mode::kWait) waitForOldest();
    collect(false);
  }
}

bool Collector::takeArrivals() {
  constexpr std::chrono::milliseconds kInterval{10};
  std::unique_lock lock(mutex_);
  wake_.wait_for(lock, kInterval, [this] {
    return stopping_ || (mode_ == Mode::kWait && pendingCount_ + arrivals_.size() > 0);
  });
  const bool goOn = !stopping_;
  taken_.swap(arrivals_);
  lock.unlock();
  for (const Arrival& arrival : taken_) pending_[arrival.queue].add(arrival.event, arrival.ticket);
  pendingCount_ += taken_.size();
  taken_.clear();
  return goOn;
}

void Collector::waitForOldest() {
  for (const auto& events : pending_) {
    if (!events.entries().empty()) cl().clWaitForEvents(1, &events.entries().front().event);
  }
}

void Collector::publish() {
  log_.addFinished(finished_);
  pendingCount_ -= finished_.size();
  finished_.clear();
}

void Collector::collect(bool everything) {
  const uint32_t enqueued = log_.enqueuedCount();
  const auto onFinished = [&](const auto& entry, const EventOutcome& outcome) {
    finished_.push_back({entry.tag.command, outcome, log_.now()});
    // Asking Rusticl about a running kernel blocks until it ends, if it ever does.
    if (mode_ == Mode::kWait) publish();
    if (entry.tag.lastWaiter < enqueued) {
      cl().clReleaseEvent(entry.event);
    } else {
      held_.emplace(entry.tag.lastWaiter, entry.event);
    }
  };
  for (auto& events : pending_) {
    everything ? events.collectAll(cl(), onFinished) : events.collect(cl(), onFinished);
  }
  publish();
  for (; !held_.empty() && held_.top().first < enqueued; held_.pop()) {
    cl().clReleaseEvent(held_.top().second);
  }
}

}  // namespace clscope
