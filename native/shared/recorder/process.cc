#include "process.h"

#include <unistd.h>

#include <string>

#include "part.h"

namespace clscope::recorder {
namespace {

// The time tells apart two programs that had one process id, as after an exec.
std::string spoolPrefix() {
  return settings().folder + '/' + std::to_string(getpid()) + '-' +
         std::to_string(static_cast<uint64_t>(now()));
}

}  // namespace

Process::Process() : journal(spoolPrefix(), settings().reader) {
  [[maybe_unused]] static const int once =
      pthread_atfork(nullptr, nullptr, [] { commandsBeforePart() = 0; });
}

}  // namespace clscope::recorder
