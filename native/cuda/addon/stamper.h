#pragma once

#include <string>

#include "cuda/addon/plan.h"

namespace clscope::cuda {

// A command of the log, or the first of a graph's.
struct Issued {
  uint32_t number;
  // Its place in the plan.
  uint32_t index;
  // When its call began, on the host's monotonic clock.
  uint64_t queuedAt;
};

// Finds when commands ran, and logs them as finished: at the latest, when it is destroyed, which is
// after the streams have drained. This one stamps nothing, for a run that nobody watches.
class Stamper {
 public:
  Stamper() = default;
  Stamper(const Stamper&) = delete;
  Stamper& operator=(const Stamper&) = delete;
  virtual ~Stamper() = default;

  virtual void beforeCommand(Stream /*stream*/) {}
  virtual void afterPart() {}
  // Both come once the log has the commands as enqueued.
  virtual void afterCommand(Stream /*stream*/, const Issued& /*issued*/) {}
  virtual void afterGraph(const Issued& /*first*/) {}
  // Between two repeats.
  virtual void afterDraining() {}
};

// From now on CUPTI stamps the runs of this process. Throws where it cannot.
void startCupti(const std::string& library);
// Null without CUPTI.
std::unique_ptr<Stamper> createCuptiStamper(const Plan& plan, CaptureLog& log);
// Tracing costs each launch 0.6 µs, so it rests while nobody watches.
void pauseCupti();

std::unique_ptr<Stamper> createEventStamper(const Plan& plan, CaptureLog& log);

}  // namespace clscope::cuda
