#pragma once

#include "opencl/addon/bindings/javascript.h"
#include "opencl/addon/plan.h"

namespace clscope {

Triple toTriple(const Napi::Value& value);

// Builds a plan from a NativePlan (engine/backends/opencl/addon.ts).
std::shared_ptr<Plan> readPlan(std::shared_ptr<Context> context, const Napi::Object& spec);

}  // namespace clscope
