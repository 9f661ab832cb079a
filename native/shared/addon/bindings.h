// What the bindings of both APIs share.
#pragma once

#include "shared/addon/javascript.h"
#include "shared/addon/schedule.h"

namespace clscope {

inline HostMemory toHostMemory(const Napi::Value& name) {
  return toText(name) == "pinned" ? HostMemory::kPinned : HostMemory::kPageable;
}

inline std::optional<HostMemory> toHostOnly(const Napi::Value& name) {
  return name.IsUndefined() ? std::nullopt : std::optional(toHostMemory(name));
}

// Reads a NativePlan's operations, through `addOperation`, and then its commands.
void readSchedule(Schedule& plan, const Napi::Object& spec,
                  const std::function<void(const Napi::Object&)>& addOperation);

void exportOpenCl(Napi::Object exports);
void exportCuda(Napi::Object exports);

}  // namespace clscope
