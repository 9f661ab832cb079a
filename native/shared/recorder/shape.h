#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "records.h"
#include "shared/opencl.h"

namespace clscope::recorder {

struct Access {
  uint32_t buffer = 0;
  uint64_t offset = 0;
  uint64_t bytes = 0;
  bool reads = false;
  bool writes = false;
  // The command may touch less than this.
  bool assumed = false;
  // Where the kernel's source may show that it only reads this argument.
  int32_t argument = kNoArgument;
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
  MapAccess mapAccess = MapAccess::kNone;
  int32_t kernel = kNoKernel;
  Range range;
  std::vector<Access> accesses;
  bool usesUnknownMemory = false;
  // For a capture alone.
  cl_kernel launched = nullptr;
  std::string_view fillColour;

  // Keeps the memory of `accesses`.
  void clear() {
    accesses.clear();
    *this = {.accesses = std::move(accesses)};
  }
};

}  // namespace clscope::recorder
