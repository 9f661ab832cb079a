#pragma once

#include <optional>
#include <span>

#include "shared/recorder/records.h"

namespace clscope::recorder {

// What a native stack tells of the Python code that called it.
struct PythonCaller {
  // How many of its frames lie below the interpreter's.
  size_t calledFrames;
  // The interpreter's lock may be taken again, if the extension has let go of it.
  bool mayTakeLock;
};

std::optional<PythonCaller> pythonCallerOf(std::span<void* const> native);

// Writes this thread's Python frames, innermost first: function, file and line. It writes none
// where they cannot be read safely.
void takePythonFrames(const PythonCaller& caller, Bytes& frames);

}  // namespace clscope::recorder
