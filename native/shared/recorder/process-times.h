// When the process began and ended, and how much of the time its threads ran.
#pragma once

#include "records.h"

namespace clscope::recorder {

// To a hundredth of a second, which is all that the kernel tells; 0 if it was before the recording.
HostTime processStart();

// The time, at one end of a call. Where the thread's CPU clock has not been read for a while, it
// reads that too, and so takes the process's lock.
HostTime timeOfCall();

}  // namespace clscope::recorder
