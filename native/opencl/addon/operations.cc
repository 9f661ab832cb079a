#include "opencl/addon/operations.h"

#include <utility>

namespace clscope {
namespace {

// Nearly every enqueue takes the queue first, and the wait list and the event last.
template <class Function, class... Arguments>
cl_int submit(const Submission& to, Function function, Arguments... arguments) {
  return function(to.queue, arguments..., to.waitCount, to.waitList, to.event);
}

const size_t* dataOrNull(const std::vector<size_t>& sizes) {
  return sizes.empty() ? nullptr : sizes.data();
}

void setArgument(cl_kernel kernel, cl_uint index, const Argument& argument) {
  const void* value = argument.value.empty() ? nullptr : argument.value.data();
  cl_int status = cl().clSetKernelArg(kernel, index, argument.size, value);
  if (status == CL_INVALID_ARG_SIZE && argument.unpaddedSize != argument.size) {
    status = cl().clSetKernelArg(kernel, index, argument.unpaddedSize, value);
  }
  if (status == CL_SUCCESS) return;
  CallError error("clSetKernelArg", status);
  error.argument = index;
  throw error;
}

}  // namespace

#define ENQUEUE(function, ...)                                                            \
  Operation {                                                                             \
    #function, [=](const Submission& s) { return submit(s, cl().function, __VA_ARGS__); } \
  }

void Kernel::setArguments(const std::vector<Argument>& arguments) {
  if (current_ == &arguments) return;
  const std::vector<Argument>* previous = std::exchange(current_, nullptr);
  for (cl_uint i = 0; i < arguments.size(); i++) {
    const bool unchanged = previous && i < previous->size() &&
                           (*previous)[i].size == arguments[i].size &&
                           (*previous)[i].value == arguments[i].value;
    if (!unchanged) setArgument(handle(), i, arguments[i]);
  }
  current_ = &arguments;
}

Operation launchOperation(Kernel& kernel, std::vector<Argument> arguments, Range range) {
  auto kept = std::make_shared<const std::vector<Argument>>(std::move(arguments));
  // An argument that the driver rejects is then reported before anything runs.
  kernel.setArguments(*kept);
  return {"clEnqueueNDRangeKernel",
          [&kernel, kept = std::move(kept), range = std::move(range)](const Submission& to) {
            kernel.setArguments(*kept);
            return submit(to, cl().clEnqueueNDRangeKernel, kernel.handle(),
                          static_cast<cl_uint>(range.global.size()), dataOrNull(range.offset),
                          range.global.data(), dataOrNull(range.local));
          }};
}

Operation writeOperation(const Place& place, const uint8_t* host) {
  cl_mem memory = place.memory->handle();
  if (place.memory->isImage()) {
    return ENQUEUE(clEnqueueWriteImage, memory, CL_FALSE, place.origin.data(), place.region.data(),
                   0, 0, host);
  }
  return ENQUEUE(clEnqueueWriteBuffer, memory, CL_FALSE, place.offset, place.bytes, host);
}

Operation readOperation(const Place& place, uint8_t* host) {
  cl_mem memory = place.memory->handle();
  if (place.memory->isImage()) {
    return ENQUEUE(clEnqueueReadImage, memory, CL_FALSE, place.origin.data(), place.region.data(),
                   0, 0, host);
  }
  return ENQUEUE(clEnqueueReadBuffer, memory, CL_FALSE, place.offset, place.bytes, host);
}

Operation copyOperation(const Place& from, const Place& to) {
  cl_mem source = from.memory->handle();
  cl_mem target = to.memory->handle();
  if (from.memory->isImage() && to.memory->isImage()) {
    return ENQUEUE(clEnqueueCopyImage, source, target, from.origin.data(), to.origin.data(),
                   from.region.data());
  }
  if (from.memory->isImage()) {
    return ENQUEUE(clEnqueueCopyImageToBuffer, source, target, from.origin.data(),
                   from.region.data(), to.offset);
  }
  if (to.memory->isImage()) {
    return ENQUEUE(clEnqueueCopyBufferToImage, source, target, from.offset, to.origin.data(),
                   to.region.data());
  }
  return ENQUEUE(clEnqueueCopyBuffer, source, target, from.offset, to.offset, from.bytes);
}

Operation fillOperation(const Place& place, Bytes pattern) {
  cl_mem memory = place.memory->handle();
  if (place.memory->isImage()) {
    pattern.resize(sizeof(cl_float4));
    return ENQUEUE(clEnqueueFillImage, memory, pattern.data(), place.origin.data(),
                   place.region.data());
  }
  return ENQUEUE(clEnqueueFillBuffer, memory, pattern.data(), pattern.size(), place.offset,
                 place.bytes);
}

Operation mapOperation(const Place& place, cl_map_flags flags, Mappings& mappings) {
  mappings.memory = place.memory->handle();
  const bool isImage = place.memory->isImage();
  return {isImage ? "clEnqueueMapImage" : "clEnqueueMapBuffer",
          [place, flags, isImage, &mappings](const Submission& to) {
            cl_int status = CL_SUCCESS;
            size_t rowPitch = 0;
            size_t slicePitch = 0;
            void* pointer =
                isImage ? cl().clEnqueueMapImage(to.queue, mappings.memory, CL_FALSE, flags,
                                                 place.origin.data(), place.region.data(),
                                                 &rowPitch, &slicePitch, to.waitCount, to.waitList,
                                                 to.event, &status)
                        : cl().clEnqueueMapBuffer(to.queue, mappings.memory, CL_FALSE, flags,
                                                  place.offset, place.bytes, to.waitCount,
                                                  to.waitList, to.event, &status);
            if (status != CL_SUCCESS) return status;
            cl().clRetainEvent(*to.event);
            mappings.open.push_back({pointer, Owned<cl_event>(*to.event)});
            return status;
          }};
}

Operation unmapOperation(Mappings& mappings) {
  return {"clEnqueueUnmapMemObject", [&mappings](const Submission& to) {
            if (mappings.open.empty()) return CL_INVALID_VALUE;
            const Mapping mapping = std::move(mappings.open.back());
            mappings.open.pop_back();
            const auto unmap = [&] {
              return submit(to, cl().clEnqueueUnmapMemObject, mappings.memory, mapping.pointer);
            };
            const cl_int status = unmap();
            if (status != CL_INVALID_VALUE) return status;
            // Rusticl knows a pointer only once its map has run.
            cl_event mapped = mapping.event.get();
            cl().clWaitForEvents(1, &mapped);
            return unmap();
          }};
}

Operation markerOperation() {
  return {"clEnqueueMarkerWithWaitList",
          [](const Submission& to) { return submit(to, cl().clEnqueueMarkerWithWaitList); }};
}

Operation barrierOperation() {
  return {"clEnqueueBarrierWithWaitList",
          [](const Submission& to) { return submit(to, cl().clEnqueueBarrierWithWaitList); }};
}

Operation userEventOperation(UserEventSpec spec) { return {"clCreateUserEvent", nullptr, spec}; }

}  // namespace clscope
