#include <algorithm>
#include <array>
#include <cstring>

#include "enqueue.h"
#include "opencl/recorder/launch-capture.h"

namespace clscope::recorder {
namespace {

constexpr cl_uint kMostDimensions = 3;

KernelArgument describeArgument(cl_kernel kernel, cl_uint index) {
  const auto query = driver.clGetKernelArgInfo;
  if (query == nullptr) return {};
  KernelArgument argument{.addressSpace = info<cl_kernel_arg_address_qualifier>(
                              query, kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER)};
  const auto access =
      info<cl_kernel_arg_access_qualifier>(query, kernel, index, CL_KERNEL_ARG_ACCESS_QUALIFIER);
  const auto type =
      info<cl_kernel_arg_type_qualifier>(query, kernel, index, CL_KERNEL_ARG_TYPE_QUALIFIER);
  if (access == CL_KERNEL_ARG_ACCESS_WRITE_ONLY) {
    argument.use = Use::kWrite;
  } else if (access == CL_KERNEL_ARG_ACCESS_READ_ONLY || (type & CL_KERNEL_ARG_TYPE_CONST) != 0 ||
             argument.addressSpace == CL_KERNEL_ARG_ADDRESS_CONSTANT) {
    argument.use = Use::kRead;
  }
  return argument;
}

void describeKernel(cl_kernel handle) {
  Kernel kernel{.name = infoText(driver.clGetKernelInfo, handle, CL_KERNEL_FUNCTION_NAME)};
  kernel.isWanted = kernel.name == settings().captureKernel;
  const auto count = info<cl_uint>(driver.clGetKernelInfo, handle, CL_KERNEL_NUM_ARGS);
  for (cl_uint i = 0; i < count; ++i) kernel.arguments.push_back(describeArgument(handle, i));
  Recorder& recorder = Recorder::instance();
  const Lock lock = recorder.lock();
  recorder.kernels.add(handle, std::move(kernel));
}

cl_kernel createKernel(cl_program program, const char* name, cl_int* error) {
  cl_kernel kernel = driver.clCreateKernel(program, name, error);
  if (kernel != nullptr) describeKernel(kernel);
  return kernel;
}

cl_int createKernels(cl_program program, cl_uint room, cl_kernel* kernels, cl_uint* countOut) {
  cl_uint count = 0;
  cl_uint* const counted = countOut != nullptr ? countOut : &count;
  const cl_int status = driver.clCreateKernelsInProgram(program, room, kernels, counted);
  if (status == CL_SUCCESS && kernels != nullptr) {
    std::for_each_n(kernels, std::min(room, *counted), describeKernel);
  }
  return status;
}

cl_kernel cloneKernel(cl_kernel original, cl_int* error) {
  cl_kernel clone = driver.clCloneKernel(original, error);
  Recorder& recorder = Recorder::instance();
  const Lock lock = recorder.lock();
  const Kernel* kernel = recorder.kernels.find(original);
  if (clone != nullptr && kernel != nullptr) recorder.kernels.add(clone, *kernel);
  return clone;
}

cl_int setArgument(cl_kernel handle, cl_uint index, size_t size, const void* value) {
  const cl_int status = driver.clSetKernelArg(handle, index, size, value);
  Recorder& recorder = Recorder::instance();
  const Lock lock = recorder.lock();
  Kernel* kernel = recorder.kernels.find(handle);
  if (status != CL_SUCCESS || kernel == nullptr || index >= kernel->arguments.size()) return status;

  KernelArgument& argument = kernel->arguments[index];
  argument.memory.reset();
  if (value != nullptr && size == sizeof(cl_mem) &&
      argument.addressSpace != CL_KERNEL_ARG_ADDRESS_PRIVATE) {
    cl_mem object = nullptr;
    std::memcpy(&object, value, size);
    if (const Memory* memory = recorder.memories.objects.find(object)) argument.memory = *memory;
  }
  if (kernel->isWanted) {
    argument.given = {.size = size};
    if (value != nullptr) argument.given.bytes.emplace(static_cast<const char*>(value), size);
  }
  return status;
}

cl_int setSvmArgument(cl_kernel handle, cl_uint index, const void* pointer) {
  const cl_int status = driver.clSetKernelArgSVMPointer(handle, index, pointer);
  Recorder& recorder = Recorder::instance();
  const Lock lock = recorder.lock();
  Kernel* kernel = recorder.kernels.find(handle);
  if (status != CL_SUCCESS || kernel == nullptr || index >= kernel->arguments.size()) return status;
  kernel->arguments[index].memory = recorder.memories.findSvm(pointer);
  kernel->arguments[index].given = {.svm = pointer};
  return status;
}

// The memory's own flags can rule out what the signature allows.
Use useOf(const KernelArgument& argument, const Memory& memory) {
  if ((memory.flags & CL_MEM_READ_ONLY) != 0) return Use::kRead;
  if ((memory.flags & CL_MEM_WRITE_ONLY) != 0 && argument.use != Use::kRead) return Use::kWrite;
  return argument.use;
}

// `passOn(cl_uint waitCount, const cl_event* waits, cl_event*)` calls the driver.
template <typename PassOn>
cl_int recordLaunch(const Enqueue& enqueue, cl_kernel handle, const Range& range, PassOn passOn) {
  const auto describe = [&](Shape& shape, Recorder& recorder) {
    shape.range = range;
    const Kernel* kernel = recorder.kernels.find(handle);
    if (kernel == nullptr) return;
    shape.name = kernel->name;
    for (const KernelArgument& argument : kernel->arguments) {
      if (const auto& memory = argument.memory) {
        shape.accesses.push_back(memory->assumedAccess(useOf(argument, *memory)));
      }
    }
  };

  const WaitList waits = waitListOf(enqueue.waitCount, enqueue.waits);
  const auto capture = LaunchCapture::begin(enqueue.queue, handle, range, waits);
  if (!capture) {
    return recordEnqueue(
        enqueue, [&](cl_event* event) { return passOn(enqueue.waitCount, enqueue.waits, event); },
        describe);
  }
  const WaitList withCopies = capture->waitList();
  return recordEnqueue(
      enqueue,
      [&](cl_event* event) {
        return passOn(withCopies.size(), withCopies.empty() ? nullptr : withCopies.data(), event);
      },
      [&](Shape& shape, Recorder& recorder) {
        describe(shape, recorder);
        capture->commit(recorder.journal);
      });
}

cl_int enqueueRange(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                    const size_t* offset, const size_t* global, const size_t* local,
                    cl_uint waitCount, const cl_event* waits, cl_event* event) {
  const auto sizes = [&](const size_t* values) {
    return std::span(values, values != nullptr ? std::min(dimensions, kMostDimensions) : 0);
  };
  return recordLaunch(
      {"clEnqueueNDRangeKernel", CommandType::kKernel, queue, waitCount, waits, event}, kernel,
      {sizes(global), sizes(local), sizes(offset)}, [&](auto... rest) {
        return driver.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local,
                                             rest...);
      });
}

cl_int enqueueTask(cl_command_queue queue, cl_kernel kernel, cl_uint waitCount,
                   const cl_event* waits, cl_event* event) {
  static constexpr std::array<size_t, 1> kOne{1};
  return recordLaunch({"clEnqueueTask", CommandType::kKernel, queue, waitCount, waits, event},
                      kernel, {kOne, kOne, {}},
                      [&](auto... rest) { return driver.clEnqueueTask(queue, kernel, rest...); });
}

cl_int enqueueNative(cl_command_queue queue, void(CL_CALLBACK* function)(void*), void* arguments,
                     size_t argumentBytes, cl_uint memoryCount, const cl_mem* memories,
                     const void** places, cl_uint waitCount, const cl_event* waits,
                     cl_event* event) {
  return recordEnqueue(
      {"clEnqueueNativeKernel", CommandType::kKernel, queue, waitCount, waits, event},
      [&](cl_event* out) {
        return driver.clEnqueueNativeKernel(queue, function, arguments, argumentBytes, memoryCount,
                                            memories, places, waitCount, waits, out);
      },
      [&](Shape& shape, Recorder& recorder) {
        shape.name = "native kernel";
        recorder.memories.assume(shape, Use::kReadWrite, {memories, memoryCount});
      });
}

}  // namespace

void hookKernels(OpenClApi& table) {
  install(table.clCreateKernel, createKernel);
  install(table.clCreateKernelsInProgram, createKernels);
  install(table.clCloneKernel, cloneKernel);
  install(table.clRetainKernel, retainIn<&OpenClApi::clRetainKernel, &Recorder::kernels>);
  install(table.clReleaseKernel, releaseIn<&OpenClApi::clReleaseKernel, &Recorder::kernels>);
  install(table.clSetKernelArg, setArgument);
  install(table.clSetKernelArgSVMPointer, setSvmArgument);
  install(table.clEnqueueNDRangeKernel, enqueueRange);
  install(table.clEnqueueTask, enqueueTask);
  install(table.clEnqueueNativeKernel, enqueueNative);
}

}  // namespace clscope::recorder
