#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <memory>
#include <optional>

#include "opencl/addon/context.h"

namespace clscope {

using Triple = std::array<size_t, 3>;

enum class HostMemory { kPageable, kPinned };

struct ImageShape {
  cl_image_format format;
  cl_mem_object_type type;
  // Width, then height, then depth or layers, as a transfer's region gives them.
  Triple region;
};

// A buffer or an image, with the contents that it starts from and the host's copy of it.
// A sub-buffer shares both with its parent.
class Memory {
 public:
  // The contents are `patternBytes` long and repeat, so that 3 GiB of zeros are not kept twice.
  Memory(std::shared_ptr<Context> context, size_t bytes, size_t patternBytes);
  // One that has no device side. If it is pinned, then whatever kind is asked for.
  Memory(std::shared_ptr<Context> context, size_t bytes, size_t patternBytes, HostMemory leastKind);
  Memory(std::shared_ptr<Context> context, size_t bytes, const ImageShape& shape);
  Memory(const std::shared_ptr<Memory>& parent, size_t offset, size_t bytes);

  [[nodiscard]] cl_mem handle() const { return handle_.get(); }
  [[nodiscard]] bool isImage() const { return imageRegion_.has_value(); }

  void setContents(size_t offset, const uint8_t* data, size_t bytes);
  // Made on first use, with every page touched.
  uint8_t* host(HostMemory kind);

  // Brings back the contents on each side that has changed.
  void restore(HostMemory kind);
  void noteRun(HostMemory kind, bool changesDevice, bool changesHost);

  // An image is read whole.
  void readDevice(size_t offset, uint8_t* into, size_t bytes) const;
  void readHost(size_t offset, uint8_t* into, size_t bytes) const;

 private:
  using Block = std::unique_ptr<uint8_t, std::function<void(uint8_t*)>>;
  struct HostSide {
    Block block;
    bool changed = false;
  };

  static Block allocatePageable(size_t bytes);
  [[nodiscard]] Block allocatePinned() const;
  void copyContents(size_t offset, uint8_t* into, size_t bytes) const;
  void uploadContents();
  HostSide& side(HostMemory kind) { return hostSides_[static_cast<size_t>(granted(kind))]; }
  [[nodiscard]] HostMemory granted(HostMemory asked) const { return std::max(asked, leastKind_); }

  std::shared_ptr<Context> context_;
  std::shared_ptr<Memory> parent_;
  size_t offset_ = 0;
  size_t bytes_;
  size_t patternBytes_ = 0;
  Block pattern_;
  std::optional<Triple> imageRegion_;
  Owned<cl_mem> imageStorage_;
  Owned<cl_mem> handle_;
  bool deviceChanged_ = true;
  std::array<HostSide, 2> hostSides_;
  HostMemory leastKind_ = HostMemory::kPageable;
  HostMemory latestHost_ = HostMemory::kPageable;
};

}  // namespace clscope
