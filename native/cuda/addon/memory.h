#pragma once

#include "cuda/addon/context.h"
#include "shared/addon/mirrored-memory.h"

namespace clscope::cuda {

class Memory : public MirroredMemory {
 public:
  Memory(std::shared_ptr<Context> context, size_t bytes, size_t patternBytes,
         std::optional<HostMemory> hostOnly = std::nullopt);
  Memory(const std::shared_ptr<Memory>& parent, size_t offset, size_t bytes);
  ~Memory() override;

  [[nodiscard]] DevicePointer pointer() const { return pointer_; }

 private:
  [[nodiscard]] Block allocatePinned() const override;
  void upload(size_t offset, const uint8_t* source, size_t bytes) override;
  void download(size_t offset, uint8_t* into, size_t bytes) const override;

  std::shared_ptr<Context> context_;
  DevicePointer pointer_ = 0;
  bool ownsPointer_ = false;
};

}  // namespace clscope::cuda
