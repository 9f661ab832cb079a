// What the library in native/mpi and a recorder have in common.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <initializer_list>

namespace clscope {

// The times are the calling process's own monotonicNs().
using NoteRankWait = void (*)(const char* function, bool isMeeting, int64_t startNs, int64_t endNs);

inline const char* firstVariable(std::initializer_list<const char*> names) {
  for (const char* name : names) {
    const char* value = std::getenv(name);
    if (value != nullptr && *value != '\0') return value;
  }
  return "";
}

// core/ranks/launchers.ts has the same lists, and says whose they are.
inline const char* rank() {
  return firstVariable(
      {"OMPI_COMM_WORLD_RANK", "PMI_RANK", "MV2_COMM_WORLD_RANK", "PMIX_RANK", "SLURM_PROCID"});
}

inline const char* rankCount() {
  return firstVariable(
      {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "MV2_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS"});
}

}  // namespace clscope
