#include "shared/addon/mirrored-memory.h"

#include <cstring>
#include <utility>

#include "shared/addon/call-error.h"
#include "shared/platform.h"

namespace clscope {
namespace {

// OpenCL's status, which no status of CUDA's can be taken for.
constexpr int32_t kOutOfHostMemory = -6;

void checkRange(size_t offset, size_t bytes, size_t limit) {
  if (offset > limit || bytes > limit - offset) throw std::out_of_range("range outside its memory");
}

}  // namespace

MirroredMemory::MirroredMemory(size_t bytes, size_t patternBytes,
                               std::optional<HostMemory> hostOnly)
    : bytes_(bytes),
      patternBytes_(patternBytes),
      pattern_(allocatePageable(patternBytes)),
      hostOnly_(hostOnly) {}

MirroredMemory::MirroredMemory(std::shared_ptr<MirroredMemory> parent, size_t offset, size_t bytes)
    : parent_(std::move(parent)), offset_(offset), bytes_(bytes) {}

MirroredMemory::Block MirroredMemory::allocatePageable(size_t bytes) {
  void* pages = allocatePages(bytes);
  if (!pages) throw CallError("Allocating host memory", kOutOfHostMemory);
  return {static_cast<uint8_t*>(pages), [bytes](uint8_t* block) { freePages(block, bytes); }};
}

void MirroredMemory::setContents(size_t offset, const uint8_t* data, size_t bytes) {
  checkRange(offset, bytes, patternBytes_);
  std::memcpy(pattern_.get() + offset, data, bytes);
}

void MirroredMemory::copyContents(size_t offset, uint8_t* into, size_t bytes) const {
  for (size_t done = 0; done < bytes;) {
    const size_t from = (offset + done) % patternBytes_;
    const size_t piece = std::min(bytes - done, patternBytes_ - from);
    std::memcpy(into + done, pattern_.get() + from, piece);
    done += piece;
  }
}

uint8_t* MirroredMemory::host(HostMemory kind) {
  if (parent_) return parent_->host(kind) + offset_;
  Block& block = side(kind).block;
  if (!block) {
    block = granted(kind) == HostMemory::kPinned ? allocatePinned() : allocatePageable(bytes_);
    copyContents(0, block.get(), bytes_);
  }
  return block.get();
}

void MirroredMemory::uploadContents() {
  // An H100 takes pinned memory 8 times as fast, and restoring is most of a comparison's time.
  const HostSide& pinned = side(HostMemory::kPinned);
  if (pinned.block && !pinned.changed) return upload(0, pinned.block.get(), bytes_);
  for (size_t offset = 0; offset < bytes_; offset += patternBytes_) {
    upload(offset, pattern_.get(), std::min(patternBytes_, bytes_ - offset));
  }
}

void MirroredMemory::restore(HostMemory kind) {
  if (parent_) return parent_->restore(kind);
  HostSide& hostSide = side(kind);
  if (hostSide.changed && hostSide.block) copyContents(0, hostSide.block.get(), bytes_);
  hostSide.changed = false;
  if (deviceChanged_ && !hostOnly_) uploadContents();
  deviceChanged_ = false;
}

void MirroredMemory::noteRun(HostMemory kind, bool changesDevice, bool changesHost) {
  if (parent_) return parent_->noteRun(kind, changesDevice, changesHost);
  latestHost_ = granted(kind);
  deviceChanged_ |= changesDevice;
  side(kind).changed |= changesHost;
}

void MirroredMemory::readDevice(size_t offset, uint8_t* into, size_t bytes) const {
  checkRange(offset, bytes, bytes_);
  if (parent_) return parent_->readDevice(offset_ + offset, into, bytes);
  if (hostOnly_) return readHost(offset, into, bytes);
  download(offset, into, bytes);
}

void MirroredMemory::readHost(size_t offset, uint8_t* into, size_t bytes) const {
  checkRange(offset, bytes, bytes_);
  if (parent_) return parent_->readHost(offset_ + offset, into, bytes);
  if (const Block& block = hostSides_[static_cast<size_t>(latestHost_)].block) {
    std::memcpy(into, block.get() + offset, bytes);
  } else {
    copyContents(offset, into, bytes);
  }
}

}  // namespace clscope
