#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace clscope {

using Bytes = std::vector<uint8_t>;

// A driver's refusal.
struct CallError : std::runtime_error {
  CallError(const char* call, int32_t status)
      : std::runtime_error(std::string(call) + " returned " + std::to_string(status)),
        call(call),
        status(status) {}

  const char* call;
  int32_t status;
  // Indices of the plan's operation and of the kernel's argument, where one is to blame.
  std::optional<size_t> operation;
  std::optional<size_t> argument;
};

// Both APIs give 0 for success.
inline void check(const char* call, int32_t status) {
  if (status != 0) throw CallError(call, status);
}

}  // namespace clscope
