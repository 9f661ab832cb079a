// What each of the driver's functions means for a trace.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "shared/recorder/records.h"

namespace clscope::recorder {

enum class Role : uint8_t {
  // These order work on streams, in the order of ROLES in core/capture/recorder/cuda/calls.ts.
  kLaunch,
  kLaunchGraph,
  kEnqueue,
  kBlockingCopy,
  kRecordEvent,
  kStreamWaitsForEvent,
  kWaitForStream,
  kWaitForEvent,
  kWaitForDevice,
  // Where these find the work done, they count as waits.
  kPollStream,
  kPollEvent,

  kAllocate,
  kAllocateRows,
  kFree,
  kCreateStream,
  kBeginCapture,
  kEndCapture,
  kPlain,
  // Written only where it took long.
  kQuick,
};

struct DriverFunction {
  // Without its suffixes.
  std::string name;
  Role role = Role::kQuick;
  CallKind kind = CallKind::kOther;
  // For it, stream 0 is the thread's own.
  bool isPerThread = false;

  [[nodiscard]] bool ordersWork() const { return role <= Role::kPollEvent; }
};

// Empty for one that is called all the time, and never takes any.
std::optional<DriverFunction> describeFunction(std::string_view symbol);

}  // namespace clscope::recorder
