#include "opencl/addon/collector.h"

#include <utility>

namespace clscope {
namespace {

constexpr std::chrono::milliseconds kInterval{10};
constexpr size_t kLazyBacklog = 1U << 15U;
// This many commands in one interval are a burst, which the thread stays out of for a while.
constexpr size_t kBurst = 128;
constexpr double kLongestSilenceNs = 40e6;
// Long enough for the launch that was just enqueued, if it is tiny and the device is idle.
constexpr double kDrainPatienceNs = 100e3;

}  // namespace

Collector::Collector(const Plan& plan, CaptureLog& log, Mode mode)
    : plan_(plan), log_(log), mode_(mode) {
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
  takeArrivals();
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

void Collector::collectIfDrained() {
  const std::unique_lock lock(collecting_, std::try_to_lock);
  if (!lock) return;
  takeArrivals();
  if (!drainsAtOnce()) return;
  log_.beginCall(HostCall::kCollect, CaptureLog::kNoQueue);
  for (size_t queue = 0; queue < pending_.size(); queue++) {
    if (!pending_[queue].entries().empty()) cl().clFinish(plan_.queues()[queue].handle.get());
  }
  collect(false);
  log_.endCall();
}

bool Collector::drainsAtOnce() const {
  const double deadline = log_.now() + kDrainPatienceNs;
  for (size_t queue = 0; queue < pending_.size(); queue++) {
    const auto& entries = pending_[queue].entries();
    if (entries.empty()) continue;
    // Only in order does the newest command vouch for the others.
    if (plan_.queues()[queue].outOfOrder) return false;
    while (queryValue<cl_int>(cl().clGetEventInfo, entries.back().event,
                              CL_EVENT_COMMAND_EXECUTION_STATUS) != CL_COMPLETE) {
      if (log_.now() > deadline) return false;
    }
  }
  return true;
}

void Collector::work() {
  for (uint32_t enqueued = 0; awaitTurn();) {
    const std::lock_guard lock(collecting_);
    takeArrivals();
    const uint32_t before = std::exchange(enqueued, log_.enqueuedCount());
    if (mode_ == Mode::kWait) waitForOldest();
    if (isDue(enqueued - before)) collect(false);
  }
}

bool Collector::awaitTurn() {
  std::unique_lock lock(mutex_);
  wake_.wait_for(lock, kInterval, [this] {
    return stopping_ || (mode_ == Mode::kWait && pendingCount_ + arrivals_.size() > 0);
  });
  return !stopping_;
}

void Collector::takeArrivals() {
  {
    const std::lock_guard lock(mutex_);
    taken_.swap(arrivals_);
  }
  for (const Arrival& arrival : taken_) pending_[arrival.queue].add(arrival.event, arrival.ticket);
  pendingCount_ += taken_.size();
  taken_.clear();
}

bool Collector::isDue(size_t arrived) const {
  if (mode_ == Mode::kLazy) return pendingCount_ > kLazyBacklog;
  return mode_ != Mode::kTakeTurns || arrived < kBurst ||
         log_.now() - collectedAt_ > kLongestSilenceNs;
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
  collectedAt_ = log_.now();
  for (; !held_.empty() && held_.top().first < enqueued; held_.pop()) {
    cl().clReleaseEvent(held_.top().second);
  }
}

}  // namespace clscope
