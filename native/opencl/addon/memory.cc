#include "opencl/addon/memory.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "shared/platform.h"

namespace clscope {
namespace {

constexpr Triple kCorner{0, 0, 0};

void checkRange(size_t offset, size_t bytes, size_t limit) {
  if (offset > limit || bytes > limit - offset) throw std::out_of_range("range outside its memory");
}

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

Memory::Memory(std::shared_ptr<Context> context, size_t bytes, size_t patternBytes)
    : context_(std::move(context)),
      bytes_(bytes),
      patternBytes_(patternBytes),
      pattern_(allocatePageable(patternBytes)),
      handle_(CL_CREATE(clCreateBuffer, context_->handle(), CL_MEM_READ_WRITE, bytes, nullptr)) {}

Memory::Memory(std::shared_ptr<Context> context, size_t bytes, size_t patternBytes,
               HostMemory leastKind)
    : context_(std::move(context)),
      bytes_(bytes),
      patternBytes_(patternBytes),
      pattern_(allocatePageable(patternBytes)),
      leastKind_(leastKind) {}

Memory::Memory(std::shared_ptr<Context> context, size_t bytes, const ImageShape& shape)
    : context_(std::move(context)),
      bytes_(bytes),
      patternBytes_(bytes),
      pattern_(allocatePageable(bytes)),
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
    : context_(parent->context_), parent_(parent), offset_(offset), bytes_(bytes) {
  const cl_buffer_region region{offset, bytes};
  handle_ = CL_CREATE(clCreateSubBuffer, parent->handle(), CL_MEM_READ_WRITE,
                      CL_BUFFER_CREATE_TYPE_REGION, &region);
}

Memory::Block Memory::allocatePageable(size_t bytes) {
  void* pages = allocatePages(bytes);
  if (!pages) throw CallError("Allocating host memory", CL_OUT_OF_HOST_MEMORY);
  return {static_cast<uint8_t*>(pages), [bytes](uint8_t* block) { freePages(block, bytes); }};
}

// OpenCL has no call that pins memory, but drivers pin a mapped buffer made with this flag.
Memory::Block Memory::allocatePinned() const {
  const std::shared_ptr<_cl_mem> staging =
      CL_CREATE(clCreateBuffer, context_->handle(), CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR,
                bytes_, nullptr);
  cl_command_queue queue = context_->serviceQueue();
  cl_int status = CL_SUCCESS;
  void* mapped = cl().clEnqueueMapBuffer(queue, staging.get(), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE,
                                         0, bytes_, 0, nullptr, nullptr, &status);
  check("clEnqueueMapBuffer", status);
  return {static_cast<uint8_t*>(mapped), [staging, queue](uint8_t* block) {
            cl().clEnqueueUnmapMemObject(queue, staging.get(), block, 0, nullptr, nullptr);
            cl().clFinish(queue);
          }};
}

void Memory::setContents(size_t offset, const uint8_t* data, size_t bytes) {
  checkRange(offset, bytes, patternBytes_);
  std::memcpy(pattern_.get() + offset, data, bytes);
}

void Memory::copyContents(size_t offset, uint8_t* into, size_t bytes) const {
  for (size_t done = 0; done < bytes;) {
    const size_t from = (offset + done) % patternBytes_;
    const size_t piece = std::min(bytes - done, patternBytes_ - from);
    std::memcpy(into + done, pattern_.get() + from, piece);
    done += piece;
  }
}

uint8_t* Memory::host(HostMemory kind) {
  if (parent_) return parent_->host(kind) + offset_;
  Block& block = side(kind).block;
  if (!block) {
    block = granted(kind) == HostMemory::kPinned ? allocatePinned() : allocatePageable(bytes_);
    copyContents(0, block.get(), bytes_);
  }
  return block.get();
}

void Memory::uploadContents() {
  // An H100 takes pinned memory 8 times as fast, and restoring is most of a comparison's time.
  const HostSide& pinned = side(HostMemory::kPinned);
  const bool fromPinned = pinned.block && !pinned.changed;
  const uint8_t* source = fromPinned ? pinned.block.get() : pattern_.get();
  const size_t sourceBytes = fromPinned ? bytes_ : patternBytes_;
  cl_command_queue queue = context_->serviceQueue();
  if (imageRegion_) {
    CL_CALL(clEnqueueWriteImage, queue, handle(), CL_TRUE, kCorner.data(), imageRegion_->data(), 0,
            0, source, 0, nullptr, nullptr);
  } else {
    for (size_t offset = 0; offset < bytes_; offset += sourceBytes) {
      CL_CALL(clEnqueueWriteBuffer, queue, handle(), CL_TRUE, offset,
              std::min(sourceBytes, bytes_ - offset), source, 0, nullptr, nullptr);
    }
  }
  // A blocking write only promises that the host's bytes were taken.
  CL_CALL(clFinish, queue);
}

void Memory::restore(HostMemory kind) {
  if (parent_) return parent_->restore(kind);
  HostSide& hostSide = side(kind);
  if (hostSide.changed && hostSide.block) copyContents(0, hostSide.block.get(), bytes_);
  hostSide.changed = false;
  if (deviceChanged_ && handle_) uploadContents();
  deviceChanged_ = false;
}

void Memory::noteRun(HostMemory kind, bool changesDevice, bool changesHost) {
  if (parent_) return parent_->noteRun(kind, changesDevice, changesHost);
  latestHost_ = granted(kind);
  deviceChanged_ |= changesDevice;
  side(kind).changed |= changesHost;
}

void Memory::readDevice(size_t offset, uint8_t* into, size_t bytes) const {
  checkRange(offset, bytes, bytes_);
  if (parent_) return parent_->readDevice(offset_ + offset, into, bytes);
  if (!handle_) return readHost(offset, into, bytes);
  cl_command_queue queue = context_->serviceQueue();
  if (imageRegion_) {
    checkRange(0, bytes_, bytes);
    CL_CALL(clEnqueueReadImage, queue, handle(), CL_TRUE, kCorner.data(), imageRegion_->data(), 0,
            0, into, 0, nullptr, nullptr);
  } else {
    CL_CALL(clEnqueueReadBuffer, queue, handle(), CL_TRUE, offset, bytes, into, 0, nullptr,
            nullptr);
  }
}

void Memory::readHost(size_t offset, uint8_t* into, size_t bytes) const {
  checkRange(offset, bytes, bytes_);
  if (parent_) return parent_->readHost(offset_ + offset, into, bytes);
  if (const Block& block = hostSides_[static_cast<size_t>(latestHost_)].block) {
    std::memcpy(into, block.get() + offset, bytes);
  } else {
    copyContents(offset, into, bytes);
  }
}

}  // namespace clscope
