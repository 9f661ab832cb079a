#pragma once

#include <sys/types.h>

#include <cstdint>
#include <string>

#include "records.h"

namespace clscope::recorder {

// What engine/machine/recording/environment.ts passes to the recorded program.
struct Settings {
  std::string folder;  // Empty where nobody asked for a recording.
  std::string captureKernel;
  int64_t origin = 0;
  pid_t reader = 0;  // 0 where this process cannot see it.
};

// Empty where it is not set.
const char* variable(const char* name);

const Settings& settings();
HostTime now();

}  // namespace clscope::recorder
