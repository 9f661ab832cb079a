// The way to the drivers: the loader's functions, their failures, and owned handles.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

#include "shared/addon/call-error.h"
#include "shared/opencl.h"

namespace clscope {

// The first call opens the system's loader, and throws if there is none.
const OpenClApi& cl();

// Calls a function that returns its status.
#define CL_CALL(function, ...) ::clscope::check(#function, ::clscope::cl().function(__VA_ARGS__))

struct Release {
  void operator()(cl_context context) const { cl().clReleaseContext(context); }
  void operator()(cl_command_queue queue) const { cl().clReleaseCommandQueue(queue); }
  void operator()(cl_program program) const { cl().clReleaseProgram(program); }
  void operator()(cl_kernel kernel) const { cl().clReleaseKernel(kernel); }
  void operator()(cl_mem memory) const { cl().clReleaseMemObject(memory); }
  void operator()(cl_sampler sampler) const { cl().clReleaseSampler(sampler); }
  void operator()(cl_event event) const { cl().clReleaseEvent(event); }
};

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Release>;

template <class Function, class... Arguments>
auto create(const char* call, Function function, Arguments... arguments) {
  // A loader from before OpenCL 2.1 lacks the newer functions.
  if (!function) throw CallError(call, CL_INVALID_OPERATION);
  cl_int status = CL_SUCCESS;
  auto* handle = function(arguments..., &status);
  check(call, status);
  return Owned<decltype(handle)>(handle);
}

// Calls a function that returns a new object, and takes a status pointer last.
#define CL_CREATE(function, ...) ::clscope::create(#function, ::clscope::cl().function, __VA_ARGS__)

// The answer of a clGet…Info function, or nothing where the driver has none.
template <class Function, class... Arguments>
std::optional<Bytes> query(Function function, Arguments... arguments) {
  size_t size = 0;
  if (function(arguments..., 0, nullptr, &size) != CL_SUCCESS) return std::nullopt;
  Bytes answer(size);
  if (size > 0 && function(arguments..., size, answer.data(), nullptr) != CL_SUCCESS) {
    return std::nullopt;
  }
  return answer;
}

template <class Function, class... Arguments>
std::string queryText(Function function, Arguments... arguments) {
  const std::optional<Bytes> answer = query(function, arguments...);
  if (!answer) return {};
  return {answer->begin(), std::find(answer->begin(), answer->end(), 0)};
}

// Zero where the driver has no answer.
template <class Value, class Function, class... Arguments>
Value queryValue(Function function, Arguments... arguments) {
  Value value{};
  return function(arguments..., sizeof value, &value, nullptr) == CL_SUCCESS ? value : Value{};
}

std::vector<cl_platform_id> listPlatforms();
std::vector<cl_device_id> listDevices(cl_platform_id platform);
std::vector<cl_device_id> splitDevice(cl_device_id device, cl_uint parts);

}  // namespace clscope
