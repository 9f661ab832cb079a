#include "host-clock.h"

#include <fcntl.h>
#include <sys/timex.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <cstring>
#include <limits>

#include "platform.h"

namespace clscope {
namespace {

std::string firstLineOf(const char* path) {
  std::array<char, 128> text{};
  const int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return "";
  const bool hasText = read(file, text.data(), text.size() - 1) > 0;
  close(file);
  return hasText ? std::string(text.data(), std::strcspn(text.data(), "\n")) : "";
}

// The first line reads "monotonic SECONDS NANOSECONDS".
int64_t offsetIn(const char* offsets) {
  char* rest = nullptr;
  const int64_t seconds = std::strtoll(offsets + std::strcspn(offsets, " "), &rest, 10);
  return seconds * 1'000'000'000 + std::strtoll(rest, nullptr, 10);
}

// The quickest of a few readings, since the thread may be pre-empted during one.
int64_t wallOffsetNs() {
  int64_t offset = 0;
  int64_t quickest = std::numeric_limits<int64_t>::max();
  for (int attempt = 0; attempt < 8; attempt++) {
    const int64_t before = monotonicNs();
    const auto wall = std::chrono::system_clock::now().time_since_epoch();
    const int64_t took = monotonicNs() - before;
    if (took >= quickest) continue;
    quickest = took;
    offset = std::chrono::duration_cast<std::chrono::nanoseconds>(wall).count() - before - took / 2;
  }
  return offset;
}

}  // namespace

HostClock readHostClock() {
  timex state{};
  const int status = adjtimex(&state);
  const bool isInStep = status >= 0 && status != TIME_ERROR && state.maxerror > 0;
  return {firstLineOf("/proc/sys/kernel/random/boot_id"), wallOffsetNs(),
          isInStep ? int64_t{state.maxerror} * 1000 : 0};
}

int64_t monotonicLeadNs(const char* theirOffsets) {
  if (*theirOffsets == '\0') return 0;
  const std::string own = firstLineOf("/proc/self/timens_offsets");
  return own.empty() ? 0 : offsetIn(own.c_str()) - offsetIn(theirOffsets);
}

}  // namespace clscope
