#pragma once

#include <functional>

#include "opencl/recorder/driver.h"
#include "shared/recorder/shape.h"
#include "wanted.h"

namespace clscope::recorder {

struct Enqueue;
class Recorder;

using DescribeCommand = std::function<void(Shape&, Recorder&)>;

inline bool isCapturingRange() {
  static const bool isWanted = wanted().commandCount > 0;
  return isWanted;
}

// Every enqueue of a process that is to save a run of its commands comes here. Inside that run the
// commands go one at a time, so that memory can be copied between them: the times that matter are
// those of an earlier recording. `record` enqueues the command, and calls what it is given.
cl_int captureInRange(const Enqueue& enqueue, const DescribeCommand& describe,
                      const std::function<cl_int(const DescribeCommand&)>& record);

}  // namespace clscope::recorder
