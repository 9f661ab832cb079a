#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace clscope::recorder {

struct WantedLaunch {
  uint32_t index = 0;  // Its place in the request.
  std::string kernel;
  uint64_t number = 0;  // Among the process's launches of that kernel, from 1.
};

// What engine/machine/recording/capture/environment.ts asks this process to save.
struct Wanted {
  std::vector<WantedLaunch> launches;
  // A run of the commands that the process enqueues, counted from 0.
  uint64_t firstCommand = 0;
  uint64_t commandCount = 0;
  // A program that keeps its binaries in a cache then builds from source.
  bool refusesBinaries = false;

  [[nodiscard]] bool needsArgumentsOf(std::string_view kernel) const;
};

const Wanted& wanted();

// PoCL renames every word that is also a built-in function, such as `step`.
std::string_view asWritten(std::string_view name);

}  // namespace clscope::recorder
