#include "settings.h"

#include <cstdlib>

#include "shared/platform.h"

namespace clscope::recorder {
namespace {

const char* variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace

const Settings& settings() {
  // Never destroyed: a program's own destructors may call OpenCL after ours have run.
  static const auto* const values = new Settings{
      .folder = variable("CLSCOPE_RECORD_FOLDER"),
      .captureKernel = variable("CLSCOPE_RECORD_KERNEL"),
      .origin = std::strtoll(variable("CLSCOPE_RECORD_ORIGIN"), nullptr, 10),
      .reader = static_cast<pid_t>(std::strtol(variable("CLSCOPE_RECORD_READER"), nullptr, 10)),
  };
  return *values;
}

HostTime now() { return static_cast<HostTime>(monotonicNs() - settings().origin); }

}  // namespace clscope::recorder
