// Times the program's calls into a driver. Each of these may take the process's lock.
#pragma once

#include "journal.h"

namespace clscope::recorder {

// Gives the call its start and its stack.
void beginCall(HostCall& call, bool withPython);
void writeCall(const HostCall& call);
// For a call that is nearly always quick. It takes the stack only where it was not.
void writeIfLong(HostCall call, bool withPython);

}  // namespace clscope::recorder
