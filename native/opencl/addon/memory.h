#pragma once

#include <array>
#include <memory>
#include <optional>

#include "opencl/addon/context.h"
#include "shared/addon/mirrored-memory.h"

namespace clscope {

using Triple = std::array<size_t, 3>;

struct ImageShape {
  cl_image_format format;
  cl_mem_object_type type;
  // Width, then height, then depth or layers, as a transfer's region gives them.
  Triple region;
};

// A buffer or an image.
class Memory : public MirroredMemory {
 public:
  Memory(std::shared_ptr<Context> context, size_t bytes, size_t patternBytes,
         std::optional<HostMemory> hostOnly = std::nullopt);
  Memory(std::shared_ptr<Context> context, size_t bytes, const ImageShape& shape);
  Memory(const std::shared_ptr<Memory>& parent, size_t offset, size_t bytes);

  [[nodiscard]] cl_mem handle() const { return handle_.get(); }
  [[nodiscard]] bool isImage() const { return imageRegion_.has_value(); }

 private:
  [[nodiscard]] Block allocatePinned() const override;
  void upload(size_t offset, const uint8_t* source, size_t bytes) override;
  void download(size_t offset, uint8_t* into, size_t bytes) const override;

  std::shared_ptr<Context> context_;
  std::optional<Triple> imageRegion_;
  Owned<cl_mem> imageStorage_;
  Owned<cl_mem> handle_;
};

}  // namespace clscope
