#include <algorithm>
#include <array>
#include <cstring>

#include "enqueue.h"
#include "extensions.h"
#include "opencl/recorder/capture/launch-capture.h"

namespace clscope::recorder {
namespace {

constexpr cl_uint kMostDimensions = 3;
// CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL, which older headers lack.
constexpr cl_kernel_exec_info kUsmPointers = 0x4203;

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

// With the sources that may show which arguments it only reads.
int32_t writeKernel(Journal& journal, const Kernel& kernel, std::span<const std::string> names) {
  const auto& arguments = kernel.arguments;
  const bool hasQualifiers = std::ranges::none_of(
      arguments, [](const KernelArgument& each) { return each.addressSpace == 0; });
  std::vector<uint32_t> numbers;
  // Half, so that the sources written here cannot push out those found here.
  if (kernel.program->sources.size() <= kRememberedSources / 2) {
    for (const auto& source : kernel.program->sources) {
      if (!source->number || !journal.isRecent(*source->number)) {
        source->number = journal.source(source->text, source->options);
      }
      numbers.push_back(*source->number);
    }
  }
  return journal.kernel(kernel.name, names, hasQualifiers, numbers);
}

void describeKernel(cl_kernel handle) {
  Kernel kernel{.name = infoText(driver.clGetKernelInfo, handle, CL_KERNEL_FUNCTION_NAME)};
  kernel.isWanted = wanted().needsArgumentsOf(kernel.name);
  const auto count = info<cl_uint>(driver.clGetKernelInfo, handle, CL_KERNEL_NUM_ARGS);
  std::vector<std::string> names(count);
  for (cl_uint i = 0; i < count; ++i) {
    kernel.arguments.push_back(describeArgument(handle, i));
    if (kernel.arguments[i].isPointer()) {
      names[i] = infoText(driver.clGetKernelArgInfo, handle, i, CL_KERNEL_ARG_NAME);
    }
  }
  auto* const program = info<cl_program>(driver.clGetKernelInfo, handle, CL_KERNEL_PROGRAM);
  Recorder& recorder = Recorder::instance();
  const Lock lock = recorder.lock();
  kernel.program = recorder.programs.find(program);
  if (!kernel.program) kernel.program = std::make_shared<Program>();
  const auto [known, isNew] = kernel.program->kernelNumbers.try_emplace(kernel.name);
  if (isNew) known->second = writeKernel(recorder.journal, kernel, names);
  kernel.number = known->second;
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

GivenArgument describeValue(Recorder& recorder, size_t size, const void* value) {
  GivenArgument given{.isSet = true, .size = size};
  if (value == nullptr) return given;
  given.bytes.emplace(static_cast<const char*>(value), size);
  for (size_t at = 0; at + sizeof(void*) <= size; at += sizeof(void*)) {
    void* word = nullptr;
    std::memcpy(&word, given.bytes->data() + at, sizeof(word));
    given.holdsPointer |= recorder.memories.findShared(word).has_value();
    given.isSampler =
        size == sizeof(word) && recorder.samplers.find(static_cast<cl_sampler>(word)) != nullptr;
  }
  return given;
}

cl_int setArgument(cl_kernel handle, cl_uint index, size_t size, const void* value) {
  const cl_int status = driver.clSetKernelArg(handle, index, size, value);
  Recorder& recorder = Recorder::instance();
  const Lock lock = recorder.lock();
  Kernel* kernel = recorder.kernels.find(handle);
  if (status != CL_SUCCESS || kernel == nullptr || index >= kernel->arguments.size()) return status;

  KernelArgument& argument = kernel->arguments[index];
  argument.memory.reset();
  argument.isUnknownMemory = false;
  if (value != nullptr && size == sizeof(cl_mem) &&
      argument.addressSpace != CL_KERNEL_ARG_ADDRESS_PRIVATE) {
    cl_mem object = nullptr;
    std::memcpy(&object, value, size);
    if (const auto memory = recorder.memories.objects.find(object)) argument.memory = *memory;
    argument.isUnknownMemory = argument.isPointer() && object != nullptr && !argument.memory;
  }
  if (kernel->isWanted) argument.given = describeValue(recorder, size, value);
  return status;
}

cl_int setPointerBy(decltype(OpenClApi::clSetKernelArgSVMPointer) set, cl_kernel handle,
                    cl_uint index, const void* pointer) {
  const cl_int status = set(handle, index, pointer);
  Recorder& recorder = Recorder::instance();
  const Lock lock = recorder.lock();
  Kernel* kernel = recorder.kernels.find(handle);
  if (status != CL_SUCCESS || kernel == nullptr || index >= kernel->arguments.size()) return status;
  KernelArgument& argument = kernel->arguments[index];
  argument.memory = recorder.memories.findShared(pointer);
  argument.isUnknownMemory = pointer != nullptr && !argument.memory;
  argument.given = {.isSet = true, .pointer = pointer};
  return status;
}

cl_int setSvmArgument(cl_kernel handle, cl_uint index, const void* pointer) {
  return setPointerBy(driver.clSetKernelArgSVMPointer, handle, index, pointer);
}

cl_int setExecInfo(cl_kernel handle, cl_kernel_exec_info name, size_t size, const void* value) {
  const cl_int status = driver.clSetKernelExecInfo(handle, name, size, value);
  const bool listsPointers = name == CL_KERNEL_EXEC_INFO_SVM_PTRS || name == kUsmPointers;
  Recorder& recorder = Recorder::instance();
  const Lock lock = recorder.lock();
  Kernel* kernel = recorder.kernels.find(handle);
  if (status != CL_SUCCESS || kernel == nullptr || !listsPointers) return status;
  auto& listed = kernel->indirect[name] = {};
  const auto* const pointers = static_cast<void* const*>(value);
  for (size_t i = 0; pointers != nullptr && i < size / sizeof(void*); ++i) {
    auto whole = recorder.memories.findShared(pointers[i]);
    if (!whole) continue;
    whole->bytes += std::exchange(whole->offset, 0);
    listed.push_back(*whole);
  }
  return status;
}

// The memory's own flags can rule out what the signature allows.
Use useOf(Use allowed, const Memory& memory) {
  if ((memory.flags & CL_MEM_READ_ONLY) != 0) return Use::kRead;
  if ((memory.flags & CL_MEM_WRITE_ONLY) != 0 && allowed != Use::kRead) return Use::kWrite;
  return allowed;
}

void describeLaunch(Shape& shape, const Kernel& kernel) {
  shape.name = kernel.name;
  shape.kernel = kernel.number;
  int32_t index = 0;
  for (const KernelArgument& argument : kernel.arguments) {
    if (const auto& memory = argument.memory) {
      memory->assume(shape, useOf(argument.use, *memory), index);
    }
    shape.usesUnknownMemory |= argument.isUnknownMemory;
    ++index;
  }
  for (const auto& [name, listed] : kernel.indirect) {
    for (const Memory& memory : listed) memory.assume(shape, useOf(Use::kReadWrite, memory));
  }
}

// `passOn(cl_uint waitCount, const cl_event* waits, cl_event*)` calls the driver.
template <typename PassOn>
cl_int recordLaunch(const Enqueue& enqueue, cl_kernel handle, const Range& range, PassOn passOn) {
  const auto describe = [&](Shape& shape, Recorder& recorder) {
    shape.range = range;
    shape.launched = handle;
    if (const Kernel* kernel = recorder.kernels.find(handle)) describeLaunch(shape, *kernel);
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
  install(table.clSetKernelExecInfo, setExecInfo);
  install(table.clEnqueueNDRangeKernel, enqueueRange);
  install(table.clEnqueueTask, enqueueTask);
  install(table.clEnqueueNativeKernel, enqueueNative);
}

void hookKernelExtensions(Extensions& extensions) {
  extensions.add<setPointerBy>("clSetKernelArgMemPointerINTEL");
}

}  // namespace clscope::recorder
