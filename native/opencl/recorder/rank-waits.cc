#include "shared/rank-waits.h"

#include <type_traits>

#include "recorder.h"

namespace clscope::recorder {

extern "C" [[gnu::visibility("default")]] void clscopeNoteRankWait(const char* function,
                                                                   bool isMeeting, int64_t startNs,
                                                                   int64_t endNs) {
  if (settings().folder.empty()) return;
  Recorder& recorder = Recorder::instance();
  const Lock held = recorder.lock();
  recorder.journal.call({.function = function,
                         .kind = isMeeting ? CallKind::kAllRanks : CallKind::kOtherRanks,
                         .start = static_cast<HostTime>(startNs - settings().origin),
                         .end = static_cast<HostTime>(endNs - settings().origin)});
}
static_assert(std::is_same_v<decltype(&clscopeNoteRankWait), NoteRankWait>);

}  // namespace clscope::recorder
