#include "shared/rank-waits.h"

#include <type_traits>

#include "process.h"
#include "settings.h"

namespace clscope::recorder {

extern "C" [[gnu::visibility("default")]] void clscopeNoteRankWait(const char* function,
                                                                   bool isMeeting, int64_t startNs,
                                                                   int64_t endNs) {
  if (settings().folder.empty()) return;
  Process& process = Process::instance();
  const Lock held = process.lock();
  process.journal.call({.function = function,
                        .kind = isMeeting ? CallKind::kAllRanks : CallKind::kOtherRanks,
                        .start = static_cast<HostTime>(startNs - settings().origin),
                        .end = static_cast<HostTime>(endNs - settings().origin)});
}
static_assert(std::is_same_v<decltype(&clscopeNoteRankWait), NoteRankWait>);

}  // namespace clscope::recorder
