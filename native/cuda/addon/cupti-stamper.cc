// CUPTI tells each piece of work by the correlation number of its call.
#include <algorithm>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>
#include <unordered_map>

#include "cuda/addon/stamper.h"
#include "cuda/cupti.h"

namespace clscope::cuda {
namespace {

// At 25 ms, flushing added 3% to a tiny launch.
constexpr std::chrono::milliseconds kCollectionPeriod{100};
constexpr size_t kBufferBytes = size_t{4} << 20;
enum Stamp { kQueued = 0, kStart = 2, kEnd, kComplete };

thread_local uint32_t latestCorrelation = 0;

// Never destroyed, since CUPTI's thread outlives the static objects.
struct Tracing {
  Cupti* cupti = nullptr;
  bool isOn = false;
  std::vector<uint32_t> enqueuingFunctions;
  std::mutex mutex;
  std::vector<Work> arrived;

  void turn(bool on) {
    if (cupti == nullptr || std::exchange(isOn, on) == on) return;
    for (const uint32_t function : enqueuingFunctions) cupti->listenTo(function, on);
    cupti->traceWork(on);
  }
};

Tracing& tracing() {
  static auto* const only = new Tracing();
  return *only;
}

class CuptiStamper : public Stamper {
 public:
  CuptiStamper(const Plan& plan, CaptureLog& log)
      : plan_(plan), log_(log), thread_(&CuptiStamper::work, this) {}

  ~CuptiStamper() override {
    {
      const std::lock_guard lock(mutex_);
      stopping_ = true;
    }
    wake_.notify_one();
    thread_.join();
    collect(true);
  }

  void beforeCommand(Stream /*stream*/) override { parts_.clear(); }
  void afterPart() override { parts_.push_back(latestCorrelation); }

  void afterCommand(Stream /*stream*/, const Issued& issued) override {
    const std::lock_guard lock(mutex_);
    for (const uint32_t correlation : parts_) newCalls_.push_back({correlation, 1, issued});
  }

  void afterGraph(const Issued& first) override {
    const std::lock_guard lock(mutex_);
    newCalls_.push_back({latestCorrelation, plan_.commandsOfNodes().size(), first});
  }

 private:
  struct Expected {
    uint32_t correlation;
    size_t piecesLeft;
    Issued issued;
  };
  struct Partial {
    size_t pieces = 0;
    EventOutcome outcome;
  };

  void work() {
    std::unique_lock lock(mutex_);
    while (!wake_.wait_for(lock, kCollectionPeriod, [this] { return stopping_; })) {
      lock.unlock();
      collect(false);
      lock.lock();
    }
  }

  void collect(bool everything) {
    tracing().cupti->flush(everything);
    {
      const std::lock_guard lock(tracing().mutex);
      unplaced_.insert(unplaced_.end(), tracing().arrived.begin(), tracing().arrived.end());
      tracing().arrived.clear();
    }
    std::vector<Expected> calls;
    calls.reserve(kMostCallsAPeriod);
    {
      const std::lock_guard lock(mutex_);
      calls.swap(newCalls_);
    }
    expected_.insert(expected_.end(), calls.begin(), calls.end());
    if (!calls.empty()) newestCorrelation_ = calls.back().correlation;

    finished_.clear();
    for (const Work& work : std::exchange(unplaced_, {})) place(work);
    while (!expected_.empty() && expected_.front().piecesLeft == 0) expected_.pop_front();
    log_.addFinished(finished_);
  }

  void place(const Work& work) {
    // Quick work can be reported before its call has been noted.
    if (work.correlation > newestCorrelation_) return unplaced_.push_back(work);
    const auto call = std::partition_point(
        expected_.begin(), expected_.end(),
        [&](const Expected& each) { return each.correlation < work.correlation; });
    // The others restored memory.
    if (call == expected_.end() || call->correlation != work.correlation || work.end == 0) return;
    call->piecesLeft--;
    Issued issued = call->issued;
    if (plan_.graph()) {
      if (work.node >= plan_.commandsOfNodes().size()) return;
      issued.index = plan_.commandsOfNodes()[work.node];
      issued.number += issued.index;
    }
    addPiece(work, issued);
  }

  void addPiece(const Work& work, const Issued& issued) {
    const Operation& operation = plan_.operationOf(issued.index);
    Partial whole;
    auto& [pieces, outcome] = operation.parts.size() > 1 ? partials_[issued.number] : whole;
    auto& stamps = outcome.stamps;
    stamps[kQueued] = issued.queuedAt;
    if (operation.endsWithSentinel && work.kind == Work::kFill) {
      stamps[kComplete] = work.start;
    } else {
      stamps[kStart] = stamps[kStart] == 0 ? work.start : std::min(stamps[kStart], work.start);
      stamps[kEnd] = std::max(stamps[kEnd], work.end);
    }
    if (++pieces < operation.parts.size()) return;
    finished_.push_back({issued.number, outcome, log_.now()});
    partials_.erase(issued.number);
  }

  static constexpr size_t kMostCallsAPeriod = 32768;

  const Plan& plan_;
  CaptureLog& log_;
  // Of the command that is being enqueued.
  std::vector<uint32_t> parts_;

  std::mutex mutex_;
  std::condition_variable wake_;
  std::vector<Expected> newCalls_;
  bool stopping_ = false;

  // The collecting thread's own.
  std::deque<Expected> expected_;
  uint32_t newestCorrelation_ = 0;
  std::vector<Work> unplaced_;
  std::unordered_map<uint32_t, Partial> partials_;
  std::vector<FinishedCommand> finished_;
  std::thread thread_;
};

}  // namespace

void startCupti(const std::string& library) {
  if (tracing().cupti != nullptr) return;
  const Listener listener{
      [] { return static_cast<uint64_t>(monotonicNs()); },
      [](uint32_t /*function*/, const Call& call) { latestCorrelation = call.correlation; },
      [](const std::vector<Work>& work) {
        const std::lock_guard lock(tracing().mutex);
        tracing().arrived.insert(tracing().arrived.end(), work.begin(), work.end());
      },
      kBufferBytes};
  Cupti& cupti = Cupti::open(library, listener);
  const std::vector<std::string> names = cupti.functions();
  for (uint32_t number = 0; number < names.size(); number++) {
    for (const char* beginning : {"cuLaunchKernel", "cuGraphLaunch", "cuMemcpy", "cuMemset"}) {
      if (names[number].rfind(beginning, 0) == 0) tracing().enqueuingFunctions.push_back(number);
    }
  }
  tracing().cupti = &cupti;
}

std::unique_ptr<Stamper> createCuptiStamper(const Plan& plan, CaptureLog& log) {
  if (tracing().cupti == nullptr) return nullptr;
  tracing().turn(true);
  return std::make_unique<CuptiStamper>(plan, log);
}

void pauseCupti() { tracing().turn(false); }

}  // namespace clscope::cuda
