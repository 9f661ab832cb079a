#include "process-times.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <ctime>
#include <string_view>
#include <thread>

#include "part.h"
#include "process.h"

namespace clscope::recorder {
namespace {

// A reading is a system call, of some 0.3 µs. So each call or gap that is longer than this has one
// at its end, and one at most this long before its start.
constexpr HostTime kBetweenReadingsNs = 200'000;
constexpr int kTriesAtExit = 1000;

double clockNs(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return static_cast<double>(time.tv_sec) * 1e9 + static_cast<double>(time.tv_nsec);
}

// It runs after the program's exit handlers and static destructors, which often call the driver.
[[gnu::destructor]] void noteExit() {
  Process* process = Process::existing();
  if (process == nullptr) return;
  // A signal's handler may have called exit while this very thread held the lock.
  Lock lock = process->tryLock();
  for (int tries = 0; !lock && tries < kTriesAtExit; ++tries) {
    std::this_thread::yield();
    lock = process->tryLock();
  }
  if (!lock) return;
  const HostTime time = now();
  if (isInPart(time)) process->journal.cpuReading(time, clockNs(CLOCK_THREAD_CPUTIME_ID));
  Bytes fields;
  fields.put(time, clockNs(CLOCK_PROCESS_CPUTIME_ID));
  process->journal.write(RecordKind::kExit, fields.view());
}

}  // namespace

HostTime processStart() {
  constexpr int kFieldsAfterName = 20;
  std::array<char, 1024> text{};
  const int file = open("/proc/self/stat", O_RDONLY | O_CLOEXEC);
  if (file < 0) return 0;
  const ssize_t length = read(file, text.data(), text.size() - 1);
  close(file);
  const std::string_view status(text.data(), std::max<ssize_t>(length, 0));
  // The name, in brackets, may hold spaces and brackets itself.
  size_t at = status.rfind(')');
  for (int field = 0; field < kFieldsAfterName && at != std::string_view::npos; ++field) {
    at = status.find(' ', at + 1);
  }
  if (at == std::string_view::npos) return 0;
  const double ticks = std::strtod(&text[at], nullptr);
  const double ageNs =
      clockNs(CLOCK_BOOTTIME) - ticks * 1e9 / static_cast<double>(sysconf(_SC_CLK_TCK));
  return std::max(std::floor(now() - std::max(ageNs, 0.0)), 0.0);
}

HostTime timeOfCall() {
  thread_local HostTime nextReading = 0;
  const HostTime time = now();
  if (time < nextReading || !isInPart(time)) return time;
  nextReading = time + kBetweenReadingsNs;
  const double cpuNs = clockNs(CLOCK_THREAD_CPUTIME_ID);
  Process& process = Process::instance();
  const Lock lock = process.lock();
  process.journal.cpuReading(time, cpuNs);
  return time;
}

}  // namespace clscope::recorder
