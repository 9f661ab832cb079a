#include "copies.h"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <system_error>

#include "shared/recorder/mapped-file.h"

namespace clscope::recorder {

Whole Whole::of(cl_mem object) {
  const auto query = driver.clGetMemObjectInfo;
  const auto type = info<cl_mem_object_type>(query, object, CL_MEM_TYPE);
  if (type == CL_MEM_OBJECT_BUFFER) {
    auto* const parent = info<cl_mem>(query, object, CL_MEM_ASSOCIATED_MEMOBJECT);
    if (parent != nullptr) return of(parent);
    return {.object = object, .bytes = info<size_t>(query, object, CL_MEM_SIZE)};
  }
  const auto [width, rows, slices] = regionOfImage(object, type);
  const auto pixelBytes = info<size_t>(driver.clGetImageInfo, object, CL_IMAGE_ELEMENT_SIZE);
  return {.object = object, .bytes = width * rows * slices * pixelBytes, .type = type};
}

Whole Whole::of(const void* pointer, const Memory& rest) {
  return {.pointer = static_cast<const char*>(pointer) - rest.offset,
          .isUsm = rest.isUsm,
          .bytes = rest.offset + rest.bytes};
}

void Whole::writeTo(Bytes& out) const {
  out.put(type, uint64_t{bytes});
  if (!isImage()) return;
  const auto format = info<cl_image_format>(driver.clGetImageInfo, object, CL_IMAGE_FORMAT);
  out.put(format.image_channel_order, format.image_channel_data_type);
  for (const size_t size : regionOfImage(object, type)) out.put(uint64_t{size});
}

const std::string& savedFolder() {
  static const auto* const folder = [] {
    const auto* path = new std::string(settings().folder + "/saved/");
    mkdir(path->c_str(), S_IRWXU);
    return path;
  }();
  return *folder;
}

Copies::Copies(cl_command_queue queue, WaitList waits)
    : queue_(queue),
      events_(waits.begin(), waits.end()),
      waitCount_(static_cast<cl_uint>(waits.size())) {}

Copies::~Copies() {
  for (size_t i = waitCount_; i < events_.size(); ++i) driver.clReleaseEvent(events_[i]);
}

std::string Copies::add(const Whole& memory, size_t offset, size_t bytes) {
  static std::atomic<uint64_t> count = 0;
  std::string name = std::to_string(getpid()) + '-' + std::to_string(count++);
  const std::span<char> file =
      mapNewFile(savedFolder() + name, memory.isImage() ? memory.bytes : bytes);
  cl_event event = nullptr;
  if (file.empty()) {
    problem_ = "its memory could not be stored: " + std::generic_category().message(errno);
  } else if (const cl_int status = enqueue(memory, offset, file, &event); status != CL_SUCCESS) {
    problem_ = "the driver refused to copy its memory, with status " + std::to_string(status);
  } else {
    events_.push_back(event);
    files_.push_back(file);
  }
  return name;
}

void Copies::await() {
  if (files_.empty()) return;
  const cl_int status =
      driver.clWaitForEvents(static_cast<cl_uint>(files_.size()), events_.data() + waitCount_);
  if (status != CL_SUCCESS) {
    problem_ = "a copy of its memory failed, with status " + std::to_string(status);
    return;
  }
  for (const auto file : files_) munmap(file.data(), file.size());
}

cl_int Copies::enqueue(const Whole& memory, size_t offset, std::span<char> to,
                       cl_event* event) const {
  if (memory.isImage()) {
    const std::array<size_t, 3> origin{};
    const std::array<size_t, 3> region = regionOfImage(memory.object, memory.type);
    return driver.clEnqueueReadImage(queue_, memory.object, CL_FALSE, origin.data(), region.data(),
                                     0, 0, to.data(), waitCount_, waits(), event);
  }
  if (memory.object != nullptr) return readBuffer(memory.object, offset, to, event);
  auto copy = driver.clEnqueueSVMMemcpy;
  if (memory.isUsm) {
    auto* const device = info<cl_device_id>(driver.clGetCommandQueueInfo, queue_, CL_QUEUE_DEVICE);
    copy = reinterpret_cast<decltype(copy)>(driver.clGetExtensionFunctionAddressForPlatform(
        info<cl_platform_id>(driver.clGetDeviceInfo, device, CL_DEVICE_PLATFORM),
        "clEnqueueMemcpyINTEL"));
  }
  if (copy == nullptr) return CL_INVALID_OPERATION;
  return copy(queue_, CL_FALSE, to.data(), static_cast<const char*>(memory.pointer) + offset,
              to.size(), waitCount_, waits(), event);
}

cl_int Copies::readBuffer(cl_mem buffer, size_t offset, std::span<char> to, cl_event* event) const {
  const auto flags = info<cl_mem_flags>(driver.clGetMemObjectInfo, buffer, CL_MEM_FLAGS);
  if ((flags & (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY)) == 0) {
    return driver.clEnqueueReadBuffer(queue_, buffer, CL_FALSE, offset, to.size(), to.data(),
                                      waitCount_, waits(), event);
  }
  // The host may not read this buffer, but it may read a copy.
  auto* const context = info<cl_context>(driver.clGetMemObjectInfo, buffer, CL_MEM_CONTEXT);
  cl_int status = CL_SUCCESS;
  cl_mem copy = driver.clCreateBuffer(context, CL_MEM_READ_WRITE, to.size(), nullptr, &status);
  if (copy == nullptr) return status;
  cl_event copied = nullptr;
  status = driver.clEnqueueCopyBuffer(queue_, buffer, copy, offset, 0, to.size(), waitCount_,
                                      waits(), &copied);
  if (status == CL_SUCCESS) {
    status = driver.clEnqueueReadBuffer(queue_, copy, CL_FALSE, 0, to.size(), to.data(), 1, &copied,
                                        event);
    driver.clReleaseEvent(copied);
  }
  driver.clReleaseMemObject(copy);
  return status;
}

}  // namespace clscope::recorder
