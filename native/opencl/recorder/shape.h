#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "records.h"

namespace clscope::recorder {

struct Access {
  uint32_t buffer = 0;
  uint64_t offset = 0;
  uint64_t bytes = 0;
  bool reads = false;
  bool writes = false;
  // The command may touch less than this.
  bool assumed = false;
};

// An NDRange. A part that the program left out is empty.
struct Range {
  std::span<const size_t> global;
  std::span<const size_t> local;
  std::span<const size_t> offset;

  void writeTo(Bytes& out) const {
    for (const auto& sizes : {global, local, offset}) {
      out.put(static_cast<uint32_t>(sizes.size()));
      for (const size_t size : sizes) out.put(uint64_t{size});
    }
  }
};

// All that stays the same when a command is enqueued again. It borrows its texts and sizes.
struct Shape {
  std::string_view name;
  std::optional<uint64_t> bytes;
  HostMemory hostMemory = HostMemory::kNone;
  Range range;
  std::vector<Access> accesses;

  // Keeps the memory of `accesses`.
  void clear() {
    name = {};
    bytes.reset();
    hostMemory = HostMemory::kNone;
    range = {};
    accesses.clear();
  }
};

}  // namespace clscope::recorder
