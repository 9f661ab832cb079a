// Without CUPTI, an event on either side of each command stands in. A tiny kernel then reads five
// times as long as it is, and a graph's nodes have no stamps at all.
#include <cmath>
#include <deque>

#include "cuda/addon/stamper.h"

namespace clscope::cuda {
namespace {

constexpr size_t kCommandsBeforeLooking = 512;
constexpr unsigned kTimedEvent = 0;

class EventStamper : public Stamper {
 public:
  EventStamper(const Plan& plan, CaptureLog& log) : plan_(plan), log_(log) { setBase(); }
  ~EventStamper() override { collect(); }

  void beforeCommand(Stream stream) override {
    if (!plan_.graph()) before_ = record(stream);
  }

  void afterCommand(Stream stream, const Issued& issued) override {
    pending_.push_back({issued, std::move(before_), record(stream)});
    if (pending_.size() % kCommandsBeforeLooking == 0) collect();
  }

  void afterGraph(const Issued& first) override { graph_ = first; }

  void afterDraining() override {
    collect();
    for (uint32_t index = 0; graph_ && index < plan_.commands().size(); index++) {
      if (plan_.operationOf(index).parts.empty()) continue;
      log_.addFinished({{graph_->number + index, {}, log_.now()}});
    }
    // The driver gives milliseconds as a float, which after a second is coarser than the events.
    constexpr int64_t kLongestSinceBaseNs = 500'000'000;
    if (monotonicNs() - static_cast<int64_t>(baseAt_) > kLongestSinceBaseNs) setBase();
  }

 private:
  struct Pending {
    Issued issued;
    Owned<Event> before;
    Owned<Event> after;
  };

  Owned<Event> record(Stream stream) {
    if (spare_.empty()) spare_.push_back(createEvent(kTimedEvent));
    Owned<Event> event = std::move(spare_.back());
    spare_.pop_back();
    CU_CALL(cuEventRecord, event.get(), stream);
    return event;
  }

  void setBase() {
    base_ = record(plan_.stream(Plan::kNoQueue));
    baseAt_ = monotonicNs();
    CU_CALL(cuEventSynchronize, base_.get());
  }

  static uint64_t between(const Owned<Event>& first, const Owned<Event>& second) {
    float milliseconds = 0;
    cu().cuEventElapsedTime(&milliseconds, first.get(), second.get());
    return std::llround(1e6 * milliseconds);
  }

  void collect() {
    std::vector<FinishedCommand> finished;
    for (; !pending_.empty() && cu().cuEventQuery(pending_.front().after.get()) == 0;
         pending_.pop_front()) {
      auto& [issued, before, after] = pending_.front();
      const uint64_t start = baseAt_ + between(base_, before);
      const EventOutcome outcome{0, {issued.queuedAt, 0, start, start + between(before, after)}};
      finished.push_back({issued.number, outcome, log_.now()});
      spare_.push_back(std::move(before));
      spare_.push_back(std::move(after));
    }
    log_.addFinished(finished);
  }

  const Plan& plan_;
  CaptureLog& log_;
  std::vector<Owned<Event>> spare_;
  Owned<Event> base_;
  uint64_t baseAt_ = 0;
  Owned<Event> before_;
  std::deque<Pending> pending_;
  std::optional<Issued> graph_;
};

}  // namespace

std::unique_ptr<Stamper> createEventStamper(const Plan& plan, CaptureLog& log) {
  return std::make_unique<EventStamper>(plan, log);
}

}  // namespace clscope::cuda
