#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "memories.h"

namespace clscope::recorder {

// A source, as one build compiled it.
struct Source {
  std::string text;
  std::string options;
  std::optional<uint32_t> number;  // In the journal, once it has been written.
};

struct Program {
  ProgramForm form = ProgramForm::kUnknown;
  // Equal for programs that were made from the same bytes. 0 where they are not known.
  uint64_t digest = 0;
  // The recorder's option is among those that the driver reports.
  bool hasAddedOption = false;
  // Its own, or those of the parts that it was linked from. Empty unless all are known.
  std::vector<std::shared_ptr<Source>> sources;
  // In the journal. Some programs make a kernel anew for each launch.
  std::map<std::string, int32_t> kernelNumbers;
};

// What clSetKernelArg was given. Kept only for the kernel whose launch is to be saved.
struct GivenArgument {
  bool isSet = false;
  size_t size = 0;
  std::optional<std::string> bytes;  // Absent for local memory.
  const void* pointer = nullptr;
  bool isSampler = false;
  bool holdsPointer = false;  // A value with the address of shared memory in it.
};

struct KernelArgument {
  // 0 where the driver does not tell.
  cl_kernel_arg_address_qualifier addressSpace = 0;
  // The most that the signature lets the kernel do.
  Use use = Use::kReadWrite;
  std::optional<Memory> memory;
  // It is memory that the recorder did not see being made.
  bool isUnknownMemory = false;
  GivenArgument given;

  [[nodiscard]] bool isPointer() const {
    return addressSpace == CL_KERNEL_ARG_ADDRESS_GLOBAL ||
           addressSpace == CL_KERNEL_ARG_ADDRESS_CONSTANT;
  }
};

struct Kernel {
  std::string name;
  int32_t number = kNoKernel;
  bool isWanted = false;  // Its launch is to be saved.
  std::shared_ptr<Program> program;
  std::vector<KernelArgument> arguments;
  // The shared memory that clSetKernelExecInfo listed, under each of its names.
  std::map<cl_kernel_exec_info, std::vector<Memory>> indirect;
};

}  // namespace clscope::recorder
