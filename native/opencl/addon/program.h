#pragma once

#include <array>
#include <memory>
#include <string>
#include <vector>

#include "opencl/addon/context.h"

namespace clscope {

// Zero and empty where the driver keeps no argument information.
struct ArgumentDescription {
  std::string name;
  std::string typeName;
  cl_kernel_arg_address_qualifier address;
  cl_kernel_arg_access_qualifier access;
  cl_kernel_arg_type_qualifier qualifiers;
};

struct KernelDescription {
  std::string name;
  std::vector<ArgumentDescription> arguments;
  size_t maxWorkGroupSize;
  size_t preferredMultiple;
  std::array<size_t, 3> requiredWorkGroupSize;
  cl_ulong localMemoryBytes;
  cl_ulong privateMemoryBytes;
};

class Program : public Held {
 public:
  enum class Form { kSource, kSpirv, kBinary };

  // A build that fails throws nothing: see buildStatus() and log().
  Program(std::shared_ptr<Context> context, Form form, const Bytes& code,
          const std::string& options);

  [[nodiscard]] cl_int buildStatus() const { return buildStatus_; }
  [[nodiscard]] int64_t buildNs() const { return buildNs_; }
  [[nodiscard]] std::string log() const;
  [[nodiscard]] std::vector<KernelDescription> describeKernels() const;
  // For the context's first device.
  [[nodiscard]] Bytes binary() const;
  [[nodiscard]] Owned<cl_kernel> createKernel(const std::string& name) const;

 private:
  std::shared_ptr<Context> context_;
  Owned<cl_program> program_;
  cl_int buildStatus_;
  int64_t buildNs_;
};

}  // namespace clscope
