#include "cuda/addon/memory.h"

namespace clscope::cuda {

Memory::Memory(std::shared_ptr<Context> context, size_t bytes, size_t patternBytes,
               std::optional<HostMemory> hostOnly)
    : MirroredMemory(bytes, patternBytes, hostOnly), context_(std::move(context)) {
  if (hostOnly) return;
  context_->enter();
  CU_CALL(cuMemAlloc_v2, &pointer_, bytes);
  ownsPointer_ = true;
}

Memory::Memory(const std::shared_ptr<Memory>& parent, size_t offset, size_t bytes)
    : MirroredMemory(parent, offset, bytes),
      context_(parent->context_),
      pointer_(parent->pointer_ + offset) {}

Memory::~Memory() {
  context_->enter();
  if (ownsPointer_) cu().cuMemFree_v2(pointer_);
}

Memory::Block Memory::allocatePinned() const {
  context_->enter();
  void* pages = nullptr;
  CU_CALL(cuMemAllocHost_v2, &pages, size());
  return {static_cast<uint8_t*>(pages), [context = context_](uint8_t* block) {
            context->enter();
            cu().cuMemFreeHost(block);
          }};
}

void Memory::upload(size_t offset, const uint8_t* source, size_t bytes) {
  context_->enter();
  CU_CALL(cuMemcpyHtoD_v2, pointer_ + offset, source, bytes);
  // From pageable memory, that call returns once the bytes are on their way.
  CU_CALL(cuStreamSynchronize, nullptr);
}

void Memory::download(size_t offset, uint8_t* into, size_t bytes) const {
  context_->enter();
  CU_CALL(cuMemcpyDtoH_v2, into, pointer_ + offset, bytes);
}

}  // namespace clscope::cuda
