#include "host-calls.h"

#include "part.h"
#include "process-times.h"
#include "process.h"

namespace clscope::recorder {
namespace {

// Programs ask and release by the million, so these calls are written only where they took so long.
constexpr HostTime kLongQueryNs = 10'000;
// A stack that is new takes longer, and Python's may wait for another thread.
constexpr HostTime kNoticeableStackNs = 100'000;

}  // namespace

void beginCall(HostCall& call, bool withPython) {
  call.start = timeOfCall();
  if (!settings().takesStacks || !isInPart(call.start)) return;
  const TakenStack stack = takeStack(withPython);
  call.stack = stack.number;
  if (stack.wasQuick) return;
  const HostCall own{.function = "clscope takes the stack", .start = call.start, .end = now()};
  call.start = own.end;
  if (own.end - own.start < kNoticeableStackNs) return;
  writeCall(own);
  call.start = timeOfCall();
}

void writeCall(const HostCall& call) {
  Process& process = Process::instance();
  const Lock lock = process.lock();
  process.journal.call(call);
}

void writeIfLong(HostCall call, bool withPython) {
  if (call.end - call.start < kLongQueryNs || !reachesPart(call.start, call.end)) return;
  if (settings().takesStacks) call.stack = takeStack(withPython).number;
  writeCall(call);
}

}  // namespace clscope::recorder
