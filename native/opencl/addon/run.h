#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "opencl/addon/collector.h"
#include "opencl/addon/user-events.h"

namespace clscope {

struct RunSettings {
  uint32_t repeats = 1;
  bool restore = true;
  // A descriptor that takes what the kernels print, in place of standard output.
  std::optional<int> output;
  Collector::Mode collection = Collector::Mode::kPoll;
};

// Runs a plan's commands, again and again, and logs them. Returns each repeat's elapsed
// nanoseconds. Whether it returns or throws, the queues are empty and the log is whole.
std::vector<double> runPlan(Plan& plan, const RunSettings& settings, CaptureLog& log);

}  // namespace clscope
