// What is needed to set this host's monotonic clock beside another's. Linux only.
#pragma once

#include <cstdint>
#include <string>

namespace clscope {

struct HostClock {
  std::string boot;
  // The time of day less monotonicNs().
  int64_t wallOffsetNs = 0;
  // The kernel's bound on the error of the time of day; 0 if nothing keeps that in step.
  int64_t errorNs = 0;
};

HostClock readHostClock();

// How far this process's time namespace sets its monotonic clock ahead of another process's, whose
// /proc/PID/timens_offsets is given.
int64_t monotonicLeadNs(const char* theirOffsets);

}  // namespace clscope
