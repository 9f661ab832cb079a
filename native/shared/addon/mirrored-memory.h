#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>

#include "shared/addon/held.h"

namespace clscope {

enum class HostMemory { kPageable, kPinned };

// A device's memory, with the contents that it starts from and the host's copy of it. A part of
// another shares both with its parent.
class MirroredMemory : public Held {
 public:
  void setContents(size_t offset, const uint8_t* data, size_t bytes);
  // Made on first use, with every page touched.
  uint8_t* host(HostMemory kind);

  // Brings back the contents on each side that has changed.
  void restore(HostMemory kind);
  void noteRun(HostMemory kind, bool changesDevice, bool changesHost);

  void readDevice(size_t offset, uint8_t* into, size_t bytes) const;
  void readHost(size_t offset, uint8_t* into, size_t bytes) const;

 protected:
  using Block = std::unique_ptr<uint8_t, std::function<void(uint8_t*)>>;

  // The contents are `patternBytes` long and repeat, so that 3 GiB of zeros are not kept twice.
  // With `hostOnly` it has no device side; if that is pinned, then whatever kind is asked for.
  MirroredMemory(size_t bytes, size_t patternBytes, std::optional<HostMemory> hostOnly);
  MirroredMemory(std::shared_ptr<MirroredMemory> parent, size_t offset, size_t bytes);

  [[nodiscard]] size_t size() const { return bytes_; }

 private:
  struct HostSide {
    Block block;
    bool changed = false;
  };

  [[nodiscard]] virtual Block allocatePinned() const = 0;
  // Both return once the bytes have arrived.
  virtual void upload(size_t offset, const uint8_t* source, size_t bytes) = 0;
  virtual void download(size_t offset, uint8_t* into, size_t bytes) const = 0;

  static Block allocatePageable(size_t bytes);
  void copyContents(size_t offset, uint8_t* into, size_t bytes) const;
  void uploadContents();
  HostSide& side(HostMemory kind) { return hostSides_[static_cast<size_t>(granted(kind))]; }
  [[nodiscard]] HostMemory granted(HostMemory asked) const {
    return std::max(asked, hostOnly_.value_or(asked));
  }

  std::shared_ptr<MirroredMemory> parent_;
  size_t offset_ = 0;
  size_t bytes_;
  size_t patternBytes_ = 0;
  Block pattern_;
  std::optional<HostMemory> hostOnly_;
  bool deviceChanged_ = true;
  std::array<HostSide, 2> hostSides_;
  HostMemory latestHost_ = HostMemory::kPageable;
};

}  // namespace clscope
