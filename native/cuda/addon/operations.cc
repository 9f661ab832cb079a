#include "cuda/addon/operations.h"

#include <algorithm>
#include <cstring>

namespace clscope::cuda {
namespace {

constexpr int kMostDynamicSharedBytes = 8;

// More than 48 KiB must be asked for.
void allowShared(Function function, int bytes) {
  int allowed = 0;
  CU_CALL(cuFuncGetAttribute, &allowed, kMostDynamicSharedBytes, function);
  if (bytes > allowed) CU_CALL(cuFuncSetAttribute, function, kMostDynamicSharedBytes, bytes);
}

template <class Word>
Word wordAt(const Bytes& pattern, size_t offset) {
  Word word = 0;
  std::memcpy(&word, &pattern.at(offset), sizeof word);
  return word;
}

template <class Enqueue>
Operation single(const char* call, Enqueue enqueue) {
  return {call, {std::move(enqueue)}};
}

}  // namespace

Operation launchOperation(Launch launch) {
  allowShared(launch.function, static_cast<int>(launch.sharedBytes));
  const auto held = std::make_shared<Launch>(std::move(launch));
  std::vector<void*> pointers;
  pointers.reserve(held->arguments.size());
  for (Bytes& argument : held->arguments) pointers.push_back(argument.data());
  return single("cuLaunchKernel", [held, pointers](Stream stream) mutable {
    const auto& [function, grid, block, sharedBytes, arguments] = *held;
    return cu().cuLaunchKernel(function, grid[0], grid[1], grid[2], block[0], block[1], block[2],
                               sharedBytes, stream, pointers.data(), nullptr);
  });
}

Operation withSentinel(Operation launch, DevicePointer spare) {
  launch.parts.push_back(fillOperation(spare, 1, {0}).parts[0]);
  launch.endsWithSentinel = true;
  return launch;
}

Operation writeOperation(DevicePointer to, const uint8_t* host, size_t bytes) {
  return single("cuMemcpyHtoDAsync",
                [=](Stream stream) { return cu().cuMemcpyHtoDAsync_v2(to, host, bytes, stream); });
}

Operation readOperation(DevicePointer from, uint8_t* host, size_t bytes) {
  return single("cuMemcpyDtoHAsync", [=](Stream stream) {
    return cu().cuMemcpyDtoHAsync_v2(host, from, bytes, stream);
  });
}

Operation copyOperation(DevicePointer from, DevicePointer to, size_t bytes) {
  return single("cuMemcpyDtoDAsync",
                [=](Stream stream) { return cu().cuMemcpyDtoDAsync_v2(to, from, bytes, stream); });
}

Operation fillOperation(DevicePointer to, size_t bytes, const Bytes& pattern) {
  const auto repeatsEvery = [&](size_t period) {
    return period >= pattern.size() ||
           std::equal(pattern.data() + period, pattern.data() + pattern.size(), pattern.data());
  };
  if (repeatsEvery(1)) {
    return single("cuMemsetD8Async", [=, value = pattern.at(0)](Stream stream) {
      return cu().cuMemsetD8Async(to, value, bytes, stream);
    });
  }
  if (repeatsEvery(2)) {
    return single("cuMemsetD16Async", [=, value = wordAt<uint16_t>(pattern, 0)](Stream stream) {
      return cu().cuMemsetD16Async(to, value, bytes / 2, stream);
    });
  }
  if (repeatsEvery(4)) {
    return single("cuMemsetD32Async", [=, value = wordAt<uint32_t>(pattern, 0)](Stream stream) {
      return cu().cuMemsetD32Async(to, value, bytes / 4, stream);
    });
  }
  // CUDA fills with 4 bytes at most, so a longer pattern goes in column by column.
  Operation fill{"cuMemsetD2D32Async", {}};
  const size_t period = pattern.size();
  for (size_t offset = 0; offset < period; offset += 4) {
    fill.parts.emplace_back([=, value = wordAt<uint32_t>(pattern, offset)](Stream stream) {
      return cu().cuMemsetD2D32Async(to + offset, period, value, 1, bytes / period, stream);
    });
  }
  return fill;
}

}  // namespace clscope::cuda
