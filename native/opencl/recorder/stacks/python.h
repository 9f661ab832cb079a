#pragma once

#include <span>

#include "opencl/recorder/records.h"

namespace clscope::recorder {

// Writes this thread's Python frames, innermost first: function, file and line. It cuts `native`
// down to the frames that the interpreter called, and does nothing where Python made no such call.
void takePythonFrames(std::span<void*>& native, Bytes& frames);

}  // namespace clscope::recorder
