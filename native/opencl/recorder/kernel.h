#pragma once

#include <optional>
#include <string>
#include <vector>

#include "memories.h"

namespace clscope::recorder {

// What clSetKernelArg was given. Kept only for the kernel whose launch is to be saved.
struct GivenArgument {
  size_t size = 0;
  std::optional<std::string> bytes;  // Absent for local memory.
  const void* svm = nullptr;
};

struct KernelArgument {
  // 0 where the driver does not tell.
  cl_kernel_arg_address_qualifier addressSpace = 0;
  // The most that the signature lets the kernel do.
  Use use = Use::kReadWrite;
  std::optional<Memory> memory;
  GivenArgument given;
};

struct Kernel {
  std::string name;
  bool isWanted = false;  // Its launch is to be saved.
  std::vector<KernelArgument> arguments;
};

}  // namespace clscope::recorder
