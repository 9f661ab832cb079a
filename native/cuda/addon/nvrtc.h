// NVRTC, the compiler that comes as a library. It needs no GPU.
#pragma once

#include <string>
#include <vector>

#include "shared/addon/call-error.h"

namespace clscope::cuda {

struct Compiled {
  bool succeeded = false;
  std::string log;
  std::string ptx;
  // Empty for a virtual architecture.
  Bytes cubin;
};

// Throws only where the library cannot be loaded.
Compiled compileWithNvrtc(const std::string& library, const std::string& text,
                          const std::vector<std::string>& options);

}  // namespace clscope::cuda
