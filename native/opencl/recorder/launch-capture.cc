#include "launch-capture.h"

#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <filesystem>
#include <system_error>

#include "mapped-file.h"

namespace clscope::recorder {
namespace {

// core/capture/recorder/launch.ts reads these.
enum class CodeKind : uint8_t { kSource, kSpirv, kBinary };
enum class ArgumentKind : uint8_t { kValue, kLocal, kMemory, kSampler, kNull };

std::string launchFolder() { return settings().folder + "/launch"; }

template <typename Handle>
Handle handleIn(const std::string& bytes) {
  Handle handle = nullptr;
  std::memcpy(&handle, bytes.data(), std::min(bytes.size(), sizeof(void*)));
  return handle;
}

std::string binaryOf(cl_program program, cl_device_id device) {
  const auto devices = infoList<cl_device_id>(driver.clGetProgramInfo, program, CL_PROGRAM_DEVICES);
  const auto sizes = infoList<size_t>(driver.clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES);
  std::vector<std::string> binaries;
  std::vector<char*> places;
  binaries.reserve(sizes.size());
  places.reserve(sizes.size());
  for (const size_t size : sizes) places.push_back(binaries.emplace_back(size, '\0').data());
  const auto index = static_cast<size_t>(std::ranges::find(devices, device) - devices.begin());
  const cl_int status = driver.clGetProgramInfo(
      program, CL_PROGRAM_BINARIES, places.size() * sizeof(char*), places.data(), nullptr);
  return status == CL_SUCCESS && index < binaries.size() ? binaries[index] : "";
}

std::string optionsOf(cl_program handle, cl_device_id device) {
  Recorder& recorder = Recorder::instance();
  Lock lock = recorder.lock();
  const auto program = recorder.programs.find(handle);
  if (program && program->isFromSource && !program->sources.empty())
    return program->sources[0]->options;
  lock.unlock();
  return infoText(driver.clGetProgramBuildInfo, handle, device, CL_PROGRAM_BUILD_OPTIONS);
}

}  // namespace

std::unique_ptr<LaunchCapture> LaunchCapture::begin(cl_command_queue queue, cl_kernel kernel,
                                                    const Range& range, WaitList waits) {
  static std::atomic<bool> isSettled = settings().captureKernel.empty();
  if (isSettled.load(std::memory_order_relaxed)) return nullptr;
  Recorder& recorder = Recorder::instance();
  Lock lock = recorder.lock();
  const Kernel* known = recorder.kernels.find(kernel);
  if (known == nullptr || !known->isWanted || isSettled.exchange(true)) return nullptr;
  const std::vector<KernelArgument> arguments = known->arguments;
  const bool followsPointers = std::ranges::any_of(
      known->indirect, [](const auto& listed) { return !listed.second.empty(); });
  lock.unlock();
  // Only one process can make the folder.
  if (mkdir(launchFolder().c_str(), S_IRWXU) != 0) return nullptr;

  auto capture = std::make_unique<LaunchCapture>(queue, waits);
  capture->describeProgram(kernel);
  range.writeTo(capture->launch_);
  capture->launch_.put(static_cast<uint32_t>(arguments.size()));
  for (cl_uint i = 0; i < arguments.size(); ++i) capture->describeArgument(kernel, i, arguments[i]);
  if (followsPointers) capture->problem_ = "it follows pointers that are stored in shared memory";
  return capture;
}

LaunchCapture::LaunchCapture(cl_command_queue queue, WaitList waits)
    : queue_(queue),
      waits_(waits.begin(), waits.end()),
      ownWaitCount_(static_cast<cl_uint>(waits.size())) {}

LaunchCapture::~LaunchCapture() {
  for (size_t i = ownWaitCount_; i < waits_.size(); ++i) driver.clReleaseEvent(waits_[i]);
}

void LaunchCapture::commit(Journal& journal) const {
  if (!problem_.empty()) {
    journal.notice(Notice::kCaptureFailed, problem_);
    return;
  }
  Bytes fields;
  fields.put(journal.commandCount());
  fields.append(launch_.view());
  fields.put(static_cast<uint32_t>(saved_.size()));
  fields.append(memories_.view());
  journal.launch(fields);
}

void LaunchCapture::describeProgram(cl_kernel kernel) {
  auto* const program = info<cl_program>(driver.clGetKernelInfo, kernel, CL_KERNEL_PROGRAM);
  auto* const device = info<cl_device_id>(driver.clGetCommandQueueInfo, queue_, CL_QUEUE_DEVICE);
  CodeKind kind = CodeKind::kSource;
  std::string code = infoText(driver.clGetProgramInfo, program, CL_PROGRAM_SOURCE);
  if (code.empty()) {
    const auto module = infoList<char>(driver.clGetProgramInfo, program, CL_PROGRAM_IL);
    kind = module.empty() ? CodeKind::kBinary : CodeKind::kSpirv;
    code = module.empty() ? binaryOf(program, device) : std::string(module.begin(), module.end());
  }
  if (code.empty()) problem_ = "the driver gives neither its source nor its binary";
  std::error_code ignored;
  launch_.put(kind);
  launch_.putText(code);
  launch_.putText(optionsOf(program, device));
  launch_.putText(std::filesystem::current_path(ignored).string());
}

void LaunchCapture::describeArgument(cl_kernel kernel, cl_uint index,
                                     const KernelArgument& argument) {
  const auto text = [&](cl_kernel_arg_info key) {
    return argument.addressSpace != 0 ? infoText(driver.clGetKernelArgInfo, kernel, index, key)
                                      : "";
  };
  const std::string type = text(CL_KERNEL_ARG_TYPE_NAME);
  const std::string name = text(CL_KERNEL_ARG_NAME);
  launch_.putText(name);
  launch_.putText(type);

  const GivenArgument& given = argument.given;
  const auto refuse = [&](const char* reason) {
    problem_ = "its argument " + (name.empty() ? std::to_string(index) : name) + ' ' + reason;
  };
  if (argument.memory) {
    const Memory& memory = *argument.memory;
    const uint32_t saved = given.pointer != nullptr
                               ? saveShared(given.pointer, memory)
                               : saveObject(handleIn<cl_mem>(given.bytes.value_or("")));
    launch_.put(ArgumentKind::kMemory, saved, memory.offset, memory.bytes);
  } else if (!given.isSet) {
    refuse("was set by an extension that clscope does not know");
  } else if (argument.isUnknownMemory) {
    refuse("is memory that clscope did not see allocated");
  } else if (given.holdsPointer) {
    refuse("holds an address in shared memory");
  } else if (type == "queue_t") {
    refuse("is a queue on the device");
  } else if (argument.isPointer() || given.size == 0) {
    launch_.put(ArgumentKind::kNull);
  } else if (!given.bytes) {
    launch_.put(ArgumentKind::kLocal, uint64_t{given.size});
  } else if (given.isSampler || type == "sampler_t") {
    const auto setting = [&](cl_sampler_info key) {
      return info<cl_uint>(driver.clGetSamplerInfo, handleIn<cl_sampler>(*given.bytes), key);
    };
    launch_.put(ArgumentKind::kSampler, setting(CL_SAMPLER_NORMALIZED_COORDS),
                setting(CL_SAMPLER_ADDRESSING_MODE), setting(CL_SAMPLER_FILTER_MODE));
  } else {
    launch_.put(ArgumentKind::kValue);
    launch_.putText(*given.bytes);
  }
}

template <typename Copy>
uint32_t LaunchCapture::save(const void* key, size_t bytes, Copy copy) {
  const auto index = static_cast<uint32_t>(saved_.size());
  saved_.emplace(key, index);
  // Never unmapped: the driver writes here at a time of its own.
  const std::span<char> file = mapNewFile(launchFolder() + '/' + std::to_string(index), bytes);
  cl_event event = nullptr;
  if (file.empty()) {
    problem_ = "its memory could not be stored: " + std::generic_category().message(errno);
  } else if (const cl_int status = copy(file.data(), &event); status != CL_SUCCESS) {
    problem_ = "the driver refused to copy its memory, with status " + std::to_string(status);
  } else {
    waits_.push_back(event);
  }
  return index;
}

uint32_t LaunchCapture::saveObject(cl_mem object) {
  const auto query = driver.clGetMemObjectInfo;
  const auto type = info<cl_mem_object_type>(query, object, CL_MEM_TYPE);
  auto* const parent = info<cl_mem>(query, object, CL_MEM_ASSOCIATED_MEMOBJECT);
  if (type == CL_MEM_OBJECT_BUFFER && parent != nullptr) return saveObject(parent);
  if (const auto known = saved_.find(object); known != saved_.end()) return known->second;

  if (type == CL_MEM_OBJECT_BUFFER) {
    const auto bytes = info<size_t>(query, object, CL_MEM_SIZE);
    memories_.put(type, uint64_t{bytes});
    return save(object, bytes,
                [&](void* to, cl_event* event) { return readBuffer(object, bytes, to, event); });
  }
  const std::array<size_t, 3> origin{};
  const std::array<size_t, 3> region = regionOfImage(object, type);
  const size_t bytes = region[0] * region[1] * region[2] *
                       info<size_t>(driver.clGetImageInfo, object, CL_IMAGE_ELEMENT_SIZE);
  const auto format = info<cl_image_format>(driver.clGetImageInfo, object, CL_IMAGE_FORMAT);
  memories_.put(type, uint64_t{bytes}, format.image_channel_order, format.image_channel_data_type,
                uint64_t{region[0]}, uint64_t{region[1]}, uint64_t{region[2]});
  return save(object, bytes, [&](void* to, cl_event* event) {
    return driver.clEnqueueReadImage(queue_, object, CL_FALSE, origin.data(), region.data(), 0, 0,
                                     to, ownWaitCount_, ownWaits(), event);
  });
}

uint32_t LaunchCapture::saveShared(const void* pointer, const Memory& rest) {
  const void* start = static_cast<const char*>(pointer) - rest.offset;
  const size_t bytes = rest.offset + rest.bytes;
  if (const auto known = saved_.find(start); known != saved_.end()) return known->second;
  auto copy = driver.clEnqueueSVMMemcpy;
  if (rest.isUsm) {
    auto* const device = info<cl_device_id>(driver.clGetCommandQueueInfo, queue_, CL_QUEUE_DEVICE);
    copy = reinterpret_cast<decltype(copy)>(driver.clGetExtensionFunctionAddressForPlatform(
        info<cl_platform_id>(driver.clGetDeviceInfo, device, CL_DEVICE_PLATFORM),
        "clEnqueueMemcpyINTEL"));
  }
  memories_.put(cl_mem_object_type{CL_MEM_OBJECT_BUFFER}, uint64_t{bytes});
  return save(start, bytes, [&](void* to, cl_event* event) {
    if (copy == nullptr) return CL_INVALID_OPERATION;
    return copy(queue_, CL_FALSE, to, start, bytes, ownWaitCount_, ownWaits(), event);
  });
}

cl_int LaunchCapture::readBuffer(cl_mem buffer, size_t bytes, void* to, cl_event* event) const {
  const auto flags = info<cl_mem_flags>(driver.clGetMemObjectInfo, buffer, CL_MEM_FLAGS);
  if ((flags & (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY)) == 0) {
    return driver.clEnqueueReadBuffer(queue_, buffer, CL_FALSE, 0, bytes, to, ownWaitCount_,
                                      ownWaits(), event);
  }
  // The host may not read this buffer, but it may read a copy.
  auto* const context = info<cl_context>(driver.clGetMemObjectInfo, buffer, CL_MEM_CONTEXT);
  cl_int status = CL_SUCCESS;
  cl_mem copy = driver.clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, nullptr, &status);
  if (copy == nullptr) return status;
  cl_event copied = nullptr;
  status = driver.clEnqueueCopyBuffer(queue_, buffer, copy, 0, 0, bytes, ownWaitCount_, ownWaits(),
                                      &copied);
  if (status == CL_SUCCESS) {
    status = driver.clEnqueueReadBuffer(queue_, copy, CL_FALSE, 0, bytes, to, 1, &copied, event);
    driver.clReleaseEvent(copied);
  }
  driver.clReleaseMemObject(copy);
  return status;
}

const cl_event* LaunchCapture::ownWaits() const {
  return ownWaitCount_ > 0 ? waits_.data() : nullptr;
}

}  // namespace clscope::recorder
