#pragma once

#include <array>
#include <cstdint>

namespace clscope {

struct EventOutcome {
  // 0, or the driver's negative status.
  int32_t status = 0;
  // QUEUED, SUBMIT, START, END and COMPLETE; 0 where the driver gave none.
  std::array<uint64_t, 5> stamps{};
};

}  // namespace clscope
