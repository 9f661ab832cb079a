// Each kind of command, reduced to the driver calls that enqueue it.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <vector>

#include "cuda/addon/context.h"

namespace clscope::cuda {

struct Operation {
  const char* call;
  // Each gives the device one piece of work. A marker has none.
  std::vector<std::function<Status(Stream)>> parts;
  // The last part does nothing, and starts once the kernels that the first has launched are done.
  bool endsWithSentinel = false;
  // Of a user event.
  std::optional<int64_t> delayNs = std::nullopt;
};

struct Launch {
  Function function;
  std::array<unsigned, 3> grid;
  std::array<unsigned, 3> block;
  unsigned sharedBytes;
  std::vector<Bytes> arguments;
};

Operation launchOperation(Launch launch);
// CUPTI sees none of the kernels that a kernel launches, so their end is told by a fill of `spare`.
Operation withSentinel(Operation launch, DevicePointer spare);
Operation writeOperation(DevicePointer to, const uint8_t* host, size_t bytes);
Operation readOperation(DevicePointer from, uint8_t* host, size_t bytes);
Operation copyOperation(DevicePointer from, DevicePointer to, size_t bytes);
Operation fillOperation(DevicePointer to, size_t bytes, const Bytes& pattern);

}  // namespace clscope::cuda
