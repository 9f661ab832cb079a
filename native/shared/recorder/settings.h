#pragma once

#include <sys/types.h>

#include <cstdint>
#include <string>
#include <string_view>

#include "records.h"

namespace clscope::recorder {

// What engine/machine/recording/environment.ts passes to the recorded program.
struct Settings {
  std::string folder;  // Empty where nobody asked for a recording.
  // How far a time namespace sets this process's monotonic clock ahead of the reader's.
  int64_t clockLeadNs = 0;
  int64_t origin = 0;  // On this process's clock.
  pid_t reader = 0;    // 0 where this process cannot see it.
  bool takesStacks = true;
  // The recorded part.
  HostTime from = 0;
  HostTime until = 0;
};

// Empty where it is not set.
const char* variable(const char* name);

// The process's place in an MPI job; empty where it has none.
std::string_view rank();

const Settings* readSettings();

// Never destroyed: a program's own destructors may call the driver after ours have run.
inline const Settings& settings() {
  static const Settings* const values = readSettings();
  return *values;
}

HostTime now();

}  // namespace clscope::recorder
