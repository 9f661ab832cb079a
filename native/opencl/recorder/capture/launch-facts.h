// A launch's program and arguments, as core/capture/recorder/launch.ts reads them. Each function
// gives the reason why they cannot be saved, which is empty where they can.
#pragma once

#include <functional>
#include <string>

#include "copies.h"

namespace clscope::recorder {

std::string describeProgram(Bytes& out, cl_kernel handle, const Kernel& kernel,
                            cl_command_queue queue);

// `numberOf` tells by which number the record knows an argument's memory.
std::string describeArguments(Bytes& out, cl_kernel handle, const Kernel& kernel,
                              const std::function<uint32_t(const Whole&, const Memory&)>& numberOf);

}  // namespace clscope::recorder
