#include "settings.h"

#include <unistd.h>

#include <array>
#include <cstdlib>
#include <limits>

#include "shared/host-clock.h"
#include "shared/platform.h"

namespace clscope::recorder {
namespace {

// A process id means nothing in another namespace, as in a container or a sandbox.
pid_t visibleReader() {
  std::array<char, 64> ours{};
  const bool isShared = readlink("/proc/self/ns/pid", ours.data(), ours.size() - 1) > 0 &&
                        std::string_view(ours.data()) == variable("CLSCOPE_RECORD_NAMESPACE");
  return isShared ? static_cast<pid_t>(std::strtol(variable("CLSCOPE_RECORD_READER"), nullptr, 10))
                  : 0;
}

HostTime timeIn(const char* name, HostTime usual) {
  const char* value = variable(name);
  return *value != 0 ? static_cast<HostTime>(std::strtoll(value, nullptr, 10)) : usual;
}

}  // namespace

const char* variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

// As Open MPI, MPICH and Intel MPI, MVAPICH, PMIx and Slurm tell it.
std::string_view rank() {
  for (const char* name :
       {"OMPI_COMM_WORLD_RANK", "PMI_RANK", "MV2_COMM_WORLD_RANK", "PMIX_RANK", "SLURM_PROCID"}) {
    if (const std::string_view value = variable(name); !value.empty()) return value;
  }
  return {};
}

[[gnu::noinline]] const Settings* readSettings() {
  const int64_t leadNs = monotonicLeadNs(variable("CLSCOPE_RECORD_TIME_OFFSETS"));
  return new Settings{
      .folder = variable("CLSCOPE_RECORD_FOLDER"),
      .clockLeadNs = leadNs,
      .origin = std::strtoll(variable("CLSCOPE_RECORD_ORIGIN"), nullptr, 10) + leadNs,
      .reader = visibleReader(),
      .takesStacks = *variable("CLSCOPE_RECORD_NO_STACKS") == 0,
      .from = timeIn("CLSCOPE_RECORD_FROM", 0),
      .until = timeIn("CLSCOPE_RECORD_UNTIL", std::numeric_limits<HostTime>::infinity()),
  };
}

HostTime now() { return static_cast<HostTime>(monotonicNs() - settings().origin); }

}  // namespace clscope::recorder
