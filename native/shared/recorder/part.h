// The part of the program's run that is recorded. Outside it, calls are only passed on.
#pragma once

#include <atomic>
#include <cmath>

#include "settings.h"

namespace clscope::recorder {

inline bool isInPart(HostTime time) { return time >= settings().from && time < settings().until; }

// Whether any of a call or range lies in the part. `end` is NaN for one that has yet to end.
inline bool reachesPart(HostTime start, HostTime end) {
  return start < settings().until && std::fmax(start, end) >= settings().from;
}

// How many commands this process enqueued before the part.
inline std::atomic<uint64_t>& commandsBeforePart() {
  static std::atomic<uint64_t> count = 0;
  return count;
}

}  // namespace clscope::recorder
