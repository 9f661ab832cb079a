#pragma once

#include "opencl/addon/plan.h"
#include "shared/addon/bindings.h"

namespace clscope {

Triple toTriple(const Napi::Value& value);

// Builds a plan from a NativePlan (engine/backends/shared/addon.ts).
std::shared_ptr<Plan> readPlan(std::shared_ptr<Context> context, const Napi::Object& spec);

}  // namespace clscope
