// The little of CUPTI, NVIDIA's tracing library, that clscope uses. Its records only ever grow at
// their ends, so the places of their fields hold from CUDA 11.6 on.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cuda/driver.h"

namespace clscope::cuda {

// A kernel, a copy or a fill, as the device ran it.
struct Work {
  enum Kind : uint8_t { kKernel, kCopy, kFill };

  Kind kind;
  // That of the call that enqueued it. All the nodes of a graph have that of its launch.
  uint32_t correlation;
  uint32_t context;
  uint32_t stream;
  // Its place among the nodes of its graph.
  uint32_t node;
  // Both 0 if it never finished.
  uint64_t start;
  uint64_t end;

  // Mangled. CUPTI keeps it for good.
  const char* name;
  std::array<int32_t, 3> grid;
  std::array<int32_t, 3> block;

  uint64_t bytes;
  // CUPTI's codes for a copy's direction, and for the memories at its two ends.
  std::array<uint8_t, 3> route;
};

// Empty for a record of any other kind.
std::optional<Work> readWork(const void* record);

// A call of the driver, at its start or its end.
struct Call {
  int32_t hasReturned;
  const char* function;
  // Laid out as a struct of them would be.
  const void* arguments;
  const Status* status;
  const char* symbol;
  RawContext context;
  uint32_t contextId;
  uint64_t* scratch;
  uint32_t correlation;
};

struct Listener {
  // Gives the stamps of `Work` their clock.
  uint64_t (*clock)();
  // On the caller's thread, for the functions that `listenTo` has named.
  void (*onCall)(uint32_t function, const Call& call);
  // On a thread of CUPTI's, long after the work has ended, and in no order.
  void (*onWork)(const std::vector<Work>& work);
  // Each change of buffer holds a launch up, and a killed process loses what is in one.
  size_t bufferBytes = 0;
};

// It serves one listener in a process, and is never destroyed.
class Cupti {
 public:
  // Throws where the library cannot be loaded, or refuses.
  static Cupti& open(const std::string& library, const Listener& listener);

  // By their numbers, with their suffixes; empty for a number that no function has.
  [[nodiscard]] std::vector<std::string> functions() const;
  void listenTo(uint32_t function, bool listens) const;
  void traceWork(bool traces) const;
  // Hands over the buffers whose work has all ended, or with `everything`, all of them.
  void flush(bool everything) const;

  // 0 where CUPTI cannot tell.
  [[nodiscard]] uint32_t idOf(RawContext context, Stream stream, bool isPerThread) const;
  [[nodiscard]] int deviceOf(RawContext context) const;

 private:
  Cupti() = default;

  void* subscriber_ = nullptr;
};

}  // namespace clscope::cuda
