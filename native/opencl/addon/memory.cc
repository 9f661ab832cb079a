#include "opencl/addon/memory.h"

#include <utility>

namespace clscope {
namespace {

constexpr Triple kCorner{0, 0, 0};

cl_image_desc describeImage(const ImageShape& shape, cl_mem storage) {
  const auto [width, second, third] = shape.region;
  cl_image_desc description{};
  description.image_type = shape.type;
  description.image_width = width;
  description.buffer = storage;
  if (shape.type == CL_MEM_OBJECT_IMAGE1D_ARRAY) {
    description.image_array_size = second;
  } else if (shape.type == CL_MEM_OBJECT_IMAGE2D_ARRAY) {
    description.image_height = second;
    description.image_array_size = third;
  } else {
    description.image_height = second;
    description.image_depth = third;
  }
  return description;
}

}  // namespace

Memory::Memory(std::shared_ptr<Context> context, size_t bytes, size_t patternBytes,
               std::optional<HostMemory> hostOnly)
    : MirroredMemory(bytes, patternBytes, hostOnly), context_(std::move(context)) {
  if (hostOnly) return;
  handle_ = CL_CREATE(clCreateBuffer, context_->handle(), CL_MEM_READ_WRITE, bytes, nullptr);
}

Memory::Memory(std::shared_ptr<Context> context, size_t bytes, const ImageShape& shape)
    : MirroredMemory(bytes, bytes, std::nullopt),
      context_(std::move(context)),
      imageRegion_(shape.region) {
  if (shape.type == CL_MEM_OBJECT_IMAGE1D_BUFFER) {
    imageStorage_ =
        CL_CREATE(clCreateBuffer, context_->handle(), CL_MEM_READ_WRITE, bytes, nullptr);
  }
  const cl_image_desc description = describeImage(shape, imageStorage_.get());
  handle_ = CL_CREATE(clCreateImage, context_->handle(), CL_MEM_READ_WRITE, &shape.format,
                      &description, nullptr);
}

Memory::Memory(const std::shared_ptr<Memory>& parent, size_t offset, size_t bytes)
    : MirroredMemory(parent, offset, bytes), context_(parent->context_) {
  const cl_buffer_region region{offset, bytes};
  handle_ = CL_CREATE(clCreateSubBuffer, parent->handle(), CL_MEM_READ_WRITE,
                      CL_BUFFER_CREATE_TYPE_REGION, &region);
}

// OpenCL has no call that pins memory, but drivers pin a mapped buffer made with this flag.
Memory::Block Memory::allocatePinned() const {
  const std::shared_ptr<_cl_mem> staging =
      CL_CREATE(clCreateBuffer, context_->handle(), CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR,
                size(), nullptr);
  cl_command_queue queue = context_->serviceQueue();
  cl_int status = CL_SUCCESS;
  void* mapped = cl().clEnqueueMapBuffer(queue, staging.get(), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE,
                                         0, size(), 0, nullptr, nullptr, &status);
  check("clEnqueueMapBuffer", status);
  return {static_cast<uint8_t*>(mapped), [context = context_, staging, queue](uint8_t* block) {
            cl().clEnqueueUnmapMemObject(queue, staging.get(), block, 0, nullptr, nullptr);
            cl().clFinish(queue);
          }};
}

void Memory::upload(size_t offset, const uint8_t* source, size_t bytes) {
  cl_command_queue queue = context_->serviceQueue();
  if (imageRegion_) {
    CL_CALL(clEnqueueWriteImage, queue, handle(), CL_TRUE, kCorner.data(), imageRegion_->data(), 0,
            0, source, 0, nullptr, nullptr);
  } else {
    CL_CALL(clEnqueueWriteBuffer, queue, handle(), CL_TRUE, offset, bytes, source, 0, nullptr,
            nullptr);
  }
  // A blocking write only promises that the host's bytes were taken.
  CL_CALL(clFinish, queue);
}

void Memory::download(size_t offset, uint8_t* into, size_t bytes) const {
  cl_command_queue queue = context_->serviceQueue();
  if (imageRegion_) {
    if (bytes != size()) throw std::out_of_range("an image is read whole");
    CL_CALL(clEnqueueReadImage, queue, handle(), CL_TRUE, kCorner.data(), imageRegion_->data(), 0,
            0, into, 0, nullptr, nullptr);
  } else {
    CL_CALL(clEnqueueReadBuffer, queue, handle(), CL_TRUE, offset, bytes, into, 0, nullptr,
            nullptr);
  }
}

}  // namespace clscope
