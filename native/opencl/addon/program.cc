#include "opencl/addon/program.h"

#include <sstream>
#include <utility>

#include "shared/platform.h"

namespace clscope {
namespace {

Owned<cl_program> createFromBinary(const Context& context, const Bytes& code) {
  std::vector<size_t> sizes;
  std::vector<const unsigned char*> binaries;
  for (size_t i = 0; i < context.devices().size(); i++) {
    sizes.push_back(code.size());
    binaries.push_back(code.data());
  }
  return CL_CREATE(clCreateProgramWithBinary, context.handle(), static_cast<cl_uint>(sizes.size()),
                   context.devices().data(), sizes.data(), binaries.data(), nullptr);
}

Owned<cl_program> createProgram(const Context& context, Program::Form form, const Bytes& code) {
  if (form == Program::Form::kSpirv) {
    return CL_CREATE(clCreateProgramWithIL, context.handle(), code.data(), code.size());
  }
  if (form == Program::Form::kBinary) return createFromBinary(context, code);
  const std::string source(code.begin(), code.end());
  const char* text = source.c_str();
  return CL_CREATE(clCreateProgramWithSource, context.handle(), 1, &text, nullptr);
}

ArgumentDescription describeArgument(cl_kernel kernel, cl_uint index) {
  const auto ask = cl().clGetKernelArgInfo;
  return {
      queryText(ask, kernel, index, CL_KERNEL_ARG_NAME),
      queryText(ask, kernel, index, CL_KERNEL_ARG_TYPE_NAME),
      queryValue<cl_uint>(ask, kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER),
      queryValue<cl_uint>(ask, kernel, index, CL_KERNEL_ARG_ACCESS_QUALIFIER),
      queryValue<cl_bitfield>(ask, kernel, index, CL_KERNEL_ARG_TYPE_QUALIFIER),
  };
}

KernelDescription describeKernel(const std::string& name, cl_kernel kernel, cl_device_id device) {
  std::vector<ArgumentDescription> arguments;
  const auto count = queryValue<cl_uint>(cl().clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS);
  arguments.reserve(count);
  for (cl_uint i = 0; i < count; i++) arguments.push_back(describeArgument(kernel, i));
  const auto ask = cl().clGetKernelWorkGroupInfo;
  return {
      name,
      std::move(arguments),
      queryValue<size_t>(ask, kernel, device, CL_KERNEL_WORK_GROUP_SIZE),
      queryValue<size_t>(ask, kernel, device, CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE),
      queryValue<std::array<size_t, 3>>(ask, kernel, device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE),
      queryValue<cl_ulong>(ask, kernel, device, CL_KERNEL_LOCAL_MEM_SIZE),
      queryValue<cl_ulong>(ask, kernel, device, CL_KERNEL_PRIVATE_MEM_SIZE),
  };
}

}  // namespace

Program::Program(std::shared_ptr<Context> context, Form form, const Bytes& code,
                 const std::string& options)
    : context_(std::move(context)), program_(createProgram(*context_, form, code)) {
  const int64_t start = monotonicNs();
  buildStatus_ = cl().clBuildProgram(program_.get(), 0, nullptr, options.c_str(), nullptr, nullptr);
  buildNs_ = monotonicNs() - start;
}

std::string Program::log() const {
  return queryText(cl().clGetProgramBuildInfo, program_.get(), context_->devices().front(),
                   CL_PROGRAM_BUILD_LOG);
}

std::vector<KernelDescription> Program::describeKernels() const {
  std::vector<KernelDescription> kernels;
  std::istringstream names(
      queryText(cl().clGetProgramInfo, program_.get(), CL_PROGRAM_KERNEL_NAMES));
  for (std::string name; std::getline(names, name, ';');) {
    kernels.push_back(describeKernel(name, createKernel(name).get(), context_->devices().front()));
  }
  return kernels;
}

Bytes Program::binary() const {
  std::vector<size_t> sizes(context_->devices().size());
  CL_CALL(clGetProgramInfo, program_.get(), CL_PROGRAM_BINARY_SIZES, sizes.size() * sizeof(size_t),
          sizes.data(), nullptr);
  std::vector<Bytes> binaries(sizes.size());
  std::vector<unsigned char*> targets(sizes.size());
  for (size_t i = 0; i < sizes.size(); i++) {
    binaries[i].resize(sizes[i]);
    targets[i] = binaries[i].data();
  }
  CL_CALL(clGetProgramInfo, program_.get(), CL_PROGRAM_BINARIES,
          targets.size() * sizeof(unsigned char*), targets.data(), nullptr);
  return std::move(binaries.front());
}

Owned<cl_kernel> Program::createKernel(const std::string& name) const {
  return CL_CREATE(clCreateKernel, program_.get(), name.c_str());
}

}  // namespace clscope
